/* Fixed work whose CPU time tells a slower machine from a slower program. Stored baselines hold its
 * time, so a change to the work needs a new baseline format. */
#pragma once

#include <glib.h>

typedef struct Reference Reference;

Reference *reference_new(void);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* CPU times. They are kept apart because a neighbour can double the second without slowing most
 * programs much. */
typedef struct {
    double speed_ns;  /* arithmetic */
    double shared_ns; /* page faults, and reads that the shared cache serves if it has room */
} ReferenceTimes;

ReferenceTimes reference_measure(Reference *reference);
