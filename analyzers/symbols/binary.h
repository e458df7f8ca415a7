/* Names for machine code: ELF files, the vdso, the kernel and JIT maps, behind one type.
 * Nothing here uses the network. A store and its binaries belong to one thread at a time. */
#pragma once

#include "analyzers/symbols/build_id.h"
#include "analyzers/symbols/place.h"

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct BinaryStore BinaryStore;
typedef struct Binary Binary;

/* What a mapping says of its file. */
typedef struct {
    const char *path; /* or "[vdso]"; "[vdso32]" in a process of another word size than ours */
    BuildId build_id;
    uint64_t inode;      /* 0 where unknown */
    int32_t pid;         /* a live process that maps it, through which a file that is deleted or in
                          * another mount namespace can be opened; else 0 */
    uint64_t generation; /* of the inode, whose number a rebuilt file may reuse; 0 where unknown */
} BinaryRef;

/* `live`: the mappings are of this machine, now, so a file, vdso or kernel with no build id to
 * check is trusted. `symfs` is a further root to search by path and build id, or NULL. */
BinaryStore *binary_store_new(bool live, const char *symfs);
void binary_store_free(BinaryStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BinaryStore, binary_store_free)

/* These never return NULL, and return the same Binary for the same code. It lives as long as the
 * store. A file is opened at once, so that it may then be deleted, and read only when needed.
 * One that is missing or does not match has no names: see binary_problem. */
Binary *binary_store_file(BinaryStore *store, const BinaryRef *ref);
Binary *binary_store_kernel(BinaryStore *store, BuildId build_id);
Binary *binary_store_jit(BinaryStore *store, int32_t pid); /* named by the process's perf map */

/* A store that had to list the running kernel's symbols makes a table of them, else NULL.
 * A later one, in the same boot and with the same modules, starts sooner if it is given that table
 * first. It ignores one that is damaged. */
GBytes *binary_store_make_kernel_table(BinaryStore *store);
void binary_store_use_kernel_table(BinaryStore *store, GBytes *table);

/* Says where a kernel symbol, such as "_text", lay during a recording, since each boot moves the
 * kernel. Call it before anything is described. */
void binary_anchor_kernel(Binary *kernel, const char *symbol, uint64_t address);

/* Whether an ELF file was found for it. */
bool binary_has_file(const Binary *binary);

/* The object's name at an address: a file's base name, OBJECT_KERNEL, or a module's "[btrfs]". */
const char *binary_object(Binary *binary, uint64_t address);

/* Why the binary has few or no names, with the remedy; NULL when it is fine. */
const char *binary_problem(Binary *binary);

/* The ELF address of a byte of the file; false when no segment holds it or there is no file.
 * The kernel and JIT code are addressed as they run. */
bool binary_address_of_offset(Binary *binary, uint64_t file_offset, uint64_t *address);

/* Appends the CodePlace of each function at an address, innermost first: at least one. Code with
 * no name gets its object's name in square brackets. Pass a caller's return address minus one. */
void binary_describe(Binary *binary, uint64_t address, GArray *places);

/* The same for many, soonest if they are in order. `ends` receives the length of `places` after
 * each. Several threads may call this at once, each for a binary of its own, of which at most one
 * is not a file. Meanwhile one thread may ask a store that is not live for binaries, and any binary
 * for its path, its addresses and whether it has a file. */
void binary_describe_each(Binary *binary, const uint64_t *addresses, uint32_t count, GArray *places,
                          uint32_t *ends);

/* For the unwinder; each may be NULL. The last loads debug info, so try .eh_frame first. */
Elf *binary_elf(Binary *binary);
Dwarf_CFI *binary_eh_frame(Binary *binary);
Dwarf_CFI *binary_debug_frame(Binary *binary);
