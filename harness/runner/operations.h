/* Reads from a workload's output how much work it did. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The sum of the pattern's first group over all its matches. The error completes a sentence that
 * begins with the command. */
bool operations_count(const char *pattern, const GString *output, double *count, GError **error);
