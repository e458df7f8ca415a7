/* Where the kernel and its modules lie. */
#pragma once

#include "analyzers/records/sites.h"

/* For the running kernel, which knows its own modules. */
void kernel_map_running(CodeMap *map, Sites *sites);

/* From a mapping in a recording of the kernel with that build id. */
void kernel_map_recorded(CodeMap *map, Sites *sites, BuildId build_id, const Mapping *mapping);
