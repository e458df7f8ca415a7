/* What is mapped where in an address space: a GArray in order of address and without overlaps.
 * Its elements are structs that begin with an Extent and own nothing, as a split copies them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t offset; /* of `start` in what is mapped */
} Extent;

/* Cuts the range out of the elements that it touches. False if there were none. */
bool extents_remove(GArray *extents, uint64_t start, uint64_t end);

/* Copies the element that begins with `extent`, in place of whatever was in its range. */
void extents_add(GArray *extents, const Extent *extent);

/* The element that holds the address, or NULL. */
const void *extents_find(GArray *extents, uint64_t address);

static inline uint64_t extent_offset_of(const Extent *extent, uint64_t address)
{
    return address - extent->start + extent->offset;
}
