/* Joins the results of a suite's shards, or of separate commands. */
#pragma once

#include "harness/report/result.h"

/* Takes the workloads out of `parts` (Result *). A shard that is missing or repeated, or shards
 * that do not belong together, add a workload named "shards" that does not pass, so that every
 * report shows the fault and a saved merge keeps it. */
Result *result_merge(GPtrArray *parts);
