/* Self-contained HTML pages. */
#pragma once

#include "harness/report/result.h"

/* Appends a page with the flame graph and the symbols of one cost vector. */
void html_write_profile(GString *out, const CostVector *costs, const char *title);
