#include "analyzers/records/code_map.h"

void code_map_init(CodeMap *map, int32_t pid)
{
    *map = (CodeMap){.regions = g_array_new(FALSE, FALSE, sizeof(Region)), .pid = pid};
}

void code_map_clear(CodeMap *map)
{
    g_clear_pointer(&map->regions, g_array_unref);
}

void code_map_assign(CodeMap *map, const CodeMap *other)
{
    g_array_set_size(map->regions, 0);
    if (other)
        g_array_append_vals(map->regions, other->regions->data, other->regions->len);
    map->version = 0;
}

static Region *region_at(const CodeMap *map, guint index)
{
    return &g_array_index(map->regions, Region, index);
}

static guint first_ending_after(const CodeMap *map, uint64_t address)
{
    guint low = 0;
    for (guint high = map->regions->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (region_at(map, middle)->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Makes `address` a border, and returns the index of the first region from there on. */
static guint split(CodeMap *map, uint64_t address)
{
    const guint index = first_ending_after(map, address);
    if (index == map->regions->len || region_at(map, index)->start >= address)
        return index;
    Region upper = *region_at(map, index);
    upper.offset += address - upper.start;
    upper.start = address;
    region_at(map, index)->end = address;
    g_array_insert_val(map->regions, index + 1, upper);
    return index + 1;
}

void code_map_remove(CodeMap *map, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    const guint first = split(map, start);
    const guint count = split(map, end) - first;
    if (count > 0) {
        g_array_remove_range(map->regions, first, count);
        map->version = 0;
    }
}

void code_map_add(CodeMap *map, Region region)
{
    if (region.start >= region.end)
        return;
    code_map_remove(map, region.start, region.end);
    g_array_insert_val(map->regions, first_ending_after(map, region.start), region);
    map->version = 0;
}

const Region *code_map_find(const CodeMap *map, uint64_t address)
{
    const guint index = first_ending_after(map, address);
    if (index == map->regions->len || region_at(map, index)->start > address)
        return NULL;
    return region_at(map, index);
}
