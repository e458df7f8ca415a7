/* Every distinct place in the code that was sampled or called from, whichever process ran it and
 * wherever it was loaded. */
#pragma once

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

enum {
    SITE_CACHE_BITS = 14
};

typedef struct {
    uint64_t address;
    uint32_t version;
    SiteId site;
} CachedSite;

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
    CachedSite cache[1 << SITE_CACHE_BITS];
} Sites;

Sites *sites_new(BinaryStore *store);
void sites_free(Sites *sites);

/* The module behind an executable mapping of a process; NULL for anonymous memory. */
Module *sites_mapped_module(Sites *sites, int32_t pid, const Mapping *mapping);

/* A part of the kernel. Either may be NULL, as in Module. */
Module *sites_kernel_module(Sites *sites, Binary *kernel, const char *object);

SiteId sites_find_uncached(Sites *sites, CodeMap *map, uint64_t address);

static inline CachedSite *sites_cache_slot(Sites *sites, uint64_t address, uint32_t version)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return &sites->cache[(address + version) * golden_ratio >> (64 - SITE_CACHE_BITS)];
}

/* Runs for every frame of every sample. */
static inline SiteId sites_find(Sites *sites, CodeMap *map, uint64_t address)
{
    const CachedSite *cached = sites_cache_slot(sites, address, map->version);
    if (G_LIKELY(cached->address == address && cached->version == map->version))
        return cached->site;
    return sites_find_uncached(sites, map, address);
}

static inline Site *sites_get(const Sites *sites, SiteId id)
{
    return sites->all->pdata[id];
}

/* As sites_find, ready for the unwinder; NULL for an unknown address. */
Code *sites_find_code(Sites *sites, CodeMap *map, uint64_t address);
