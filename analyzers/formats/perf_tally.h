/* Sums the samples of `perf script` by event and stack, so that the event can be chosen, and
 * inlined frames completed, once for each distinct stack after all are known. */
#pragma once

#include "analyzers/formats/format.h"
#include "analyzers/formats/perf_line.h"

typedef struct PerfTally PerfTally;

PerfTally *perf_tally_new(Reading *reading);
void perf_tally_free(PerfTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfTally, perf_tally_free)

/* Ends the open sample, if any, and opens another. */
void perf_tally_start(PerfTally *tally, const PerfHeader *header);
void perf_tally_end(PerfTally *tally);

bool perf_tally_is_open(const PerfTally *tally);
uint32_t perf_tally_depth(const PerfTally *tally);

/* These change the open sample. Frames come leaf first; a position is that of the latest one. */
void perf_tally_add_frame(PerfTally *tally, FrameId frame, uint64_t address);
void perf_tally_set_position(PerfTally *tally, Span file, uint32_t line, bool inlined);
void perf_tally_drop_frames(PerfTally *tally);

/* Whether the open sample stops at a function that always has a caller in the others. */
bool perf_tally_stops_early(const PerfTally *tally);

/* Fills the profile with the samples of the chosen event. */
bool perf_tally_finish(PerfTally *tally, GError **error);
