/* The sampler that counts instructions by running the workload under valgrind. */
#pragma once

#include "harness/runner/samplers/sampler.h"

bool callgrind_choose(const Workload *workload, const Sampling *wish, Sampling *chosen,
                      GError **error);

extern const Collector callgrind_collector;
