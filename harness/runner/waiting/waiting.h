/* The collector of blocked threads' stacks. It follows a sampler that keeps the activity. */
#pragma once

#include "harness/runner/samplers/sampler.h"

extern const Collector waiting_collector;
