/* Results made by hand, for the tests of the reports. */
#pragma once

#include "harness/report/writers.h"

/* Markup of every format, a terminal escape, workflow commands and invalid UTF-8. */
#define HOSTILE                                                                                    \
    "::error::</script><img src=x onerror=alert(1)>]]>&\"`|\\|\033[31m\r\n::stop-commands::x "     \
    "##[error]%0A@someone \xff\xef\xbf\xbf\xe2\x80\x8f"

/* Adds a workload in which `symbol`, called by `caller` from main, grows from 2 ms to 120 ms.
 * The caller, in src/alloc.c, is touched. */
WorkloadResult *sample_regression(Result *result, const char *name, const char *symbol,
                                  const char *caller);

/* A result with HOSTILE in every text that comes from outside. */
Result *sample_hostile(void);

/* What a writer makes of a result, without colour. */
char *sample_render(ReportWriter *write, const Result *result);

unsigned count_occurrences(const char *text, const char *part);

#define assert_holds(text, part)                                                                   \
    do {                                                                                           \
        if (!strstr((text), (part)))                                                               \
            fail_msg("\"%s\" is not in:\n%s", (part), (text));                                     \
    } while (0)
