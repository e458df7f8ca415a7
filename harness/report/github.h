/* What a GitHub Actions job shows without a token: annotations and the job summary. */
#pragma once

#include "harness/report/result.h"

/* Appends workflow commands, worst first, no more than GitHub shows for a step. */
void github_write_annotations(GString *out, const Result *result);

/* Adds the Markdown report to the step's summary file. */
bool github_append_summary(const char *path, const Result *result, GError **error);
