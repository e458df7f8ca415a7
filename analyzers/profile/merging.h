/* Makes one symbol of all the functions in an object, as if it had no names.
 * Its inclusive cost is just its own, since pruned stacks cannot tell what else lies under it. */
#pragma once

#include "analyzers/profile/costs.h"

/* `objects` maps an object's name to that of the one that it becomes. Nothing is borrowed.
 * `sources` receives the SymbolId in `costs` of each new symbol, or NO_ID: free it with g_free. */
CostVector *costs_merge_objects(const CostVector *costs, GHashTable *objects, SymbolId **sources);
