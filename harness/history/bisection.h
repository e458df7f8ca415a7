/* The search for the commit that brought a regression. */
#pragma once

#include "harness/cli/options.h"
#include "harness/runner/runner.h"

/* The options' arguments are GOOD, BAD and a workload's name. Each step is told on standard error.
 * The result compares the first bad commit with its parent, or else BAD with GOOD. */
Result *bisection_run(const Options *options, Runner *runner, const char *root, GError **error);
