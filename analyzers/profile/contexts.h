/* Callgrind's --separate-callers makes a function of each calling context, "leaf'caller'outer".
 * Each has one caller, so the stacks that are estimated from their calls are the true ones, as far
 * up as the names go. */
#pragma once

#include "analyzers/profile/profile.h"

/* Adds the stacks of `counts`, whose names list up to `callers` callers and are not demangled, to
 * the latest run of `profile`, named as the recorder would name them. */
void contexts_merge(Profile *profile, const Profile *counts, uint32_t callers);

/* Notes each object whose nameless code is a notable part of the profile. */
void contexts_note_stripped(Profile *profile);
