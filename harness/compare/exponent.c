#include "harness/compare/exponent.h"

static const double STEP = 0.025;

/* A constant part must earn its place: with three or four sizes it can mimic almost anything. */
static const double CONSTANT_PENALTY = 4;
static const double MOST_CONSTANT = 4; /* times the growing part */

static const double INTERVAL_MISFIT = 3.84;
static const double CLIFF_MISFIT = 5.4; /* one-sided, 1% */
static const double PRICE_STEP = 1.08;
static const double MOST_CLIFF = 19;
static const double GROWS_SIGMAS = 3;
static const double PROJECTION_STEP = 1.01;

enum {
    CAPACITIES = 16,
    PROJECTION_STEPS = 1390 /* a millionfold */
};

void curve_add(Curve *sum, const Curve *curve)
{
    for (uint32_t i = 0; i < curve->count; i++) {
        sum->cost[i] += curve->cost[i];
        sum->error[i] = hypot(sum->error[i], curve->error[i]);
    }
}

double curve_last(const Curve *curve)
{
    return curve->cost[curve->count - 1];
}

Estimate curve_rise(const Curve *curve)
{
    return (Estimate){curve_last(curve) - curve->cost[0],
                      hypot(curve->error[curve->count - 1], curve->error[0]), curve->freedom};
}

bool curve_grows(const Curve *curve)
{
    const Estimate rise = curve_rise(curve);
    return rise.value > GROWS_SIGMAS * rise.error;
}

Estimate curve_log_ratio(const Curve *before, const Curve *after, uint32_t size)
{
    /* No sample at all says only that a cost is small. */
    const double a = fmax(after->cost[size], after->error[size] / 2);
    const double b = fmax(before->cost[size], before->error[size] / 2);
    return (Estimate){log(a / b), hypot(after->error[size] / a, before->error[size] / b),
                      before->freedom + after->freedom};
}

Estimate curve_bend(const Curve *before, const Curve *after, uint32_t size)
{
    return estimate_difference(curve_log_ratio(before, after, after->count - 1),
                               curve_log_ratio(before, after, size));
}

Estimate curve_ratio_slope(const Curve *before, const Curve *after)
{
    double x[WORKLOAD_MOST_SIZES];
    double y[WORKLOAD_MOST_SIZES];
    double weights[WORKLOAD_MOST_SIZES];
    for (uint32_t i = 0; i < after->count; i++) {
        const Estimate ratio = curve_log_ratio(before, after, i);
        x[i] = log(after->size[i]);
        y[i] = ratio.value;
        weights[i] = pow(ratio.error, -2);
    }
    const Line line = line_through(x, y, weights, after->count);
    return (Estimate){line.slope, line.slope_error, before->freedom + after->freedom};
}

typedef struct {
    double constant;
    double growing;
    double squares;
} Trace;

/* How the price of a step of the work depends on N, apart from any exponent. */
typedef struct {
    double capacity; /* the largest N that fits in a cache */
    double penalty;  /* what a miss adds to the price */
    bool sudden;     /* beyond the capacity every step misses, not only those on the excess */
} Cache;

static const Cache NO_CACHE = {0};

static double price(Cache cache, double size)
{
    return size <= cache.capacity
               ? 1
               : 1 + cache.penalty * (cache.sudden ? 1 : 1 - cache.capacity / size);
}

/* The best trace at one exponent. */
static Trace trace(const Curve *curve, double exponent, Cache cache)
{
    const double largest = curve->size[curve->count - 1];
    double x[WORKLOAD_MOST_SIZES];
    double weights[WORKLOAD_MOST_SIZES];
    for (uint32_t i = 0; i < curve->count; i++) {
        x[i] = pow(curve->size[i] / largest, exponent) * price(cache, curve->size[i]) /
               price(cache, largest);
        weights[i] = 1 / (curve->error[i] * curve->error[i]);
    }
    const Line pure = line_through_origin(x, curve->cost, weights, curve->count);
    const Line line = line_through(x, curve->cost, weights, curve->count);
    if (line.intercept > 0 && line.intercept < MOST_CONSTANT * line.slope &&
        line.squares + CONSTANT_PENALTY < pure.squares)
        return (Trace){line.intercept, line.slope, line.squares + CONSTANT_PENALTY};
    return (Trace){0, pure.slope, pure.squares};
}

Fit fit_curve(const Curve *curve)
{
    Fit fit = {.squares = INFINITY, .low = NAN, .high = NAN};
    for (uint32_t step = 0; step < EXPONENT_STEPS; step++) {
        const Trace tried = trace(curve, step * STEP, NO_CACHE);
        fit.misfit[step] = tried.squares;
        if (tried.squares < fit.squares) {
            fit.exponent = step * STEP;
            fit.constant = tried.constant;
            fit.growing = tried.growing;
            fit.squares = tried.squares;
        }
    }
    /* A curve that is no power law has a less certain exponent than its errors say. */
    const double residual = fit.squares - (fit.constant > 0 ? CONSTANT_PENALTY : 0);
    const double dispersion = fmax(1, residual / curve->count);
    for (uint32_t step = 0; step < EXPONENT_STEPS; step++) {
        fit.misfit[step] = (fit.misfit[step] - fit.squares) / dispersion;
        if (fit.misfit[step] <= INTERVAL_MISFIT) {
            fit.low = fmin(fit.low, step * STEP);
            fit.high = step * STEP;
        }
    }
    return fit;
}

Fit fit_known(double exponent)
{
    Fit fit = {.exponent = exponent, .low = exponent, .high = exponent};
    for (uint32_t step = 0; step < EXPONENT_STEPS; step++)
        fit.misfit[step] = step * STEP < exponent + STEP / 2 ? 0 : INFINITY;
    return fit;
}

double fit_sigmas_above(const Fit *fit, const Fit *reference, double margin)
{
    const uint32_t ahead = (uint32_t)lround(margin / STEP);
    double up_to_here = INFINITY;
    double least = INFINITY;
    for (uint32_t step = 0; step < EXPONENT_STEPS + ahead; step++) {
        up_to_here = fmin(up_to_here, fit->misfit[MIN(step, EXPONENT_STEPS - 1U)]);
        if (step >= ahead)
            least = fmin(least, up_to_here + reference->misfit[step - ahead]);
    }
    return sqrt(least);
}

static bool cache_explains(const Curve *curve, const Fit *fit, double exponent, Cache cache,
                           double most_penalty)
{
    for (int height = 0; (cache.penalty = pow(PRICE_STEP, height) - 1) <= most_penalty; height++)
        for (int below = 0; below * 4 * STEP <= exponent; below++)
            if (trace(curve, exponent - below * 4 * STEP, cache).squares <
                fit->squares + CLIFF_MISFIT)
                return true;
    return false;
}

bool fit_may_be_a_cliff(const Curve *curve, const Fit *fit, double exponent)
{
    for (uint32_t i = 0; i + 1 < curve->count; i++)
        if (cache_explains(curve, fit, exponent, (Cache){curve->size[i], 0, true}, MOST_CLIFF))
            return true;
    return false;
}

bool fit_may_be_a_slide(const Curve *curve, const Fit *fit, double exponent)
{
    const double span = curve->size[curve->count - 1] / curve->size[0];
    for (int i = 0; i < CAPACITIES; i++) {
        const Cache cache = {curve->size[0] * pow(span, (double)i / CAPACITIES), 0, false};
        if (cache_explains(curve, fit, exponent, cache, MOST_SLIDE))
            return true;
    }
    return false;
}

bool fit_hides_term(const Curve *curve, const Fit *fit, const Fit *term)
{
    Curve rest = *curve;
    for (uint32_t i = 0; i < curve->count; i++)
        rest.cost[i] -=
            term->growing * pow(curve->size[i] / curve->size[curve->count - 1], term->exponent);
    const double lower = fmax(round(term->exponent) - 1, 0);
    const double with = trace(&rest, lower, NO_CACHE).squares;
    return curve_last(&rest) > 0 && with < fit->squares + INTERVAL_MISFIT &&
           with + INTERVAL_MISFIT < trace(curve, lower, NO_CACHE).squares;
}

static double projected(const Fit *fit, double multiple)
{
    return fit->constant + fit->growing * pow(multiple, fit->exponent);
}

double fit_half_of_run(const Curve *curve, const Fit *fit, const Curve *total)
{
    Curve rest = *total;
    for (uint32_t i = 0; i < curve->count; i++)
        rest.cost[i] = fmax(rest.cost[i] - curve->cost[i], 0);
    const Fit others = fit_curve(&rest);
    for (int step = 0; step < PROJECTION_STEPS; step++) {
        const double multiple = pow(PROJECTION_STEP, step);
        if (projected(fit, multiple) < projected(&others, multiple))
            continue;
        /* More than two digits would be a pretence. */
        const double size = multiple * curve->size[curve->count - 1];
        const double digit = pow(10, fmax(floor(log10(size)) - 1, 0));
        return step > 0 ? round(size / digit) * digit : NAN;
    }
    return NAN;
}
