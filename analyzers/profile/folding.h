/* Applies a view to a profile: picks its stacks and folds their names. */
#pragma once

#include "analyzers/profile/costs.h"

/* The table of a cost vector. `folded` receives the table's id for each of the profile's stacks,
 * or NO_ID for one out of view. */
Profile *folding_apply(const Profile *profile, const CostView *view, StackId *folded);

/* Whether a view takes stacks of this origin, leaving its focus aside. */
bool view_takes(const CostView *view, const Origin *origin);

/* Whether a name matches a glob pattern of `*` and `?`. A pattern need not spell out the
 * parameter list of a C++ function. */
bool name_matches(const char *pattern, const char *name);
