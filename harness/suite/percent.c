#include "harness/suite/percent.h"

#include "analyzers/base/error.h"

#include <math.h>
#include <string.h>

const char *const TOLERANCE_NAMES[] = {"total", "symbol", "floor", "memory", NULL};

double *tolerance_named(Policy *policy, const char *name)
{
    double *const fields[] = {&policy->total, &policy->symbol, &policy->floor, &policy->memory};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_str_equal(name, TOLERANCE_NAMES[i]))
            return fields[i];
    }
    return NULL;
}

bool percent_parse(const char *text, double *fraction, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^\\s*\\+?([0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)(?:\\s|\\xc2\\xa0|\\xe2\\x80\\xaf)*(%?)\\s*$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return FAIL(error, ERROR_INPUT, "'%s' is not a percentage such as \"5%%\" or \"0.5%%\"",
                    text);
    g_autofree char *number = g_match_info_fetch(match, 1);
    const double value = g_ascii_strtod(number, NULL);
    if (!isfinite(value))
        return FAIL(error, ERROR_INPUT, "the percentage is too large");
    if (!strchr(text, '%'))
        return FAIL(error, ERROR_INPUT, "%s is ambiguous: write \"%g%%\" or \"%g%%\"", number,
                    value, value * 100);
    *fraction = value / 100;
    return true;
}
