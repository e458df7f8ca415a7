#include "harness/runner/operations.h"

#include "analyzers/base/error.h"

#include <math.h>

static bool parse_count(const char *text, double *count)
{
    g_autoptr(GString) digits = g_string_new(text);
    if (strchr(text, ',') &&
        g_regex_match_simple("^\\d{1,3}(,\\d{3})+(\\.\\d+)?$", text, G_REGEX_RAW, 0))
        g_string_replace(digits, ",", "", 0);
    char *end;
    *count = g_ascii_strtod(g_strchomp(digits->str), &end);
    return end != digits->str && !*end && isfinite(*count) && *count >= 0;
}

bool operations_count(const char *pattern, const GString *output, double *count, GError **error)
{
    g_autoptr(GError) syntax = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, &syntax);
    if (!regex)
        return FAIL(error, ERROR_INPUT, "has a faulty \"operations\": %s", syntax->message);

    *count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, output->str, (gssize)output->len, 0, 0, &match, NULL))
        return FAIL(error, ERROR_WORKLOAD, "printed nothing that matches \"operations\" (%s)",
                    pattern);
    do {
        g_autofree char *group = g_match_info_fetch(match, 1);
        double one;
        if (!group || !parse_count(group, &one))
            return FAIL(error, ERROR_WORKLOAD,
                        "printed no number where \"operations\" (%s) has its first group", pattern);
        *count += one;
    } while (g_match_info_next(match, NULL));
    return *count > 0 ||
           FAIL(error, ERROR_WORKLOAD, "reported 0 operations, so they have no cost to compare");
}
