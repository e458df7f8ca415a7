#include "harness/compare/totals.h"

/* Of a figure that was measured just once, or read from a clock too coarse to vary. */
static const double LONE_ERROR = 0.06;
static const double LEAST_ERROR = 1e-4;
static const double KNOWN_FREEDOM = 1e4;

static double figure_of(const Sides *sides, Side side, Figure figure, uint32_t b)
{
    const Batch *batch = &sides->running[side]->batches[b];
    switch (figure) {
    case FIGURE_COST:
        return batch->total;
    case FIGURE_WALL:
        return fmax(batch->mean.wall_ns - batch->mean.queued_ns, 0);
    case FIGURE_WALL_IN_VIEW:
        return sides->waiting[side] ? batch->total + sides->waiting[side]->batches[b].total : 0;
    case FIGURE_SYSTEM:
        return batch->mean.system_ns;
    case FIGURE_MEMORY:
        return batch->mean.peak_bytes;
    case FIGURE_REFERENCE:
        return batch->mean.reference_ns;
    case FIGURE_SHARED:
        return batch->mean.shared_ns;
    }
    return 0;
}

static double mean_of(const Sides *sides, Side side, Figure figure)
{
    const CostVector *costs = sides->running[side];
    double sum = 0;
    for (uint32_t b = 0; b < costs->batch_count; b++)
        sum += figure_of(sides, side, figure, b) * costs->batches[b].runs;
    return costs->runs > 0 ? sum / costs->runs : 0;
}

/* Logarithms tame the long tail of slow runs, but need every batch to have cost something. A
 * figure so sparse that some did not is taken linearly, with the same slope at its mean. */
static void logarithms(const Sides *sides, Side side, Figure figure, bool linear, double *values)
{
    const double mean = mean_of(sides, side, figure);
    for (uint32_t b = 0; b < sides->running[side]->batch_count; b++) {
        const double value = figure_of(sides, side, figure, b);
        values[b] = linear ? log(mean) + value / mean - 1 : log(value);
    }
}

static bool is_sparse(const Sides *sides, Figure figure)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t b = 0; b < sides->running[side]->batch_count; b++)
            if (figure_of(sides, side, figure, b) <= 0)
                return true;
    return false;
}

static Estimate centre(const double *values, uint32_t count, bool sparse)
{
    Estimate estimate =
        sparse ? estimate_mean(values, count, 0, 0) : estimate_trimmed_mean(values, count);
    estimate.error = fmax(estimate.error, LEAST_ERROR);
    return estimate;
}

static Estimate side_logarithm(const Sides *sides, Side side, Figure figure, bool sparse)
{
    const CostVector *costs = sides->running[side];
    double values[COSTS_MOST_BATCHES];
    logarithms(sides, side, figure, sparse, values);
    Estimate estimate = centre(values, costs->batch_count, sparse);
    if (costs->batch_count >= FEWEST_RUNS)
        return estimate;
    const bool counted = figure == FIGURE_COST && costs->samples > 0 && !costs->table->exact &&
                         costs->batches[0].mean.wall_ns <= 0;
    estimate.error = hypot(LONE_ERROR, counted ? 1 / sqrt(costs->samples) : 0);
    estimate.freedom = KNOWN_FREEDOM;
    return estimate;
}

Estimate totals_log_ratio(const Sides *sides, Figure figure)
{
    if (sides->method == METHOD_EXACT)
        return (Estimate){log(mean_of(sides, SIDE_NEW, figure) / mean_of(sides, SIDE_BASE, figure)),
                          0, KNOWN_FREEDOM};
    const bool sparse = sides->untrimmed || is_sparse(sides, figure);
    if (sides->method != METHOD_INTERLEAVED)
        return estimate_difference(side_logarithm(sides, SIDE_NEW, figure, sparse),
                                   side_logarithm(sides, SIDE_BASE, figure, sparse));

    double values[SIDE_COUNT][COSTS_MOST_BATCHES] = {{0}};
    const uint32_t count = sides->running[SIDE_BASE]->batch_count;
    for (Side side = 0; side < SIDE_COUNT; side++)
        logarithms(sides, side, figure, sparse, values[side]);
    for (uint32_t b = 0; b < count; b++)
        values[SIDE_NEW][b] -= values[SIDE_BASE][b];
    return centre(values[SIDE_NEW], count, sparse);
}

Change totals_change(const Sides *sides, Figure figure)
{
    const double base = mean_of(sides, SIDE_BASE, figure);
    const double new_value = mean_of(sides, SIDE_NEW, figure);
    if (base <= 0 || new_value <= 0)
        return CHANGE_UNKNOWN;
    const Estimate ratio = totals_log_ratio(sides, figure);
    const double change = new_value / base - 1;
    /* The interval is of the trimmed mean, and is stretched to hold the plain one. */
    return (Change){base, new_value, change,
                    fmin(expm1(estimate_bound(ratio, 1 - INTERVAL_CONFIDENCE)), change),
                    fmax(expm1(estimate_bound(ratio, INTERVAL_CONFIDENCE)), change)};
}
