/* Reads the kernel's ring buffers in place, merged in order of time. */
#pragma once

#include "analyzers/records/perf_feed.h"

typedef struct PerfRings PerfRings;

/* The feed must outlive the rings. */
PerfRings *perf_rings_new(PerfFeed *feed);
void perf_rings_free(PerfRings *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfRings, perf_rings_free)

/* `mapping` is the writable mmap of an event, all 1 + 2^n pages of it. It stays the caller's. */
void perf_rings_add(PerfRings *rings, void *mapping);

/* Feeds every record that was written before the call, and gives its room back to the kernel. */
void perf_rings_drain(PerfRings *rings);
