/* An object that has its symbols or its debug info on just one side would seem to have gained or
 * lost functions. It is compared by what both sides can name. */
#pragma once

#include "analyzers/profile/pairing.h"

typedef struct {
    CostVector *costs[SIDE_COUNT];
    Pairing *pairing; /* of those; its `stands_for` leads back to the given one */
} Levelling;

/* NULL where there is no such object. Adds a note on each. */
Levelling *levelling_new(const Pairing *pairing, GPtrArray *notes);
void levelling_free(Levelling *levelling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levelling, levelling_free)
