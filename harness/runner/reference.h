/* Fixed work whose CPU time tells a slower machine from a slower program. Stored baselines hold its
 * time, so a change to the work needs a new baseline format. */
#pragma once

#include <glib.h>

typedef struct Reference Reference;

Reference *reference_new(void);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* Does the work once and returns its CPU time in nanoseconds. */
double reference_measure(Reference *reference);
