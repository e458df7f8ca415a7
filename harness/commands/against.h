/* Compares the work tree with another commit, built beside it. */
#pragma once

#include "harness/commands/gate.h"

/* The work tree must be built. `base_failed` tells whether an error is the other commit's. */
bool judge_against_commit(const Gate *gate, const Repository *repository, const char *commit,
                          Examination *examination, WorkloadResult *result, GError **error);

/* NULL, or a program of the work tree's that a run in a checkout used instead of its own. */
char *borrowed_program(const Repository *repository, const char *checkout_root,
                       const Workload *workload, const GPtrArray *executed);

/* `check --against`. */
Verdict check_against(Gate *gate, GError **error);
