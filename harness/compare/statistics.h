/* The statistical tools of the comparator: the only code that calls GSL. */
#pragma once

#include <stddef.h>

/* Of each end of a 95% interval. */
#define INTERVAL_CONFIDENCE 0.975

/* A figure with its standard error, distributed as Student's t. */
typedef struct {
    double value;
    double error;
    double freedom;
} Estimate;

/* The mean of `count` values. Their variance is pooled with `prior_variance`, which counts as
 * `prior_freedom` further values; with no freedom at all, the error is infinite. */
Estimate estimate_mean(const double *values, size_t count, double prior_variance,
                       double prior_freedom);

/* The mean without the lowest and the highest fifth, with Tukey and McLaughlin's error. Fewer than
 * ten values are not trimmed. */
Estimate estimate_trimmed_mean(const double *values, size_t count);

/* The mean after the `spikes` highest values, fewer than `count`, are lowered to the next. */
Estimate estimate_mean_without_spikes(const double *values, size_t count, size_t spikes);

/* Of independent estimates, with Welch and Satterthwaite's degrees of freedom. */
Estimate estimate_difference(Estimate minuend, Estimate subtrahend);

/* The one-sided p-value for the true figure being above `bound`. */
double estimate_p_above(Estimate estimate, double bound);

/* The value that the true figure is below with the given confidence; under 0.5, a lower bound. */
double estimate_bound(Estimate estimate, double confidence);

/* The mean of the values in the middle third by weight: as robust as a median, and steadier. */
double weighted_middle(const double *values, const double *weights, size_t count);

/* A weighted least-squares line. Weights are one over the variances. */
typedef struct {
    double intercept;
    double slope;
    double slope_error;
    double squares; /* the weighted sum of the squared residuals */
} Line;

Line line_through(const double *x, const double *y, const double *weights, size_t count);
Line line_through_origin(const double *x, const double *y, const double *weights, size_t count);
