#include "harness/compare/evidence.h"

#include "analyzers/profile/identity.h"
#include "harness/compare/mood.h"

#include <string.h>

/* A few runs can agree by luck. Their variance is therefore pooled with what sampling alone would
 * give plus a usual unsteadiness, as if that had been seen in a few more runs. */
static const double PRIOR_FREEDOM = 3;
static const double PRIOR_UNSTEADINESS = 0.08;
static const double KNOWN_FREEDOM = 1e4;

static const double MOST_CLAIM = 0.05; /* above this share, the tolerance is the harder test */
static const double WELL_SEEN_SAMPLES = 25;
static const double NEGLIGIBLE = 0.05;

bool is_negligible(double part, double whole)
{
    return part < NEGLIGIBLE * whole;
}

double evidence_cost(const Evidence *evidence, PairId pair, Side side, bool inclusive)
{
    return evidence->factor[side] * pairing_cost(evidence->pairing, pair, side, inclusive);
}

static double remainder_of(const Evidence *evidence, Side side)
{
    for (PairId pair = 0; pair < evidence->pairing->count; pair++)
        if (evidence_is_remainder(evidence, pair))
            return evidence_cost(evidence, pair, side, false);
    return 0;
}

/* What pruning may have hidden of a symbol on the earlier side. */
static double hidden_before(const Evidence *evidence, PairId pair)
{
    const Side side = evidence->from;
    if (evidence->pairing->pairs[pair].merged)
        return remainder_of(evidence, side);
    if (evidence->pairing->pairs[pair].id[side] != NO_ID)
        return 0;
    return evidence->factor[side] * evidence->pairing->costs[side]->pruned_below;
}

bool evidence_is_remainder(const Evidence *evidence, PairId pair)
{
    return strcmp(evidence->pairing->pairs[pair].symbol->name, SYMBOL_REMAINDER) == 0;
}

bool evidence_is_kernel(const Evidence *evidence, PairId pair)
{
    const Symbol *symbol = evidence->pairing->pairs[pair].symbol;
    return identity_is_kernel(symbol->object) || strcmp(symbol->name, SYMBOL_UNSAMPLED) == 0 ||
           strcmp(symbol->name, SYMBOL_UNSAMPLED_KERNEL) == 0;
}

double evidence_difference(const Evidence *evidence, PairId pair, bool inclusive)
{
    if (evidence_is_remainder(evidence, pair))
        return 0;
    return evidence_cost(evidence, pair, evidence->to, inclusive) -
           evidence_cost(evidence, pair, evidence->from, inclusive);
}

static bool is_only_on(const Evidence *evidence, PairId pair, Side side)
{
    const Side other = side == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
    const double cost = evidence_cost(evidence, pair, side, true);
    const double hidden = evidence->factor[other] * evidence->pairing->costs[other]->pruned_below;
    if (evidence_is_remainder(evidence, pair))
        return false;
    if (evidence->pairing->pairs[pair].id[other] == NO_ID)
        return cost > hidden;
    return is_negligible(evidence_cost(evidence, pair, other, true), cost);
}

bool evidence_appeared(const Evidence *evidence, PairId pair)
{
    return evidence->presence[pair] & 1U << evidence->to;
}

bool evidence_vanished(const Evidence *evidence, PairId pair)
{
    return evidence->presence[pair] & 1U << evidence->from;
}

double evidence_batch_cost(const Evidence *evidence, PairId pair, Side side, bool inclusive,
                           uint32_t batch)
{
    const SymbolId id = evidence->pairing->pairs[pair].id[side];
    if (id == NO_ID)
        return 0;
    const SymbolCost *cost = &evidence->pairing->costs[side]->symbols[id];
    return evidence->factor[side] *
           (inclusive ? cost->inclusive_by_batch : cost->self_by_batch)[batch];
}

static double prior_variance(const Evidence *evidence, Side side, double cost)
{
    const CostVector *costs = evidence->pairing->costs[side];
    const double quantum = evidence->quantum[side];
    /* With a single run, the allowance for drift stands in for the unsteadiness. */
    const double unsteady = costs->batch_count > 1 ? PRIOR_UNSTEADINESS * cost : 0;
    return (quantum * fmax(cost, quantum / costs->runs) + unsteady * unsteady) /
           runs_per_batch(costs);
}

bool evidence_is_well_seen(const Evidence *evidence, Side side, double cost)
{
    return cost * evidence->pairing->costs[side]->runs >=
           WELL_SEEN_SAMPLES * evidence->quantum[side];
}

double evidence_sampling_error(const Evidence *evidence, const double cost[SIDE_COUNT])
{
    double variance = 0;
    for (Side side = 0; side < SIDE_COUNT; side++)
        variance += evidence->quantum[side] * cost[side] / evidence->pairing->costs[side]->runs;
    return sqrt(variance);
}

static Estimate estimate_growth(const Evidence *evidence, PairId pair, bool inclusive, bool scaled)
{
    const double difference = evidence_difference(evidence, pair, inclusive);
    if (evidence->terms.method == METHOD_EXACT)
        return (Estimate){difference, 0, KNOWN_FREEDOM};

    double values[SIDE_COUNT][COSTS_MOST_BATCHES] = {{0}};
    double prior[SIDE_COUNT];
    Estimate means[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const uint32_t count = evidence->pairing->costs[side]->batch_count;
        const double common = side == evidence->to ? 1 + evidence->common.value : 1;
        for (uint32_t b = 0; b < count; b++)
            values[side][b] = evidence_batch_cost(evidence, pair, side, inclusive, b) /
                              (scaled ? evidence->mood[side][b] * common : 1);
        prior[side] =
            prior_variance(evidence, side, evidence_cost(evidence, pair, side, inclusive));
        means[side] = estimate_mean(values[side], count, prior[side],
                                    count > 1 ? PRIOR_FREEDOM : KNOWN_FREEDOM);
    }
    if (evidence->terms.method != METHOD_INTERLEAVED)
        return estimate_difference(means[evidence->to], means[evidence->from]);

    const uint32_t count = evidence->pairing->costs[SIDE_BASE]->batch_count;
    for (uint32_t b = 0; b < count; b++)
        values[evidence->to][b] -= values[evidence->from][b];
    return estimate_mean(values[evidence->to], count, prior[SIDE_BASE] + prior[SIDE_NEW],
                         PRIOR_FREEDOM);
}

Growth evidence_growth(const Evidence *evidence, PairId pair, bool inclusive)
{
    const double hidden =
        fmin(hidden_before(evidence, pair), evidence_cost(evidence, pair, evidence->to, inclusive));
    Growth growth = {
        .before = evidence_cost(evidence, pair, evidence->from, inclusive) + hidden,
        .raw = estimate_growth(evidence, pair, inclusive, false),
        .scaled = estimate_growth(evidence, pair, inclusive, true),
    };
    growth.raw.value -= hidden;
    growth.scaled.value -= hidden;
    return growth;
}

Estimate evidence_share(const Evidence *evidence, PairId pair, Side side)
{
    const CostVector *costs = evidence->pairing->costs[side];
    const double cost = evidence_cost(evidence, pair, side, false);
    const double share = cost / evidence->total[side];
    double residuals[COSTS_MOST_BATCHES];
    for (uint32_t b = 0; b < costs->batch_count; b++)
        residuals[b] = evidence_batch_cost(evidence, pair, side, false, b) -
                       share * evidence->factor[side] * costs->batches[b].total;
    const Estimate spread =
        estimate_mean(residuals, costs->batch_count, prior_variance(evidence, side, cost),
                      costs->batch_count > 1 ? PRIOR_FREEDOM : KNOWN_FREEDOM);
    return (Estimate){share, spread.error / evidence->total[side], spread.freedom};
}

/* Half the width of the interval of new − ratio × base. */
static double reach_at(const Evidence *evidence, PairId pair, bool inclusive, double ratio)
{
    Evidence stretched = *evidence;
    stretched.factor[SIDE_BASE] *= ratio;
    stretched.quantum[SIDE_BASE] *= ratio;
    Estimate spread = estimate_growth(&stretched, pair, inclusive, false);
    spread.value = 0;
    return estimate_bound(spread, INTERVAL_CONFIDENCE);
}

Change evidence_change(const Evidence *evidence, PairId pair, bool inclusive)
{
    /* Shares are reported as shares; times as the clock gave them, whatever the machine's speed. */
    Evidence plain = *evidence;
    plain.from = SIDE_BASE;
    plain.to = SIDE_NEW;
    if (evidence->terms.method != METHOD_SHARES)
        plain.factor[SIDE_BASE] = plain.factor[SIDE_NEW] = 1;
    Change change = CHANGE_UNKNOWN;
    change.base = evidence_cost(&plain, pair, SIDE_BASE, inclusive);
    change.new_value = evidence_cost(&plain, pair, SIDE_NEW, inclusive);
    if (change.base <= 0)
        return change;
    const double ratio = change.new_value / change.base;
    change.change = change.low = change.high = ratio - 1;
    if (evidence->terms.method == METHOD_EXACT)
        return change;

    /* Fieller's lower bound, the ratio that is just within reach of the data, by bisection. His
     * upper one is infinite for a base of few samples, so that is by the delta method. */
    double low = 0;
    double high = ratio;
    for (int step = 0; step < 12; step++) {
        const double middle = (low + high) / 2;
        const bool within =
            ratio - middle <= reach_at(&plain, pair, inclusive, middle) / change.base;
        *(within ? &high : &low) = middle;
    }
    change.low = low - 1;
    change.high = ratio + reach_at(&plain, pair, inclusive, ratio) / change.base - 1;
    return change;
}

static double larger_cost(const Evidence *evidence, PairId pair, bool inclusive)
{
    return fmax(evidence_cost(evidence, pair, SIDE_BASE, inclusive),
                evidence_cost(evidence, pair, SIDE_NEW, inclusive));
}

bool evidence_is_tested(const Evidence *evidence, PairId pair, bool inclusive)
{
    const double cost = larger_cost(evidence, pair, inclusive);
    if (cost <= evidence->floor || evidence_is_remainder(evidence, pair))
        return false;
    /* Unlike tools and machines leave out different frames, but agree on the leaf. */
    if (inclusive && evidence->terms.method == METHOD_SHARES)
        return false;
    return !inclusive || cost - larger_cost(evidence, pair, false) > evidence->floor / 10;
}

/* Alpha is shared by size, so that hundreds of tiny symbols do not blunt the tests that matter.
 * The sum of the two sides says nothing about their difference, so this keeps the error rate. */
static double claim(const Evidence *evidence, PairId pair, bool inclusive)
{
    const double share = (evidence_cost(evidence, pair, SIDE_BASE, inclusive) +
                          evidence_cost(evidence, pair, SIDE_NEW, inclusive)) /
                         (evidence->total[SIDE_BASE] + evidence->total[SIDE_NEW]);
    return fmin(share, MOST_CLAIM) / (inclusive ? 2 : 1);
}

double evidence_alpha(const Evidence *evidence, PairId pair, bool inclusive)
{
    const double own = claim(evidence, pair, inclusive);
    return evidence->terms.alpha * own / fmax(evidence->claims, own);
}

/* Where a source does not count its samples, its lightest stack is taken for one. */
static double sample_weight(const CostVector *costs)
{
    if (costs->table->exact)
        return 0;
    if (costs->samples > 0)
        return costs->total * costs->runs / costs->samples;
    double lightest = costs->total;
    for (StackId id = 0; id < costs->table->stacks->len; id++)
        if (profile_stack(costs->table, id)->weight > 0)
            lightest = fmin(lightest, profile_stack(costs->table, id)->weight);
    const double plenty = 1000;
    return fmin(lightest, costs->total / plenty) * costs->runs;
}

Evidence *evidence_new(const Pairing *all_runs, const Terms *terms, Side from)
{
    Evidence *evidence = g_new0(Evidence, 1);
    const Pairing *pairing = terms->runs == RUNS_CALM ? calm_new(all_runs) : all_runs;
    evidence->pairing = pairing;
    evidence->all_runs = all_runs;
    evidence->terms = *terms;
    evidence->from = from;
    evidence->to = from == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostVector *costs = pairing->costs[side];
        evidence->factor[side] = side == SIDE_NEW ? 1 / terms->machine_factor : 1;
        if (terms->method == METHOD_SHARES)
            evidence->factor[side] = 100 / costs->total;
        evidence->total[side] = evidence->factor[side] * costs->total;
        evidence->quantum[side] = evidence->factor[side] * sample_weight(costs);
    }
    evidence->floor =
        terms->policy.floor * fmax(evidence->total[SIDE_BASE], evidence->total[SIDE_NEW]);
    for (PairId pair = 0; pair < pairing->count; pair++)
        for (int inclusive = 0; inclusive <= 1; inclusive++)
            if (evidence_is_tested(evidence, pair, inclusive))
                evidence->claims += claim(evidence, pair, inclusive);
    evidence->presence = g_new0(uint8_t, pairing->count + 1);
    for (PairId pair = 0; pair < pairing->count; pair++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            evidence->presence[pair] |= (uint8_t)(is_only_on(evidence, pair, side) << side);
    mood_find(evidence);
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    if (!evidence)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_free(evidence->mood[side]);
    g_free(evidence->presence);
    if (evidence->pairing != evidence->all_runs)
        calm_free((Pairing *)evidence->pairing);
    g_free(evidence);
}
