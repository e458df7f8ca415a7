/* Judges how a workload with `scale` grows, with one finding for each cause. */
#pragma once

#include "harness/compare/compare.h"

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
