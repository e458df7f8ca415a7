/* Looks at a run's perf records before the recorder does: withholds the samples that are not the
 * workload's, and follows its threads. */
#pragma once

#include "analyzers/records/perf_feed.h"
#include "harness/runner/samplers/census.h"
#include "harness/runner/samplers/sampler.h"
#include "harness/runner/samplers/weights.h"

typedef struct {
    Trial *trial;
    Census *census; /* NULL where every process is seen from its start */
    Ledger *ledger;
    bool started;     /* the held process has begun its exec */
    char program[16]; /* the name that it took, or that an attached process has */
    uint64_t held_running_since;
    uint64_t held_running_ns; /* before the exec, while the events counted */
    uint64_t user_samples;
    uint64_t refused_samples;
    char folded_name[32];
} Observation;

/* A PerfObserver whose context is an Observation. */
bool perf_observe(void *context, PerfRecord *record);
