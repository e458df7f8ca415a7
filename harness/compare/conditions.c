#include "harness/compare/conditions.h"

/* A program that shares its CPU finds its caches cold; the reference is too short to notice. */
static const double PRESSURE_PER_QUEUE = 3;

static double queued_share(const CostVector *costs)
{
    const Run run = costs_mean_run(costs);
    return run.wall_ns > 0 ? run.queued_ns / run.wall_ns : 0;
}

static double system_share(const CostVector *costs)
{
    const Run run = costs_mean_run(costs);
    return run.system_ns > 0 ? run.system_ns / (run.user_ns + run.system_ns) : 0;
}

/* As a logarithm; NaN where a side lacks the figure. */
static double slowing(const Sides *sides, Figure figure)
{
    return isnan(totals_change(sides, figure).change) ? NAN : totals_log_ratio(sides, figure).value;
}

double conditions_settle(Terms *terms, const Sides *sides, const Pairing *pairing)
{
    terms->busier =
        fdim(queued_share(sides->running[SIDE_NEW]), queued_share(sides->running[SIDE_BASE]));
    terms->colder = terms->busier * system_share(sides->running[SIDE_BASE]);
    const double shared = slowing(sides, FIGURE_SHARED);
    const double pressure =
        PRESSURE_PER_QUEUE * terms->busier + (isnan(shared) ? 0 : PRESSURE_PER_SLOWING * shared);
    terms->pressure[SIDE_NEW] = fmax(pressure, 0);
    terms->pressure[SIDE_BASE] = fmax(-pressure, 0);
    if (terms->method == METHOD_STORED)
        terms->runs = calm_choose(pairing, terms->pressure[SIDE_NEW]);

    const double speed = slowing(sides, FIGURE_REFERENCE);
    if (isnan(speed) || !costs_are_times(sides->running[SIDE_NEW]))
        return NAN;
    terms->machine_factor = exp(speed);
    return expm1(speed);
}
