/* Finds the function that a symbol's growth is a part of. */
#pragma once

#include "harness/compare/causes.h"

/* When a function is called more often, everything beneath it grows alike, and it is the cause.
 * In a blow-up, the leaf that takes the time is named, and its caller is blamed through the path.
 */
Cause widen(const Evidence *evidence, Target grown);

/* A cost's growth as a part of what it was; infinite for a new one. */
double growth_ratio(const Evidence *evidence, Target target);
