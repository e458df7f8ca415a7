/* Finds the function that a symbol's growth is a part of. */
#pragma once

#include "harness/compare/diagnosis.h"

/* Growth by more than this many times itself. */
#define BLOW_UP 3.0

/* When a function is called more often, everything beneath it grows alike, and it is the cause.
 * In a blow-up, the leaf that takes the time is named, and its caller is blamed through the path.
 */
Cause widen(const Diagnosis *diagnosis, Target grown);

/* Whether a function stands for the whole run, and so says nothing of where to look. */
bool is_the_whole_run(const Evidence *evidence, Target target);

/* A cost's growth as a part of what it was; infinite for a new one. */
double growth_ratio(const Evidence *evidence, Target target);

/* Code of the kernel or a standard library, which the reader has not changed. */
bool is_foreign(const Evidence *evidence, PairId pair);
