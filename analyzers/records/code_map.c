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

void code_map_remove(CodeMap *map, uint64_t start, uint64_t end)
{
    if (extents_remove(map->regions, start, end))
        map->version = 0;
}

void code_map_add(CodeMap *map, Region region)
{
    extents_add(map->regions, &region.extent);
    map->version = 0;
}

const Region *code_map_find(const CodeMap *map, uint64_t address)
{
    return extents_find(map->regions, address);
}
