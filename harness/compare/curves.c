#include "harness/compare/curves.h"

#include "analyzers/profile/identity.h"

/* How far a cost strays from a power law however long it is measured. */
static const double COUNT_ROUGHNESS = 0.01;
static const double TIME_ROUGHNESS = 0.03;
static const double KERNEL_ROUGHNESS = 0.15;

/* A few runs can agree by luck, so sampling noise counts as if it had been seen in a few more. */
static const double PRIOR_FREEDOM = 3;
static const double EXACT_FREEDOM = 1e4;

struct Curves {
    uint32_t count;
    double factor;
    const CostVector *costs[WORKLOAD_MOST_SIZES];
    Pairing *with_largest[WORKLOAD_MOST_SIZES];
};

Curves *curves_new(const Measurement *measurement, double factor)
{
    if (!measurement || !measurement->smaller)
        return NULL;
    Curves *curves = g_new0(Curves, 1);
    curves->count = measurement->smaller->len + 1;
    curves->factor = factor;
    for (uint32_t i = 0; i < curves->count; i++) {
        curves->costs[i] =
            i + 1 < curves->count ? measurement->smaller->pdata[i] : measurement->running;
        curves->with_largest[i] = pairing_new(curves->costs[i], measurement->running);
    }
    return curves;
}

void curves_free(Curves *curves)
{
    for (uint32_t i = 0; curves && i < curves->count; i++)
        pairing_free(curves->with_largest[i]);
    g_free(curves);
}

/* The weight of one sample. A small size may have had none, so the largest tells. */
static double quantum(const Curves *curves)
{
    const CostVector *largest = curves->costs[curves->count - 1];
    const double enough = 1e6;
    return largest->table->exact ? largest->total / enough
                                 : largest->total * largest->runs / fmax(largest->samples, 1);
}

static void set_point(Curve *curve, const Curves *curves, uint32_t index, const double *by_batch,
                      double roughness)
{
    const CostVector *costs = curves->costs[index];
    const bool exact = costs->table->exact;
    const double mean = estimate_mean(by_batch, costs->batch_count, 0, 0).value;
    const double least = fmax(quantum(curves) / costs->runs, 1e-9);
    const Estimate estimate = estimate_mean(by_batch, costs->batch_count,
                                            least * mean * costs->batch_count, PRIOR_FREEDOM);
    curve->size[index] = measurement_size(costs);
    curve->cost[index] = curves->factor * mean;
    curve->error[index] = curves->factor * hypot(hypot(estimate.error, least),
                                                 (exact ? COUNT_ROUGHNESS : roughness) * mean);
    curve->freedom += exact ? EXACT_FREEDOM : estimate.freedom / 2;
}

static double roughness_of(const Symbol *symbol)
{
    const bool kernel = identity_is_kernel(symbol->object) ||
                        g_str_equal(symbol->name, SYMBOL_UNSAMPLED) ||
                        g_str_equal(symbol->name, SYMBOL_UNSAMPLED_KERNEL);
    return kernel ? KERNEL_ROUGHNESS : TIME_ROUGHNESS;
}

Curve curves_of_symbol(const Curves *curves, SymbolId id, bool inclusive)
{
    static const double nothing[COSTS_MOST_BATCHES];
    Curve curve = {.count = curves->count};
    for (uint32_t i = 0; i < curves->count; i++) {
        const Pairing *pairing = curves->with_largest[i];
        const SymbolPair *pair =
            id != NO_ID ? &pairing->pairs[pairing->of_symbol[SIDE_NEW][id]] : NULL;
        if (pair && pair->id[SIDE_BASE] != NO_ID) {
            const SymbolCost *cost = &curves->costs[i]->symbols[pair->id[SIDE_BASE]];
            set_point(&curve, curves, i, inclusive ? cost->inclusive_by_batch : cost->self_by_batch,
                      roughness_of(pair->symbol));
        } else {
            set_point(&curve, curves, i, nothing, 0);
            curve.error[i] += curves->factor * curves->costs[i]->pruned_below;
        }
    }
    return curve;
}

Curve curves_of_total(const Curves *curves)
{
    Curve curve = {.count = curves->count};
    for (uint32_t i = 0; i < curves->count; i++) {
        double totals[COSTS_MOST_BATCHES] = {0};
        for (uint32_t b = 0; b < curves->costs[i]->batch_count; b++)
            totals[b] = curves->costs[i]->batches[b].total;
        set_point(&curve, curves, i, totals, TIME_ROUGHNESS);
    }
    return curve;
}

Curve curves_of_target(const Curves *curves, const Evidence *evidence, Target target, Side side)
{
    if (target.pair == paths_root(evidence))
        return curves_of_total(curves);
    return curves_of_symbol(curves, evidence->pairing->pairs[target.pair].id[side],
                            target.inclusive);
}
