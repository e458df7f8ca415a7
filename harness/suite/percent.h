/* Tolerances as people write them, in workload files and on the command line. */
#pragma once

#include "harness/compare/policy.h"

/* "5%" gives 0.05. A number without the sign is refused, since it could mean either. */
bool percent_parse(const char *text, double *fraction, GError **error);

/* The names of a policy's tolerances; NULL-terminated. */
extern const char *const TOLERANCE_NAMES[];

/* The tolerance of that name, or NULL. */
double *tolerance_named(Policy *policy, const char *name);
