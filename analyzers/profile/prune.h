/* Makes a cost vector small enough to store. */
#pragma once

#include "analyzers/profile/costs.h"

typedef struct {
    uint32_t batches;
    uint32_t symbols;
    uint32_t nodes; /* of the call tree that the stacks form, counted from their outer ends */
} PruneLimits;

/* Keeps the costliest symbols and stacks. The total and each kept symbol's costs are unchanged:
 * the self cost of the other symbols goes to SYMBOL_REMAINDER, and a light stack is cut down to its
 * leaf and nearest callers. Process and thread names are dropped. */
CostVector *costs_prune(const CostVector *costs, PruneLimits limits);
