#include "harness/text/figure.h"

#include "analyzers/profile/profile.h"

#include <math.h>

/* At most three significant digits, with no trailing zeros. */
static Figure rounded(const char *sign, double value, const char *suffix)
{
    Figure figure = {"?"};
    if (!isfinite(value))
        return figure;
    const double size = fabs(value);
    if (size >= 99.95 && size < 1e15)
        g_snprintf(figure.text, sizeof figure.text, "%s%.0f%s", sign, value, suffix);
    else
        g_snprintf(figure.text, sizeof figure.text, "%s%.*g%s", sign, size < 1 ? 2 : 3,
                   size > 0 ? value : 0, suffix);
    return figure;
}

static Figure scaled(double value, double step, const char *const *suffixes)
{
    for (; suffixes[1] && fabs(value) >= step - 0.5; suffixes++)
        value /= step;
    return rounded("", value, *suffixes);
}

Figure figure_cost(double value, const char *unit)
{
    static const char *const times[] = {" ns", " µs", " ms", " s", NULL};
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
    static const char *const counts[] = {"", " k", " M", " G", " T", NULL};
    if (g_strcmp0(unit, UNIT_PERCENT) == 0)
        return rounded("", value, "%");
    if (value == 0)
        return (Figure){"0"};
    if (g_strcmp0(unit, UNIT_NANOSECONDS) == 0)
        return scaled(value, 1000, times);
    if (g_strcmp0(unit, UNIT_BYTES) == 0)
        return scaled(value, 1024, sizes);
    return fabs(value) < 10000 ? rounded("", value, "") : scaled(value, 1000, counts);
}

static double rounded_percent(double fraction)
{
    const double percent = fraction * 100;
    /* 99.7% must not read as all of it. */
    const bool nearly_all = fabs(percent) > 99 && fabs(percent) < 100;
    const double steps = fabs(percent) < 1 ? 100 : fabs(percent) < 10 || nearly_all ? 10 : 1;
    return round(percent * steps) / steps;
}

Figure figure_size(double size)
{
    Figure figure = {"?"};
    if (!(size >= 0 && size < 1e30))
        return figure;
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", size);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    g_strlcpy(figure.text, digits->str, sizeof figure.text);
    return figure;
}

Figure figure_exponent(double exponent)
{
    Figure figure = {"?"};
    if (isfinite(exponent))
        g_snprintf(figure.text, sizeof figure.text, "N^%.1f", exponent);
    return figure;
}

Figure figure_share(double fraction)
{
    return rounded("", rounded_percent(fraction), "%");
}

Figure figure_change(double fraction)
{
    const double percent = rounded_percent(fraction);
    return rounded(percent >= 0 ? "+" : "", percent, "%");
}
