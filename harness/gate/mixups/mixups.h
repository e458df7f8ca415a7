/* Compares two trees, and refuses the comparison where they did not each run their own program. */
#pragma once

#include "harness/gate/examination.h"
#include "harness/suite/git.h"

typedef struct {
    const Repository *repository; /* the user's */
    const char *base_commit;      /* of which the base side's root is a checkout */
    bool new_is_checkout;         /* else it is the work tree */
    int64_t builds_began;         /* by g_get_real_time */
} Trees;

/* As `examine`, for two trees that have just been built. After a mix-up the result is inconclusive
 * and has no comparison. */
bool examine_trees(const Trees *trees, Examination *examination, WorkloadResult *result,
                   GError **error);
