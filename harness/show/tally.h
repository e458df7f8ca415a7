/* Sums a cost vector's stacks by something other than the symbol. */
#pragma once

#include "analyzers/profile/costs.h"

/* Costs are means per run. A stack counts once in a row, however often it recurses. */
typedef struct {
    uint32_t owner; /* the SymbolId that the row belongs to; 0 in a tally of groups */
    uint32_t item;
    double self;
    double inclusive;
} TallyRow;

typedef struct Tally Tally;

typedef enum {
    GROUP_OBJECT,
    GROUP_COMMAND,
    GROUP_THREAD,
} Grouping;

/* Each item is a SymbolId that calls the owner; `self` is the owner's own cost under that call. */
Tally *tally_callers(const CostVector *costs);

/* Each item is a SymbolId that the owner calls; `self` is the item's own cost under that call. */
Tally *tally_callees(const CostVector *costs);

/* Each item is a place in the owner, which tally_label gives as "file:line". */
Tally *tally_lines(const CostVector *costs, SymbolId symbol);

/* Each item is a group, which tally_label names; "" where the profile does not say. */
Tally *tally_groups(const CostVector *costs, Grouping grouping);

void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* An owner's rows, the highest self cost first, or with `by_inclusive` the highest inclusive. */
const TallyRow *tally_rows(Tally *tally, uint32_t owner, bool by_inclusive, uint32_t *count);

const char *tally_label(const Tally *tally, uint32_t item);

/* For each SymbolId, the frame where it spends most, or NO_ID. Free it with g_free. */
FrameId *tally_hottest_frames(const CostVector *costs);
