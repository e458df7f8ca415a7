#include "analyzers/records/kernel_map.h"

#include "analyzers/profile/profile.h"

#include <string.h>

/* perf appends the name of a symbol, and gives that symbol's address as the offset. */
#define RECORDED_KERNEL "[kernel.kallsyms]"

void kernel_map_running(CodeMap *map, Sites *sites)
{
    Binary *kernel = binary_store_kernel(sites->store, (BuildId){0});
    code_map_add(map, (Region){.extent.end = UINT64_MAX,
                               .module = sites_kernel_module(sites, kernel, NULL)});
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is "[snd_pcm]". */
static char *module_name(const char *path)
{
    if (path[0] == '[')
        return g_strdup(path);
    g_autofree char *base = g_path_get_basename(path);
    char *suffix = strstr(base, ".ko");
    if (suffix)
        *suffix = '\0';
    return g_strdup_printf("[%s]", g_strdelimit(base, "-", '_'));
}

void kernel_map_recorded(CodeMap *map, Sites *sites, BuildId build_id, const Mapping *mapping)
{
    Region region = {.extent = {mapping->start, mapping->end, .offset = mapping->start}};
    if (!g_str_has_prefix(mapping->path, RECORDED_KERNEL)) {
        g_autofree char *name = module_name(mapping->path);
        Binary *kernel = binary_store_kernel(sites->store, build_id);
        const bool in_place = g_str_equal(binary_object(kernel, mapping->start), name);
        region.module = sites_kernel_module(sites, in_place ? kernel : NULL, name);
        code_map_add(map, region);
        return;
    }
    if (region.extent.end == 0) /* the addresses were hidden from perf */
        region.extent.end = UINT64_MAX;
    Binary *kernel =
        binary_store_kernel(sites->store, mapping->build_id.size ? mapping->build_id : build_id);
    binary_anchor_kernel(kernel, mapping->path + strlen(RECORDED_KERNEL), mapping->offset);
    region.module = sites_kernel_module(sites, kernel, RECORDED_KERNEL);
    code_map_add(map, region);
}
