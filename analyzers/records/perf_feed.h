/* Passes perf records, which come in order of time, on to a recorder.
 *
 * For whole stacks an event samples IP, TID, TIME, CALLCHAIN (with exclude_callchain_user),
 * REGS_USER (the architecture's perf_register_mask) and STACK_USER, and sets sample_id_all, mmap,
 * mmap2, comm, comm_exec and task. A sample weighs its period. */
#pragma once

#include "analyzers/records/perf_record.h"
#include "analyzers/records/recorder.h"

typedef struct PerfFeed PerfFeed;

typedef struct {
    uint64_t samples;   /* that reached the recorder */
    uint64_t lost;      /* records that the kernel dropped */
    uint64_t throttled; /* times that it paused sampling */
    uint64_t malformed;
} PerfCounts;

/* Sees every record (samples, switches, forks, exits and the rest) before the recorder does. It
 * may change the record, or return false to withhold it. */
typedef bool (*PerfObserver)(void *context, PerfRecord *record);

/* Both must outlive the feed. */
PerfFeed *perf_feed_new(const PerfDecoder *decoder, Recorder *recorder);
void perf_feed_free(PerfFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfFeed, perf_feed_free)

void perf_feed_observe(PerfFeed *feed, PerfObserver observer, void *context);

/* Adds an event to those that count, also where another's samples read its counter. Until one is
 * selected, every sample counts. */
void perf_feed_select(PerfFeed *feed, uint32_t event);

/* `bytes` is one record, from its header on. */
void perf_feed_record(PerfFeed *feed, Cursor bytes);

/* Takes from whole records, which are in order, those that are no later than `limit`. Returns the
 * time of the next, or UINT64_MAX. */
uint64_t perf_feed_until(PerfFeed *feed, Cursor *records, uint64_t limit);

/* The counts since the last call. */
PerfCounts perf_feed_take_counts(PerfFeed *feed);

const PerfDecoder *perf_feed_decoder(const PerfFeed *feed);
