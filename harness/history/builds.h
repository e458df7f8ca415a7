/* A workload built at several commits, each once, and comparisons between any two of them. */
#pragma once

#include "harness/gate/gate.h"

typedef struct Builds Builds;

/* Borrows all. Every checkout is held until the end, so that none is evicted and built again. */
Builds *builds_new(Runner *runner, const Repository *repository, const Workload *workload);
void builds_free(Builds *builds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builds, builds_free)

/* The project's root in the checkout of a commit that has been built. */
const char *builds_root(const Builds *builds, const char *commit);

/* Builds both commits and examines them. ERROR_WORKLOAD where one does not build or run, and
 * `base_failed` tells which. After a mix-up of programs the result has no comparison. */
bool builds_examine(Builds *builds, const char *base, const char *commit, Examination *examination,
                    WorkloadResult *result, GError **error);
