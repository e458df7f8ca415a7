/* Puts the records of a recording in order of time. perf writes what each ring holds in turn, and
 * marks the end of each round of the rings. */
#pragma once

#include "analyzers/records/perf_feed.h"

typedef struct PerfOrder PerfOrder;

/* The feed must outlive it. */
PerfOrder *perf_order_new(PerfFeed *feed);
void perf_order_free(PerfOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfOrder, perf_order_free)

/* One or more whole records, which are not copied. They lie in `block`, which is kept as long as
 * need be, or where that is NULL, in memory that outlives the order. */
void perf_order_add(PerfOrder *order, Cursor records, GBytes *block);

/* Feeds the records that no later round can precede. */
void perf_order_end_round(PerfOrder *order);

/* Feeds all that are left. */
void perf_order_finish(PerfOrder *order);
