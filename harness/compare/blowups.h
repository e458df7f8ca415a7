/* Tests whether costs grow with N by a higher power than they did, or than a rule allows. */
#pragma once

#include "harness/compare/curves.h"
#include "harness/compare/paths.h"
#include "harness/compare/standing.h"

typedef struct {
    Target target;
    Curve curve; /* on the later side */
    Fit fit;
    double before;      /* the exponent that it rose from; NaN where it broke a limit instead */
    double limit;       /* the max_exponent that it broke; else NaN */
    PairId stand_in;    /* whose exponent `before` is, where not its own; the root for the run's */
    double base_weight; /* of the earlier side's stacks, in telling which callers are to blame */
} BlowUp;

typedef struct {
    const Evidence *evidence;
    /* By side. With none on the earlier side, only limits are tested. */
    const Curves *curves[SIDE_COUNT];
    double alpha;
    const Comparison *comparison; /* the findings so far, at the largest size */

    /* Results. */
    Standing standing;
    bool may_explain;       /* more runs may prove one of the findings so far a blow-up */
    const Symbol *unproven; /* a suspect; or NULL */
    uint32_t limits_met;    /* how many costs were held against a max_exponent */
} BlowUpSearch;

/* Returns an array of BlowUp, in which one cause may show many times. */
GArray *blowups_find(BlowUpSearch *search);
