/* Judges how a workload with `scale` grows, with one finding for each cause. */
#pragma once

#include "harness/compare/compare.h"
#include "harness/compare/paths.h"

/* The part of a question's alpha that growth spends, where the new side has sizes. */
#define SCALING_PART 0.4

/* Adds the findings about growth to those about the largest size, and removes those that they
 * explain. `evidence` runs from base to new. */
Outlook scaling_judge(Comparison *comparison, const Question *question, const Evidence *evidence,
                      double alpha);

/* Answers a question that has no base: only `max_exponent` is judged. */
Comparison *scaling_judge_limits(const Question *question, Outlook *outlook);

/* Whether there is anything to judge in a workload that has no base. */
bool scaling_has_limits(const Workload *workload);

/* A cost on the new side, and what it is held against on the base side. */
typedef struct {
    Target target;
    PairId predecessor; /* the target's own pair, one that it replaced, or the root for the run */
} Lineage;

/* How much steeper than its predecessor a cost is on log-log axes. Both sides must have sizes. */
Estimate scaling_steepening(const Question *question, const Evidence *evidence, Lineage lineage);

/* Adds the finding that the cost's exponent rose, without testing it. */
void scaling_add_rise(Comparison *comparison, const Question *question, const Evidence *evidence,
                      Lineage lineage);
