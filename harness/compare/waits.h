/* Names the code whose waiting made a run longer. */
#pragma once

#include "harness/compare/totals.h"

/* Adds a regression for each such function, and returns whether there was one. `excused` is
 * the growth of CPU time. With
 * `only_new`, a wait that the base had too is not enough. */
bool waits_add_findings(Comparison *comparison, const Sides *sides, const Terms *terms,
                        double excused, bool only_new);
