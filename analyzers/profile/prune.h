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
 * leaf and nearest callers. Process and thread names are dropped. Where batches must be merged,
 * those go together that are alike in `guide`, so that calm runs stay apart from disturbed ones.
 * It is `costs` or another vector of the same runs; with NULL, consecutive ones are merged. */
CostVector *costs_prune(const CostVector *costs, const CostVector *guide, PruneLimits limits);
