/* Watches which copy of each changed file gets opened, the work tree's or a checkout's. This finds
 * code that an interpreter reads by a route that no command shows, as after `pip install -e`. */
#pragma once

#include "harness/suite/git.h"

typedef struct Lookout Lookout;

/* Starts watching the files that differ from `commit`. One that cannot be watched is left out. */
Lookout *lookout_start(const Repository *repository, const char *commit, const char *checkout_root);
void lookout_free(Lookout *lookout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookout, lookout_free)

/* NULL, or a file that some process has opened in the work tree, and none in the checkout. Where
 * the checkout's own code ran, as `base_executed` or the opened files show, only scripts count:
 * anything else is a shared input. */
char *lookout_borrowed(Lookout *lookout, const GPtrArray *base_executed);
