/* MACHINE: a name for all that must be equal for two costs to be comparable. */
#pragma once

#include "harness/runner/sampling.h"

/* Such as "x86_64-amd-epyc-7763-perf-cpu-clock-user", for settled sampling on this machine. An
 * imported profile is named by its event alone, and simulated counts leave out the CPU model. */
char *machine_name(const Sampling *sampling);

/* The same for any architecture and any text of /proc/cpuinfo. */
char *machine_name_for(const char *architecture, const char *cpuinfo, const Sampling *sampling);

/* Whether a name from outside, such as in a saved result, is safe as a file name. */
bool machine_name_is_valid(const char *name);
