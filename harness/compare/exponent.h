/* Fits cost = constant + growing × (N / largest N)^exponent to a cost measured at a few sizes. */
#pragma once

#include "harness/compare/statistics.h"
#include "harness/suite/workload.h"

/* A cost per run at each size, smallest first. */
typedef struct {
    uint32_t count;
    double size[WORKLOAD_MOST_SIZES];
    double cost[WORKLOAD_MOST_SIZES];
    double error[WORKLOAD_MOST_SIZES];
    double freedom;
} Curve;

/* Adds a cost that was measured at the same sizes. */
void curve_add(Curve *sum, const Curve *curve);

double curve_last(const Curve *curve);

/* The cost at the largest size minus that at the smallest. */
Estimate curve_rise(const Curve *curve);

/* Whether a cost surely rises with N. */
bool curve_grows(const Curve *curve);

/* The logarithm of after / before at one size. */
Estimate curve_log_ratio(const Curve *before, const Curve *after, uint32_t size);

/* How much that logarithm rises from one size to the largest. */
Estimate curve_bend(const Curve *before, const Curve *after, uint32_t size);

/* The slope of after / before on log-log axes, which whatever bends both alike leaves alone. */
Estimate curve_ratio_slope(const Curve *before, const Curve *after);

enum {
    EXPONENT_STEPS = 201 /* from 0 to 5 */
};

typedef struct {
    double exponent;
    double low; /* its 95% interval */
    double high;
    double constant;
    double growing;
    double squares; /* of the residuals, in units of their errors */
    /* How much worse each exponent fits. Few sizes make this too lopsided for a standard error. */
    double misfit[EXPONENT_STEPS];
} Fit;

Fit fit_curve(const Curve *curve);

/* An exponent that is not in doubt. */
Fit fit_known(double exponent);

/* By how many standard errors an exponent exceeds another plus `margin`; 0 if it does not. */
double fit_sigmas_above(const Fit *fit, const Fit *reference, double margin);

/* Whether `exponent` or less explains a curve, given that the price of each step of the work may
 * jump once between two sizes, as it does when the data falls out of a cache. */
bool fit_may_be_a_cliff(const Curve *curve, const Fit *fit, double exponent);

/* The most that gradual misses add to the price. More could pass for a square. */
#define MOST_SLIDE 5.0

/* The same where the price rises gradually, with the part of the data that a cache cannot hold. */
bool fit_may_be_a_slide(const Curve *curve, const Fit *fit, double exponent);

/* Whether a curve shows that it holds the growing part of `term` beside a term of a lower order. */
bool fit_hides_term(const Curve *curve, const Fit *fit, const Fit *term);

/* The N beyond the largest at which the fitted cost would equal the fitted rest of the run; NaN if
 * it does already, or not within a millionfold. */
double fit_half_of_run(const Curve *curve, const Fit *fit, const Curve *total);
