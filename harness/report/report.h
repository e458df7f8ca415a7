/* Writes a result in every format that was asked for. */
#pragma once

#include "harness/report/result.h"

typedef struct {
    const char *format;       /* for standard output; NULL is "text" */
    const char *const *files; /* each gets the format that its extension names; may be NULL */
} ReportRequest;

/* Finds a mistake in the files before any time is spent measuring. */
bool report_validate(const ReportRequest *request, GError **error);

/* On GitHub Actions, this also writes the job summary and the annotations. */
bool report_deliver(const Result *result, const ReportRequest *request, GError **error);

/* Reads what the JSON format wrote. ERROR_UNAVAILABLE for a file that is no result at all; what it
 * has read of a pipe, or of "-" (standard input), is gone by then. */
Result *result_load(const char *path, GError **error);
