#include "analyzers/formats/address_space.h"

static void clear_region(gpointer region)
{
    g_free(((MappedRegion *)region)->path);
}

static void free_space(gpointer data)
{
    AddressSpace *space = data;
    g_array_unref(space->regions);
    g_free(space->program);
    g_free(space);
}

GPtrArray *address_spaces_new(void)
{
    return g_ptr_array_new_with_free_func(free_space);
}

AddressSpace *address_spaces_add(GPtrArray *spaces, int32_t pid, uint32_t execs)
{
    AddressSpace *space = g_new(AddressSpace, 1);
    *space = (AddressSpace){
        .pid = pid, .execs = execs, .regions = g_array_new(FALSE, FALSE, sizeof(MappedRegion))};
    g_array_set_clear_func(space->regions, clear_region);
    g_ptr_array_add(spaces, space);
    return space;
}

static MappedRegion *region_at(const AddressSpace *space, guint index)
{
    return &g_array_index(space->regions, MappedRegion, index);
}

/* The index of the first region that ends above the address. */
static guint first_above(const AddressSpace *space, uint64_t address)
{
    guint low = 0;
    for (guint high = space->regions->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (region_at(space, middle)->start + region_at(space, middle)->length <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Makes the address a border between regions, and returns the index of the one above it. */
static guint split_at(AddressSpace *space, uint64_t address)
{
    const guint index = first_above(space, address);
    if (index == space->regions->len || region_at(space, index)->start >= address)
        return index;
    MappedRegion *lower = region_at(space, index);
    MappedRegion upper = *lower;
    lower->length = address - lower->start;
    upper.start = address;
    upper.length -= lower->length;
    upper.offset += lower->length;
    upper.path = g_strdup(lower->path);
    g_array_insert_val(space->regions, index + 1, upper);
    return index + 1;
}

void address_space_map(AddressSpace *space, MappedRegion region, Span path)
{
    region.path = g_strndup(path.text, path.length);
    if (!space->program) {
        space->program = g_strdup(region.path);
        space->base = region.start - MIN(region.offset, region.start);
    }
    const guint first = split_at(space, region.start);
    const guint last = split_at(space, region.start + region.length);
    if (last > first)
        g_array_remove_range(space->regions, first, last - first);
    g_array_insert_val(space->regions, first, region);
}

const MappedRegion *address_space_find(const AddressSpace *space, uint64_t address)
{
    const guint index = first_above(space, address);
    const bool holds = index < space->regions->len && region_at(space, index)->start <= address;
    return holds ? region_at(space, index) : NULL;
}
