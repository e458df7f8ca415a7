/* Fixed work whose CPU time tells a slower machine from a slower program. Stored baselines hold its
 * time, so a change to the work needs a new baseline format. */
#pragma once

#include <glib.h>

typedef struct Reference Reference;

Reference *reference_new(void);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* CPU times. They are kept apart because a neighbour can make the second several times as long
 * without slowing most programs at all. */
typedef struct {
    double speed_ns; /* arithmetic and page faults */
    double cache_ns; /* reads that the shared cache serves, if it has room */
} ReferenceTimes;

ReferenceTimes reference_measure(Reference *reference);
