/* The sampler built on perf_event_open(2). */
#pragma once

#include "harness/runner/samplers/sampler.h"

bool perf_choose(const Workload *workload, const Sampling *wish, Sampling *chosen, GError **error);

extern const Collector perf_collector;
