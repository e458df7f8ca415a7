#include "harness/compare/calm.h"

#include "analyzers/profile/identity.h"

#include <math.h>

/* Of the typical calm batch. On a quiet machine this takes in nearly all. */
static const double AS_GOOD_AS_CALM = 1.08;

/* How many times further than in the base a mean may lie above that of the calm runs. */
static const double MOST_TOTAL_LIFT = 1.3;
static const double LIFT_PER_PRESSURE = 0.3;
static const double MOST_SYMBOL_LIFT = 3;
static const double LEAST_HIDDEN = 0.05; /* of the run */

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

/* The growth of the mean that lies further above the calm runs than `most_lift` allows. */
static double hidden(const double mean[SIDE_COUNT], const double calm[SIDE_COUNT], double most_lift)
{
    const double usual = calm[SIDE_BASE] > 0 ? fmax(mean[SIDE_BASE] / calm[SIDE_BASE], 1) : 1;
    return mean[SIDE_NEW] - fmax(mean[SIDE_BASE], calm[SIDE_NEW] * usual * most_lift);
}

bool calm_hides_growth(const Pairing *all, double pressure)
{
    Pairing *calm = calm_new(all);
    double means[SIDE_COUNT] = {all->costs[SIDE_BASE]->total, all->costs[SIDE_NEW]->total};
    double calms[SIDE_COUNT] = {calm->costs[SIDE_BASE]->total, calm->costs[SIDE_NEW]->total};
    const double least = LEAST_HIDDEN * means[SIDE_NEW];
    bool hides = calms[SIDE_BASE] <= 0 || calms[SIDE_NEW] <= 0 ||
                 hidden(means, calms, MOST_TOTAL_LIFT + LIFT_PER_PRESSURE * pressure) > 0;
    for (PairId pair = 0; pair < all->count && !hides; pair++) {
        for (Side side = 0; side < SIDE_COUNT; side++) {
            means[side] = pairing_cost(all, pair, side, false);
            calms[side] = pairing_cost(calm, pair, side, false);
        }
        hides = hidden(means, calms, MOST_SYMBOL_LIFT) > least &&
                !identity_is_kernel(all->pairs[pair].symbol->object);
    }
    calm_free(calm);
    return hides;
}
