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
} Measurement;

/* Reduces a profile to what the workload's `focus`, `processes` and `threads` select. `sampling` is
 * NULL for a profile that was recorded elsewhere. */
Measurement *measurement_new(const Profile *profile, const Workload *workload,
                             const Sampling *sampling);

bool measurement_is_imported(const Measurement *measurement);

void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
