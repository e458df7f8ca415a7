/* Describes many sites at once: each binary's in order of address, and binaries side by side. */
#pragma once

#include "analyzers/records/sites.h"

typedef struct SitePlaces SitePlaces;

SitePlaces *site_places_new(const Sites *sites, const SiteId *wanted, uint32_t count);

/* Starts to describe, on another thread, the sites so far that lie in files, only so that their
 * debug info is read. Until the result is freed, which waits for it, nothing else may read those
 * files. */
SitePlaces *site_places_rehearse(const Sites *sites);

void site_places_free(SitePlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SitePlaces, site_places_free)

/* The functions at `wanted[index]`, as binary_describe gives them; none where it has no binary. */
const CodePlace *site_places_get(const SitePlaces *places, uint32_t index, uint32_t *count);

/* No segment holds an offset that has no address, so no function can be found there. */
static inline uint64_t site_address(const Site *site)
{
    return site->addressed ? site->code.address : UINT64_MAX;
}
