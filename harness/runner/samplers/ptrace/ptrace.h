/* The ptrace sampler: it stops running threads for a moment, which needs no permission. */
#pragma once

#include "harness/runner/samplers/sampler.h"

extern const Collector ptrace_collector;

bool ptrace_choose(const Workload *workload, const Sampling *wish, Sampling *chosen,
                   GError **error);
