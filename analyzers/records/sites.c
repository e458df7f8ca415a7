#include "analyzers/records/sites.h"

#include <string.h>

static void module_free(gpointer data)
{
    Module *module = data;
    unwind_table_free(module->table);
    g_free(module);
}

static Module *add_module(Sites *sites, Module wanted)
{
    if (wanted.object) {
        const uint32_t id = interner_add(sites->texts, wanted.object, strlen(wanted.object), NULL);
        wanted.object = interner_get(sites->texts, id, NULL);
    }
    const void *const key[] = {wanted.binary, wanted.object};
    bool added;
    wanted.index = interner_add(sites->module_keys, key, sizeof key, &added);
    if (added)
        g_ptr_array_add(sites->modules, g_memdup2(&wanted, sizeof wanted));
    return sites->modules->pdata[wanted.index];
}

static SiteId add_site(Sites *sites, Module *module, uint64_t offset)
{
    const uint64_t key[] = {module->index, offset};
    bool added;
    const SiteId id = interner_add(sites->site_keys, key, sizeof key, &added);
    if (added) {
        Site *site = g_new(Site, 1);
        *site = (Site){.code.address = offset, .module = module, .id = id};
        site->addressed = !module->is_file ||
                          binary_address_of_offset(module->binary, offset, &site->code.address);
        g_ptr_array_add(sites->all, site);
    }
    return id;
}

Sites *sites_new(BinaryStore *store)
{
    Sites *sites = g_new0(Sites, 1);
    sites->store = store;
    sites->architecture = architecture_host();
    sites->live = true;
    sites->code_paths = g_ptr_array_new();
    sites->all = g_ptr_array_new_with_free_func(g_free);
    sites->modules = g_ptr_array_new_with_free_func(module_free);
    sites->module_keys = interner_new();
    sites->site_keys = interner_new();
    sites->texts = interner_new();
    address_memo_init(&sites->known);
    add_site(sites, add_module(sites, (Module){.object = "[unknown]"}), 0);
    return sites;
}

void sites_free(Sites *sites)
{
    g_ptr_array_unref(sites->code_paths);
    g_ptr_array_unref(sites->all);
    g_ptr_array_unref(sites->modules);
    interner_free(sites->module_keys);
    interner_free(sites->site_keys);
    interner_free(sites->texts);
    address_memo_clear(&sites->known);
    g_free(sites);
}

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "[heap]", "[stack",    "[anon"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(path, prefixes[i]))
            return true;
    return *path == '\0';
}

Module *sites_mapped_module(Sites *sites, int32_t pid, const Mapping *mapping)
{
    const char *path = mapping->path;
    if (is_anonymous(path))
        return NULL;
    if (path[0] == '[' && !g_str_equal(path, "[vdso]"))
        return add_module(sites, (Module){.object = path});

    const bool short_vdso = path[0] == '[' && mapping->end <= UINT32_MAX;
    const BinaryRef reference = {.path = short_vdso ? "[vdso32]" : path,
                                 .build_id = mapping->build_id,
                                 .inode = mapping->inode,
                                 .generation = mapping->generation,
                                 .pid = sites->live ? pid : 0};
    Binary *binary = binary_store_file(sites->store, &reference);
    /* Some compilers write their code through a file in memory. */
    if (g_str_has_prefix(path, "/memfd:") && !binary_has_file(binary))
        return NULL;
    bool added;
    const uint32_t id = interner_add(sites->texts, path, strlen(path), &added);
    if (added && path[0] == '/')
        g_ptr_array_add(sites->code_paths, (gpointer)interner_get(sites->texts, id, NULL));
    return add_module(sites, (Module){.binary = binary, .is_file = true});
}

Module *sites_kernel_module(Sites *sites, Binary *kernel, const char *object)
{
    return add_module(sites, (Module){.binary = kernel, .object = object, .in_kernel = true});
}

SiteId sites_locate(Sites *sites, const CodeMap *map, uint64_t address)
{
    const Region *region = code_map_find(map, address);
    if (!region)
        return SITE_UNKNOWN;
    if (!region->module) {
        const Module compiled = {.binary = binary_store_jit(sites->store, map->pid)};
        return add_site(sites, add_module(sites, compiled), address);
    }
    const uint64_t offset = extent_offset_of(&region->extent, address);
    return add_site(sites, region->module, region->module->binary ? offset : 0);
}

Code *sites_find_code(Sites *sites, CodeMap *map, uint64_t address)
{
    const SiteId id = sites_find(sites, map, address);
    if (id == SITE_UNKNOWN)
        return NULL;
    Site *site = sites_get(sites, id);
    Module *module = site->module;
    if (!site->code.table && module->is_file && site->addressed) {
        if (!module->table_made)
            module->table = unwind_table_new(module->binary, sites->architecture);
        module->table_made = true;
        site->code.table = module->table;
    }
    return &site->code;
}
