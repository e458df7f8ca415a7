/* The label of a workload or a whole result, and the order that follows from it. */
#pragma once

#include "harness/report/result.h"

/* How a workload ended, worst first. */
typedef enum {
    OUTCOME_FAILED,
    OUTCOME_ERROR,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_STORED,
    OUTCOME_KEPT,
    OUTCOME_PASSED,
    OUTCOME_NEW,
    OUTCOME_SKIPPED,
    OUTCOME_COUNT,
} Outcome;

Outcome outcome_of_workload(const WorkloadResult *workload);
Outcome outcome_of_result(const Result *result);

/* "FAIL", "PASS", ... */
const char *outcome_label(Outcome outcome);

/* The workloads, borrowed, worst first. */
GPtrArray *outcome_order(const Result *result);

/* "1 failed, 4 passed" */
char *outcome_tally(const Result *result);
