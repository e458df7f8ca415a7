/* The one cost that a bisection follows, and what a comparison says of it. It does no I/O. */
#pragma once

#include "harness/compare/compare.h"

typedef struct {
    Metric metric; /* METRIC_GROWTH follows the slope of the cost over the sizes */
    bool inclusive;
    /* Cost that moved to the symbol is taken off. Whether a move is proven depends on the number of
     * runs, so the ends decide it for all steps. */
    bool net;
    GPtrArray *names; /* char *: the symbol's name, then earlier ones; empty for the whole run */
    /* How much it grew from GOOD to BAD, as a part of `scale`, so that a change in the machine's
     * speed between two comparisons cancels out. */
    Estimate gap;
    double scale;
} Trail;

typedef enum {
    LIKENESS_UNCLEAR,
    LIKENESS_GOOD,
    LIKENESS_BAD,
} Likeness;

/* Of the worst regression in the comparison of GOOD with BAD that is a proven growth; NULL where
 * there is none. */
Trail *trail_new(const Question *question, const Comparison *comparison);
void trail_free(Trail *trail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trail, trail_free)

/* Borrowed: the symbol, or "the total" and the like. */
const char *trail_subject(const Trail *trail);

/* Which end the new side is like, where the base is GOOD. */
Likeness trail_likeness(const Trail *trail, const Question *question);

/* The growth from any base to the new side, as a part of the gap. */
Estimate trail_part(const Trail *trail, const Question *question);

/* What such a part says of a commit against its parent: BAD where it surely adds to the gap. */
Likeness likeness_to_parent(Estimate part);

/* Adds the name that the cost has on the base side, where it is a new one. */
bool trail_learn(Trail *trail, const Question *question);

/* Makes the followed growth a regression of the comparison, unless it has one of that metric. */
void trail_add_finding(const Trail *trail, const Question *question, Comparison *comparison);
