/* Tells cost that moved from cost that was added. Cost can move between a function and its caller
 * (inlining, splitting) and from a function to its replacement (renaming), but not between two
 * functions that merely have a caller in common. */
#pragma once

#include "harness/compare/flows.h"

/* Takes out of a growth what moved there, and adds the noise of where it came from. Returns the
 * giver that is most like it in size, or NO_ID. */
PairId moves_discount(const Flows *flows, Target target, Growth *growth);

/* Moves `amount` from a growth into its starting cost, and adds an independent error. */
void growth_discount(Growth *growth, double amount, double error);
