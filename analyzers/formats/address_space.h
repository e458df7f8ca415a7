/* Builds the AddressSpace of formats.h. */
#pragma once

#include "analyzers/formats/formats.h"
#include "analyzers/formats/text.h"

/* An empty array that owns its AddressSpace pointers. */
GPtrArray *address_spaces_new(void);

AddressSpace *address_spaces_add(GPtrArray *spaces, int32_t pid, uint32_t execs);

/* Replaces whatever was mapped in the region's range. Its `path` is ignored. */
void address_space_map(AddressSpace *space, MappedRegion region, Span path);
