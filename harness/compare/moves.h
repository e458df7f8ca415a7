/* Tells cost that moved from cost that was added. Cost can move between a function and its caller
 * (inlining, splitting) and from a function to its replacement (renaming), but not between two
 * functions that merely have a caller in common. */
#pragma once

#include "harness/compare/paths.h"

typedef struct Moves Moves;

/* Borrows the evidence. */
Moves *moves_new(const Evidence *evidence);
void moves_free(Moves *moves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Moves, moves_free)

/* Takes out of a growth what moved there, and adds the noise of where it came from. Returns the
 * giver that is most like it in size, or NO_ID. */
PairId moves_discount(const Moves *moves, Target target, Growth *growth);

/* Moves `amount` from a growth into its starting cost, and adds an independent error. */
void growth_discount(Growth *growth, double amount, double error);
