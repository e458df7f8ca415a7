/* A cost vector as it would be if some objects had less to name their code by. */
#pragma once

#include "analyzers/profile/costs.h"

typedef struct {
    /* By SymbolId: NULL, or the object whose nameless code the symbol becomes. The inclusive cost
     * of that is just its own, since pruned stacks cannot tell what else lies under it. */
    const char *const *hosts;
    GHashTable *flattened; /* the set of objects whose inlined functions count as their callers */
} Coarsening;

/* Nothing is borrowed. `sources` receives the SymbolId in `costs` of each new symbol, or NO_ID:
 * free it with g_free. */
CostVector *costs_coarsen(const CostVector *costs, Coarsening how, SymbolId **sources);
