/* Joins the inclusive costs that a source states for symbols that fold into one. */
#pragma once

#include "analyzers/profile/profile.h"

/* The stated cost of each group over all runs, or 0 where no member has one. `group_of` is by
 * SymbolId. A member that is called within another counts once, as far as the stacks show it.
 * Free the result with g_free. */
double *stated_by_group(const Profile *profile, const uint32_t *group_of, uint32_t group_count);
