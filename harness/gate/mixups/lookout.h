/* Watches which copy of each changed file gets opened, the work tree's or a checkout's. This finds
 * code that an interpreter reads by a route that no command shows, as after `pip install -e`. */
#pragma once

#include "analyzers/profile/pairing.h"
#include "harness/suite/git.h"

typedef struct Lookout Lookout;

/* Starts watching the files in which the new side's tree differs from `base_commit`, in the work
 * tree and in the base's checkout. One that cannot be watched is left out. */
Lookout *lookout_start(const Repository *repository, const char *base_commit,
                       const char *const roots[SIDE_COUNT]);
void lookout_free(Lookout *lookout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookout, lookout_free)

/* NULL, or a file that some process has opened in the work tree, and none in the checkout. Where
 * the checkout's own code ran, as `base_executed` or the opened files show, only scripts count:
 * anything else is a shared input. */
char *lookout_borrowed(Lookout *lookout, const GPtrArray *base_executed);
