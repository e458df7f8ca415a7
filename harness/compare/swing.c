#include "harness/compare/swing.h"

/* Every cost varies by the first, and beyond the second it is spikes that calm runs leave out. */
static const double USUAL_VOLATILITY = 0.035;
static const double MOST_VOLATILITY = 0.5;
static const double MOST_SWING = 2; /* as a logarithm */

/* The new side is believed up to so many times the base's, and more under pressure. */
static const double MOST_NEW_VOLATILITY = 2;
static const double VOLATILITY_PER_PRESSURE = 0.3;

/* Lowering the spikes also takes a little off an even spread. */
static const double UNSPIKED_SHORTFALL = 1.1;

/* The surge, by the pressure that the reference work shows: the least, and the most that the other
 * volatile functions can vouch for. With too few of them to ask, it is half of that. */
static const double LEAST_SURGE = 0.5;
static const double LEAST_SURGE_PER_PRESSURE = 1.5;
static const double MOST_SURGE = 4;
static const double MOST_SURGE_PER_PRESSURE = 10;
static const double PEER_MARGIN = 1.5;
static const double LEAST_PEER_VOLATILITY = 0.04;

/* Much of what makes whole runs vary spares the calm ones. */
static const double TOTAL_PART = 0.6;

/* The first seconds of a check may all be disturbed, the more so in a volatile program. */
static const double HASTE = 0.25;
static const double HASTE_PER_VOLATILITY = 6;
/* A neighbour that stays busy slows some functions steadily, and only its pause tells. */
static const double HASTE_PER_PRESSURE = 0.5;

static const double STEADY_SWING = 0.05;
static const double STEADY_FREEDOM = 20;

enum {
    BATCHES_PER_SPIKE = 30 /* beyond the first */
};

/* A cost's variation between batches beyond sampling noise and a rare spike, as a part of itself.
 */
static double variation(const CostVector *costs, const double *by_batch, double quantum)
{
    const uint32_t count = costs->batch_count;
    if (count < 2)
        return 0;
    const Estimate mean =
        estimate_mean_without_spikes(by_batch, count, 1 + count / BATCHES_PER_SPIKE);
    if (mean.value <= 0)
        return 0;
    /* Sampling noise is itself uncertain in a few batches, so it is taken generously. */
    const double sampling =
        quantum * mean.value / runs_per_batch(costs) * (1 + sqrt(0.5 / (count - 1)));
    return UNSPIKED_SHORTFALL * sqrt(fdim(mean.error * mean.error * count, sampling)) / mean.value;
}

/* A change that makes the program unsteady cannot excuse itself by that. */
static double beyond_usual(const Evidence *evidence, const double variations[SIDE_COUNT])
{
    const double credible = MOST_NEW_VOLATILITY * fmax(variations[SIDE_BASE], USUAL_VOLATILITY) +
                            VOLATILITY_PER_PRESSURE * evidence->terms.pressure[SIDE_NEW];
    const double of_new = fmin(variations[SIDE_NEW], credible);
    return fdim(fmin(fmax(variations[SIDE_BASE], of_new), MOST_VOLATILITY), USUAL_VOLATILITY);
}

static double volatility(const Evidence *evidence, Target target)
{
    double variations[SIDE_COUNT] = {0};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostVector *costs = evidence->all_runs->costs[side];
        const SymbolId id = evidence->all_runs->pairs[target.pair].id[side];
        if (id == NO_ID)
            continue;
        const SymbolCost *cost = &costs->symbols[id];
        variations[side] =
            variation(costs, target.inclusive ? cost->inclusive_by_batch : cost->self_by_batch,
                      evidence->quantum[side] / evidence->factor[side]);
    }
    return beyond_usual(evidence, variations);
}

static double total_volatility(const Evidence *evidence)
{
    double variations[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostVector *costs = evidence->all_runs->costs[side];
        double totals[COSTS_MOST_BATCHES];
        for (uint32_t b = 0; b < costs->batch_count; b++)
            totals[b] = costs->batches[b].total;
        variations[side] = variation(costs, totals, 0);
    }
    return beyond_usual(evidence, variations);
}

double swing_of(const Evidence *evidence, Target target)
{
    if (evidence->terms.method != METHOD_STORED)
        return 0;
    /* The reference work that shows the pressure is mostly the kernel's. */
    const double least = evidence_is_kernel(evidence, target.pair)
                             ? evidence->terms.pressure[evidence->to] / PRESSURE_PER_SLOWING
                             : 0;
    const double swing = evidence->swings.surge * volatility(evidence, target);
    return expm1(fmin(fmax(swing, least), MOST_SWING));
}

/* The logarithm of after over before, with so many sampling errors added. */
static double log_growth(const Evidence *evidence, Target target, double errors)
{
    double cost[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        cost[side] = evidence_cost(evidence, target.pair, side, target.inclusive);
    return log((cost[evidence->to] + errors * evidence_sampling_error(evidence, cost)) /
               cost[evidence->from]);
}

/* Neighbours slow functions unequally. What even the least grown one gained is not their mark. */
static double growth_of_all(const Evidence *evidence, const GArray *witnesses)
{
    double least = INFINITY;
    for (guint i = 0; i < witnesses->len; i++) {
        const Target witness = g_array_index(witnesses, Target, i);
        if (!evidence_is_kernel(evidence, witness.pair))
            least = fmin(least, log_growth(evidence, witness, 2));
    }
    return isfinite(least) ? fmax(least, 0) : 0;
}

static double find_surge(const Evidence *evidence, const GArray *witnesses, const double *weights)
{
    const double pressure = evidence->terms.pressure[evidence->to];
    const double shared = growth_of_all(evidence, witnesses);
    g_autofree double *surges = g_new(double, witnesses->len + 1);
    g_autofree double *voices = g_new(double, witnesses->len + 1);
    size_t peers = 0;
    for (guint i = 0; i < witnesses->len; i++) {
        const Target witness = g_array_index(witnesses, Target, i);
        const double own = volatility(evidence, witness);
        if (own < LEAST_PEER_VOLATILITY)
            continue;
        surges[peers] = (log_growth(evidence, witness, 0) - shared) / own;
        voices[peers++] = weights[i];
    }
    const double most = MOST_SURGE + MOST_SURGE_PER_PRESSURE * pressure;
    if (peers < FEWEST_WITNESSES)
        return most / 2;
    const double vouched = PEER_MARGIN * fmax(weighted_middle(surges, voices, peers), 0);
    const double relief = evidence->terms.pressure[evidence->from];
    const double least = fmax(LEAST_SURGE + LEAST_SURGE_PER_PRESSURE * (pressure - relief), 0);
    return fmin(least + vouched, most);
}

static Estimate find_steady_growth(const Evidence *evidence, const GArray *witnesses,
                                   double *weights)
{
    g_autofree double *growths = g_new(double, witnesses->len);
    double squares = 0;
    double sum = 0;
    for (guint i = 0; i < witnesses->len; i++) {
        const Target witness = g_array_index(witnesses, Target, i);
        const double swing = log1p(swing_of(evidence, witness));
        const Growth growth = evidence_growth(evidence, witness.pair, witness.inclusive);
        growths[i] = log_growth(evidence, witness, 0) - swing;
        weights[i] /= 1 + pow(swing / STEADY_SWING, 2);
        squares +=
            pow(weights[i] * growth.raw.error / (growth.before + fmax(growth.raw.value, 0)), 2);
        sum += weights[i];
    }
    return (Estimate){weighted_middle(growths, weights, witnesses->len), sqrt(squares) / sum,
                      STEADY_FREEDOM};
}

void swing_settle(Evidence *evidence, const GArray *witnesses, double *weights)
{
    Swings *swings = &evidence->swings;
    const double of_total = total_volatility(evidence);
    swings->surge = find_surge(evidence, witnesses, weights);
    swings->total = expm1(fmin(TOTAL_PART * swings->surge * of_total, MOST_SWING));
    const Terms *terms = &evidence->terms;
    swings->haste = expm1(pow(terms->unspent, 2) * (HASTE + HASTE_PER_VOLATILITY * of_total) +
                          terms->unspent * HASTE_PER_PRESSURE * terms->pressure[evidence->to]);
    if (witnesses->len >= FEWEST_WITNESSES)
        swings->steady = find_steady_growth(evidence, witnesses, weights);
}
