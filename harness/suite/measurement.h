/* One side of a comparison, and the whole content of a baseline. It owns all it points to. */
#pragma once

#include "analyzers/profile/costs.h"
#include "harness/runner/sampling.h"

typedef struct {
    char *machine;   /* the MACHINE of the baseline's file name */
    char *work_hash; /* workload_hash; NULL outside a project */
    Sampling sampling;
    CostVector *running;
    CostVector *waiting; /* in nanoseconds, with the same batches; NULL when not collected */
} Measurement;

void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
