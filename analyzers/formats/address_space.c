#include "analyzers/formats/address_space.h"

static void free_space(gpointer data)
{
    AddressSpace *space = data;
    g_array_unref(space->regions);
    g_string_chunk_free(space->paths);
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
    *space = (AddressSpace){.pid = pid,
                            .execs = execs,
                            .regions = g_array_new(FALSE, FALSE, sizeof(MappedRegion)),
                            .paths = g_string_chunk_new(256)};
    g_ptr_array_add(spaces, space);
    return space;
}

void address_space_map(AddressSpace *space, MappedRegion region, Span path)
{
    region.path = g_string_chunk_insert_len(space->paths, path.text, (gssize)path.length);
    if (!space->program) {
        space->program = g_strdup(region.path);
        space->base = region.extent.start - MIN(region.extent.offset, region.extent.start);
    }
    extents_add(space->regions, &region.extent);
}
