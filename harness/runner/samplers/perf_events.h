/* The events that the perf sampler knows, and how to open them. */
#pragma once

#include "harness/runner/sampling.h"

#include <linux/perf_event.h>

typedef struct {
    const char *name;
    uint32_t type;
    bool is_clock;
    uint64_t config;
    double usual_per_second; /* of CPU time: a first guess, from which a period follows */
} PerfEvent;

/* What an event's descriptor reads as. */
typedef struct {
    uint64_t count;
    uint64_t lost; /* records; stays 0 on kernels that do not tell */
} PerfReading;

const PerfEvent *perf_event_find(const char *name, GError **error);

/* For samples with whole stacks, and the records that explain them. The period and the size of the
 * stack copy are still to be set. */
struct perf_event_attr perf_event_attributes(const PerfEvent *event, bool kernel_visible);

/* Returns a descriptor, or -1 with errno. Drops from `attributes` what an older kernel lacks. */
int perf_event_open_on(struct perf_event_attr *attributes, int32_t pid, int32_t cpu);

PerfReading perf_event_read(int descriptor);

/* The online CPUs, as int32_t. */
GArray *perf_online_cpus(void);

/* Explains the errno of a failed open, with its remedy. Always false. */
bool perf_event_refused(const PerfEvent *event, int number, GError **error);
