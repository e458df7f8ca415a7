#include "harness/compare/calm.h"

#include "analyzers/profile/identity.h"

#include <math.h>

/* Of the typical calm batch. On a quiet machine this takes in nearly all. */
static const double AS_GOOD_AS_CALM = 1.08;

/* How many times further than in the base a mean may lie above that of the calm runs. */
static const double MOST_TOTAL_LIFT = 1.15;
static const double TOTAL_LIFT_PER_PRESSURE = 0.5;
static const double MOST_SYMBOL_LIFT = 1.5;
static const double SYMBOL_LIFT_PER_PRESSURE = 3;
static const double OCCASIONAL_LIFT = 3; /* in the base itself */
static const double LEAST_HIDDEN = 0.03; /* of the run */

enum {
    CALM_DIVISOR = 4,
    FEWEST_CALM = 5,
};

static uint32_t count_calm(const CostVector *all, const uint32_t *order)
{
    uint32_t count =
        MAX(MIN(all->batch_count, (uint32_t)FEWEST_CALM), all->batch_count / CALM_DIVISOR);
    const double most = AS_GOOD_AS_CALM * all->batches[order[count / 2]].total;
    while (count < all->batch_count && all->batches[order[count]].total <= most)
        count++;
    return count;
}

/* It borrows the table. */
static CostVector *calmest(const CostVector *all)
{
    g_autofree uint32_t *order = costs_batches_by_total(all);
    CostVector *calm = costs_new(all->table, count_calm(all, order));
    for (uint32_t b = 0; b < calm->batch_count; b++)
        calm->batches[b] = all->batches[order[b]];
    for (SymbolId id = 0; id < all->symbol_count; id++)
        for (uint32_t b = 0; b < calm->batch_count; b++) {
            calm->symbols[id].self_by_batch[b] = all->symbols[id].self_by_batch[order[b]];
            calm->symbols[id].inclusive_by_batch[b] = all->symbols[id].inclusive_by_batch[order[b]];
        }
    costs_finish(calm);
    calm->pruned_below = all->pruned_below;
    calm->broken_share = all->broken_share;
    return calm;
}

Pairing *calm_new(const Pairing *all)
{
    Pairing *calm = g_memdup2(all, sizeof *all);
    for (Side side = 0; side < SIDE_COUNT; side++)
        calm->costs[side] = calmest(all->costs[side]);
    return calm;
}

void calm_free(Pairing *calm)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        CostVector *costs = (CostVector *)calm->costs[side];
        costs->table = NULL;
        costs_free(costs);
    }
    g_free(calm);
}

/* A cost's mean over all runs, and over the calm ones. */
typedef struct {
    double all[SIDE_COUNT];
    double calm[SIDE_COUNT];
} Means;

/* The growth of the mean that lies further above the calm runs than `most_lift` allows. */
static double hidden_growth(const Means *means, double most_lift)
{
    const double usual =
        means->calm[SIDE_BASE] > 0 ? fmax(means->all[SIDE_BASE] / means->calm[SIDE_BASE], 1) : 1;
    return means->all[SIDE_NEW] -
           fmax(means->all[SIDE_BASE], means->calm[SIDE_NEW] * usual * most_lift);
}

static Runs choose(const Pairing *all, const Pairing *calm, double pressure)
{
    Means total;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        total.all[side] = all->costs[side]->total;
        total.calm[side] = calm->costs[side]->total;
        if (total.calm[side] <= 0)
            return RUNS_ALL;
    }
    if (hidden_growth(&total, MOST_TOTAL_LIFT + TOTAL_LIFT_PER_PRESSURE * pressure) > 0)
        return RUNS_INTERMITTENT;
    Runs runs = RUNS_CALM;
    for (PairId pair = 0; pair < all->count; pair++) {
        if (identity_is_kernel(all->pairs[pair].symbol->object))
            continue;
        Means means;
        for (Side side = 0; side < SIDE_COUNT; side++) {
            means.all[side] = pairing_cost(all, pair, side, false);
            means.calm[side] = pairing_cost(calm, pair, side, false);
        }
        /* Work that only some runs do, such as collecting garbage, would be missing from the base.
         */
        if (means.all[SIDE_BASE] - OCCASIONAL_LIFT * means.calm[SIDE_BASE] >
            LEAST_HIDDEN * total.all[SIDE_BASE])
            runs = RUNS_ALL;
        else if (hidden_growth(&means, MOST_SYMBOL_LIFT + SYMBOL_LIFT_PER_PRESSURE * pressure) >
                 LEAST_HIDDEN * total.all[SIDE_NEW])
            return RUNS_INTERMITTENT;
    }
    return runs;
}

Runs calm_choose(const Pairing *all, double pressure)
{
    Pairing *calm = calm_new(all);
    const Runs runs = choose(all, calm, pressure);
    calm_free(calm);
    return runs;
}
