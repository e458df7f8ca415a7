#include "analyzers/base/extents.h"

static Extent *extent_at(GArray *extents, guint index)
{
    return (Extent *)(extents->data + (size_t)index * g_array_get_element_size(extents));
}

static guint first_ending_after(GArray *extents, uint64_t address)
{
    guint low = 0;
    for (guint high = extents->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (extent_at(extents, middle)->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Makes `address` a border, and returns the index of the first element from there on. */
static guint split(GArray *extents, uint64_t address)
{
    const guint index = first_ending_after(extents, address);
    if (index == extents->len || extent_at(extents, index)->start >= address)
        return index;
    g_autofree Extent *upper =
        g_memdup2(extent_at(extents, index), g_array_get_element_size(extents));
    upper->offset = extent_offset_of(upper, address);
    upper->start = extent_at(extents, index)->end = address;
    g_array_insert_vals(extents, index + 1, upper, 1);
    return index + 1;
}

bool extents_remove(GArray *extents, uint64_t start, uint64_t end)
{
    if (start >= end)
        return false;
    const guint first = split(extents, start);
    const guint count = split(extents, end) - first;
    if (count > 0)
        g_array_remove_range(extents, first, count);
    return count > 0;
}

void extents_add(GArray *extents, const Extent *extent)
{
    if (extent->start >= extent->end)
        return;
    extents_remove(extents, extent->start, extent->end);
    g_array_insert_vals(extents, first_ending_after(extents, extent->start), extent, 1);
}

const void *extents_find(GArray *extents, uint64_t address)
{
    const guint index = first_ending_after(extents, address);
    const bool holds = index < extents->len && extent_at(extents, index)->start <= address;
    return holds ? extent_at(extents, index) : NULL;
}
