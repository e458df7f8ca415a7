/* Reads every committed version of a workload's baselines, along the first parents of HEAD. */
#pragma once

#include "harness/history/series.h"
#include "harness/suite/git.h"

/* Series *, by machine and then oldest first; empty where no version is readable. `notes` receives
 * a sentence about the versions that are left out. */
GPtrArray *versions_read(const Repository *repository, const char *name, bool inclusive,
                         GPtrArray *notes, GError **error);
