/* The code that is mapped in one process, or in the kernel. */
#pragma once

#include "analyzers/base/extents.h"

typedef struct Module Module;

typedef struct {
    Extent extent;
    Module *module; /* NULL for anonymous memory */
} Region;

typedef struct {
    GArray *regions; /* Region, in order and without overlap */
    int32_t pid;
    uint32_t version; /* for a cache of look-ups to set; every change resets it to 0 */
} CodeMap;

void code_map_init(CodeMap *map, int32_t pid);
void code_map_clear(CodeMap *map);

/* Replaces all regions by those of `other`, or by none where that is NULL. */
void code_map_assign(CodeMap *map, const CodeMap *other);

/* Cuts the range out of the regions that it touches. */
void code_map_remove(CodeMap *map, uint64_t start, uint64_t end);
void code_map_add(CodeMap *map, Region region);

const Region *code_map_find(const CodeMap *map, uint64_t address);
