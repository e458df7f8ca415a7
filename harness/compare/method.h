/* Decides how two measurements can be compared, if at all. */
#pragma once

#include "harness/compare/comparison.h"
#include "harness/suite/measurement.h"

/* Returns NULL, or why they cannot be compared, which the caller frees. `paired`: their runs were
 * made in pairs. */
char *method_choose(const Measurement *base, const Measurement *new_side, bool paired,
                    Method *method);

/* NULL, or why a measurement is too flawed to support a pass: a phrase that follows "the
 * profile". */
char *method_flaw(const Measurement *measurement);

/* The same for serving as a baseline, which also takes enough evidence. */
char *method_baseline_flaw(const Measurement *measurement);
