/* Every distinct place in the code that was sampled or called from, whichever process ran it and
 * wherever it was loaded. */
#pragma once

#include "analyzers/records/address_memo.h"
#include "analyzers/records/code_map.h"
#include "analyzers/records/proc_maps.h"
#include "analyzers/unwind/unwinder.h"

typedef uint32_t SiteId;

/* The site of every address at which no code is known. */
#define SITE_UNKNOWN 0

struct Module {
    Binary *binary;     /* NULL where only the object's name is known */
    const char *object; /* the name that a recording has for a part of the kernel; else NULL */
    uint32_t index;     /* counts from 0 */
    bool is_file;       /* its sites are offsets in a file, not addresses */
    bool in_kernel;
    bool table_made;
    UnwindTable *table;
};

typedef struct {
    Code code; /* first, so that a pointer to it is one to the site */
    Module *module;
    SiteId id;
    bool addressed; /* `code.address` is valid */
} Site;

typedef struct {
    BinaryStore *store;
    const Architecture *architecture; /* NULL when stacks cannot be unwound */
    bool live;
    GPtrArray *code_paths; /* char * */
    GPtrArray *all;        /* Site *, by SiteId */

    /* Private. */
    GPtrArray *modules;
    Interner *module_keys;
    Interner *site_keys;
    Interner *texts;
    uint32_t latest_version;
    AddressMemo known; /* sites, in the context of a map's version */
} Sites;

Sites *sites_new(BinaryStore *store);
void sites_free(Sites *sites);

/* The module behind an executable mapping of a process; NULL for anonymous memory. */
Module *sites_mapped_module(Sites *sites, int32_t pid, const Mapping *mapping);

/* A part of the kernel. Either may be NULL, as in Module. */
Module *sites_kernel_module(Sites *sites, Binary *kernel, const char *object);

/* As sites_find, for an address that is not worth remembering. */
SiteId sites_locate(Sites *sites, const CodeMap *map, uint64_t address);

/* A number, never 0, that stands for the map as it is now. */
static inline uint32_t sites_map_version(Sites *sites, CodeMap *map)
{
    if (G_UNLIKELY(map->version == 0))
        map->version = ++sites->latest_version;
    return map->version;
}

/* Runs for every frame of every sample. */
static inline SiteId sites_find(Sites *sites, CodeMap *map, uint64_t address)
{
    SiteId site = address_memo_find(&sites->known, address, sites_map_version(sites, map));
    if (G_UNLIKELY(site == NO_ID)) {
        site = sites_locate(sites, map, address);
        address_memo_add(&sites->known, address, map->version, site);
    }
    return site;
}

static inline Site *sites_get(const Sites *sites, SiteId id)
{
    return sites->all->pdata[id];
}

/* As sites_find, ready for the unwinder; NULL for an unknown address. */
Code *sites_find_code(Sites *sites, CodeMap *map, uint64_t address);
