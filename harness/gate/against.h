/* Compares the work tree with another commit, built beside it. */
#pragma once

#include "harness/gate/gate.h"

/* The work tree must be built. `base_failed` tells whether an error is the other commit's. */
bool judge_against_commit(const Gate *gate, const Repository *repository, const char *commit,
                          Examination *examination, WorkloadResult *result, GError **error);

/* Marks the findings' functions that differ between `commit` and the repository's work tree. */
void mark_touched(const Repository *repository, const char *commit, WorkloadResult *result);

/* `check --against`. */
Verdict check_against(Gate *gate, GError **error);
