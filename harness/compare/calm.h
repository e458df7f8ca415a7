/* Neighbours only ever slow a run down, so the fastest runs of one day are much like those of
 * another even where the means are not. This picks them. */
#pragma once

#include "analyzers/profile/pairing.h"

/* The same pairs, with the costs of each side's fastest batches. The stacks keep the weights of all
 * runs. It borrows `all`, and only calm_free frees it. */
Pairing *calm_new(const Pairing *all);
void calm_free(Pairing *calm);

/* Which runs count. */
typedef enum {
    RUNS_ALL,
    RUNS_CALM,
    RUNS_INTERMITTENT, /* all, because the new side's slow ones seem to be the program's doing */
} Runs;

/* The calm runs, unless a side's others are slower than neighbours make them. `pressure` is the
 * new side's, as Terms has it. */
Runs calm_choose(const Pairing *all, double pressure);
