/* A ring buffer for each CPU. They belong to idle events and outlive the runs, whose events write
 * into them: mapping rings is slow, and so is opening an event while no other is open. */
#pragma once

#include "harness/runner/samplers/perf_events.h"

typedef struct {
    int32_t cpu;
    int descriptor; /* readable when the ring should be drained */
    void *mapping;
} PerfBuffer;

typedef struct {
    PerfBuffer *each;
    uint32_t count;
    size_t bytes; /* of each one's data */
} PerfBuffers;

/* As large as is useful, or as the limits on locked memory allow. */
PerfBuffers *perf_buffers_new(GError **error);
void perf_buffers_free(PerfBuffers *buffers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfBuffers, perf_buffers_free)
