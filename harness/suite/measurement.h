/* One side of a comparison, and the whole content of a baseline. It owns all it points to. */
#pragma once

#include "analyzers/profile/costs.h"
#include "harness/runner/sampling.h"
#include "harness/suite/workload.h"

typedef struct {
    char *machine;   /* the MACHINE of the baseline's file name */
    char *work_hash; /* workload_hash; NULL outside a project */
    Sampling sampling;
    CostVector *running;
    CostVector *waiting; /* in nanoseconds, with the same batches; NULL when not collected */
    /* With `scale`, the two vectors are of the largest size, and these CostVectors are the running
     * costs at the others, smallest first. Else NULL. */
    GPtrArray *smaller;
} Measurement;

/* Reduces a profile to what the workload's `focus`, `processes` and `threads` select. `sampling` is
 * NULL for a profile that was recorded elsewhere. */
Measurement *measurement_new(const Profile *profile, const Workload *workload,
                             const Sampling *sampling);

/* Adds the profiles of the workload's smaller sizes. `profiles` may be NULL. */
void measurement_add_sizes(Measurement *measurement, const GPtrArray *profiles,
                           const Workload *workload);

/* The N of one of a measurement's vectors. */
double measurement_size(const CostVector *costs);

bool measurement_is_imported(const Measurement *measurement);

void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
