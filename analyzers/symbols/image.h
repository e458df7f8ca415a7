/* An ELF file in memory. It holds no descriptor, and changes to it never reach the file. */
#pragma once

#include "analyzers/symbols/build_id.h"

#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    BuildId build_id;
    GBytes *bytes;
    char *path;         /* as opened; NULL for one made from bytes */
    struct stat status; /* of a file that is mapped rather than copied; else zeros */
} Image;

/* These return NULL for anything but an ELF file. A copy outlasts the overwriting of its file. */
Image *image_open(const char *path, bool copy);
Image *image_from_bytes(GBytes *writable); /* takes the reference */
Image *image_of_own_vdso(void);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

/* False once a mapped file has been overwritten in place; reading it could then raise SIGBUS. */
bool image_is_intact(const Image *image);

/* Frees the memory behind bytes that were never changed, if they are part of a mapped file. */
void image_give_back(const Image *image, const void *bytes, size_t size);

/* The section after `section` (or the first, for NULL) that has contents; NULL after the last. */
Elf_Scn *image_next_section(const Image *image, Elf_Scn *section, GElf_Shdr *header,
                            const char **name);

/* The contents of a section as stored, or NULL. `header` may be NULL. */
Elf_Data *image_section(const Image *image, const char *name, GElf_Shdr *header);

/* Likewise for ".debug_NAME" or ".zdebug_NAME". */
Elf_Data *image_debug_section(const Image *image, const char *name);

/* An unsigned number of up to 8 bytes, in the image's byte order. */
uint64_t image_number(const Image *image, const void *bytes, size_t size);
