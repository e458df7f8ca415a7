#include "harness/compare/statistics.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    FEWEST_TO_TRIM = 10
};

/* Student's t is normal by then, and GSL wants a finite number. */
static const double MOST_FREEDOM = 1e6;

Estimate estimate_mean(const double *values, size_t count, double prior_variance,
                       double prior_freedom)
{
    const double mean = count > 0 ? gsl_stats_mean(values, 1, count) : 0;
    const double freedom = (double)count - 1 + prior_freedom;
    if (count == 0 || freedom <= 0)
        return (Estimate){mean, INFINITY, 1};
    const double squares = gsl_stats_tss_m(values, 1, count, mean) + prior_freedom * prior_variance;
    return (Estimate){mean, sqrt(squares / freedom / (double)count), freedom};
}

Estimate estimate_trimmed_mean(const double *values, size_t count)
{
    if (count < FEWEST_TO_TRIM)
        return estimate_mean(values, count, 0, 0);
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    const size_t cut = count / 5;
    const double kept = (double)(count - 2 * cut);
    const double mean = gsl_stats_mean(sorted + cut, 1, count - 2 * cut);
    for (size_t i = 0; i < cut; i++) {
        sorted[i] = sorted[cut];
        sorted[count - 1 - i] = sorted[count - 1 - cut];
    }
    return (Estimate){mean, sqrt(gsl_stats_tss(sorted, 1, count) / (kept * (kept - 1))), kept - 1};
}

Estimate estimate_mean_without_spikes(const double *values, size_t count, size_t spikes)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    for (size_t i = count - spikes; i < count; i++)
        sorted[i] = sorted[i - 1];
    return estimate_mean(sorted, count, 0, 0);
}

Estimate estimate_difference(Estimate minuend, Estimate subtrahend)
{
    const double a = minuend.error * minuend.error;
    const double b = subtrahend.error * subtrahend.error;
    const double freedom =
        (a + b) * (a + b) / (a * a / minuend.freedom + b * b / subtrahend.freedom);
    return (Estimate){minuend.value - subtrahend.value, sqrt(a + b),
                      isfinite(freedom) ? freedom : 1};
}

double estimate_p_above(Estimate estimate, double bound)
{
    const double t = (estimate.value - bound) / estimate.error;
    if (isnan(t))
        return 1;
    if (isinf(t))
        return t > 0 ? 0 : 1;
    return gsl_cdf_tdist_Q(t, CLAMP(estimate.freedom, 1, MOST_FREEDOM));
}

double estimate_bound(Estimate estimate, double confidence)
{
    const double t = gsl_cdf_tdist_Pinv(confidence, CLAMP(estimate.freedom, 1, MOST_FREEDOM));
    return estimate.value + t * estimate.error;
}

double weighted_middle(const double *values, const double *weights, size_t count)
{
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, values, 1, count);
    const double third = gsl_stats_mean(weights, 1, count) * (double)count / 3;
    double below = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double above = below + weights[order[i]];
        sum += values[order[i]] * fmax(0, fmin(above, 2 * third) - fmax(below, third));
        below = above;
    }
    return sum / third;
}

Line line_through(const double *x, const double *y, const double *weights, size_t count)
{
    Line line;
    double covariance[3];
    gsl_fit_wlinear(x, 1, weights, 1, y, 1, count, &line.intercept, &line.slope, &covariance[0],
                    &covariance[1], &covariance[2], &line.squares);
    line.slope_error = sqrt(covariance[2]);
    return line;
}

Line line_through_origin(const double *x, const double *y, const double *weights, size_t count)
{
    Line line = {0};
    gsl_fit_wmul(x, 1, weights, 1, y, 1, count, &line.slope, &line.slope_error, &line.squares);
    line.slope_error = sqrt(line.slope_error);
    return line;
}
