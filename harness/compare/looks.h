/* When to look at the runs so far, how much chance of a false alarm a look may spend, and when to
 * stop. Every look is another chance to be wrong, so they are few, and their alphas add up to the
 * whole. */
#pragma once

#include "harness/compare/compare.h"

/* However long a round takes. */
enum {
    FEWEST_ROUNDS = 5
};

typedef struct {
    double seconds;       /* the budget */
    double most_seconds;  /* while undecided */
    uint32_t most_rounds; /* while undecided, even if that takes longer */
    uint32_t rounds;      /* exactly so many, and one look; or 0 */
    double alpha;

    double spent;      /* the part of alpha */
    double next;       /* seconds */
    double first_fail; /* seconds; 0 until a look finds a regression */
    bool last;
    bool past_budget;
} Looks;

/* `seconds` and `rounds` are the user's, or 0. */
Looks looks_plan(double seconds, uint32_t rounds, double alpha);

/* After a round: the alpha of the look that is due, or 0 when none is. */
double looks_due(Looks *looks, uint32_t rounds, double seconds, double round_seconds);

/* After a look: whether to go on. */
bool looks_go_on(Looks *looks, Outlook outlook, double seconds);

/* For Question.unspent. */
double looks_unspent(const Looks *looks, double seconds);
