/* Finds the files that belong to a mapping, on this machine only, and refuses those that do not
 * match it. Each image returned is the caller's; NULL means that none was found. */
#pragma once

#include "analyzers/symbols/binary.h"
#include "analyzers/symbols/image.h"

typedef struct {
    bool live;
    char *symfs;        /* or NULL */
    size_t copy_budget; /* bytes that may still be copied rather than mapped */
} Locator;

Locator locator_make(bool live, const char *symfs); /* the caller frees `symfs` of the result */

/* `path` is the mapping's, without " (deleted)". */
Image *locator_binary(Locator *locator, const BinaryRef *ref, const char *path);
Image *locator_vdso(const Locator *locator, const BinaryRef *ref);

/* The separate debug file of a binary that was mapped from `path`. */
Image *locator_debug_file(const Locator *locator, const Image *binary, const char *path);

/* The file into which dwz moved what several debug files share. */
Image *locator_shared_debug_file(const Locator *locator, const Image *debug);

#define RUNNING_KALLSYMS "/proc/kallsyms"

/* The path of a list of that kernel's symbols, newly allocated, or NULL. */
char *locator_kallsyms(const Locator *locator, BuildId id);
