/* Neighbours only ever slow a run down, so the fastest runs of one day are much like those of
 * another even where the means are not. This picks them. */
#pragma once

#include "analyzers/profile/pairing.h"

/* The same pairs, with the costs of each side's fastest batches. The stacks keep the weights of all
 * runs. It borrows `all`, and only calm_free frees it. */
Pairing *calm_new(const Pairing *all);
void calm_free(Pairing *calm);

/* Whether the new side's other runs are slower than neighbours make them, so that the program
 * itself seems to be slow now and then. `pressure` is the new side's, as Terms has it. */
bool calm_hides_growth(const Pairing *all, double pressure);
