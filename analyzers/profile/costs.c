#include "analyzers/profile/costs.h"

#include "analyzers/profile/folding.h"

#include <math.h>
#include <string.h>

CostVector *costs_new(Profile *table, uint32_t batch_count)
{
    CostVector *costs = g_new0(CostVector, 1);
    costs->table = table;
    costs->symbol_count = profile_symbol_count(table);
    costs->batch_count = batch_count;
    costs->batches = g_new0(Batch, batch_count);
    /* One block: the symbols, then their arrays. */
    const size_t row = 2 * (size_t)batch_count;
    costs->symbols = g_malloc0_n(costs->symbol_count, sizeof(SymbolCost) + row * sizeof(double));
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        double *values = (double *)(costs->symbols + costs->symbol_count) + id * row;
        costs->symbols[id].self_by_batch = values;
        costs->symbols[id].inclusive_by_batch = values + batch_count;
    }
    return costs;
}

void costs_free(CostVector *costs)
{
    if (!costs)
        return;
    profile_free(costs->table);
    g_free(costs->symbols);
    g_free(costs->batches);
    g_free(costs);
}

static double mean_per_run(const CostVector *costs, const double *by_batch)
{
    double sum = 0;
    for (uint32_t b = 0; b < costs->batch_count; b++)
        sum += by_batch[b] * costs->batches[b].runs;
    return costs->runs > 0 ? sum / costs->runs : 0;
}

void costs_finish(CostVector *costs)
{
    costs->runs = 0;
    costs->total = costs->samples = 0;
    for (uint32_t b = 0; b < costs->batch_count; b++) {
        Batch *batch = &costs->batches[b];
        costs->runs += batch->runs;
        costs->samples += batch->mean.samples * batch->runs;
        batch->total = 0;
    }
    costs->samples = round(costs->samples);
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        SymbolCost *cost = &costs->symbols[id];
        cost->self = mean_per_run(costs, cost->self_by_batch);
        cost->inclusive = mean_per_run(costs, cost->inclusive_by_batch);
        costs->total += cost->self;
        for (uint32_t b = 0; b < costs->batch_count; b++)
            costs->batches[b].total += cost->self_by_batch[b];
    }
}

void run_accumulate(Run *sum, const Run *run, double factor)
{
    sum->wall_ns += factor * run->wall_ns;
    sum->user_ns += factor * run->user_ns;
    sum->system_ns += factor * run->system_ns;
    sum->queued_ns += factor * run->queued_ns;
    sum->peak_bytes += factor * run->peak_bytes;
    sum->reference_ns += factor * run->reference_ns;
    sum->shared_ns += factor * run->shared_ns;
    sum->operations += factor * run->operations;
    sum->size += factor * run->size;
    sum->samples += factor * run->samples;
    sum->lost += factor * run->lost;
    sum->throttled += factor * run->throttled;
}

Run costs_mean_run(const CostVector *costs)
{
    Run mean = {0};
    for (uint32_t b = 0; b < costs->batch_count; b++)
        run_accumulate(&mean, &costs->batches[b].mean,
                       (double)costs->batches[b].runs / costs->runs);
    return mean;
}

uint32_t costs_batch_of(uint32_t index, uint32_t count, uint32_t batch_count)
{
    return (uint32_t)((uint64_t)index * batch_count / count);
}

static void fill_batches(CostVector *costs, const Profile *profile, const CostView *view)
{
    const uint32_t runs = profile->runs->len;
    for (uint32_t run = 0; run < runs; run++)
        costs->batches[costs_batch_of(run, runs, costs->batch_count)].runs++;
    double samples = 0;
    for (uint32_t run = 0; run < runs; run++) {
        Batch *batch = &costs->batches[costs_batch_of(run, runs, costs->batch_count)];
        Run each = *profile_run(profile, run);
        each.wall_ns /= run_divisor(&each);
        each.user_ns /= run_divisor(&each);
        each.system_ns /= run_divisor(&each);
        each.queued_ns /= run_divisor(&each);
        run_accumulate(&batch->mean, &each, 1.0 / batch->runs);
        samples += each.samples;
    }
    /* Only the samples of the stacks in view are evidence, and a filter bears only its part of the
     * loss. */
    const double in_view = profile_run(costs->table, 0)->samples;
    const bool filtered = view->focus || view->processes || view->threads;
    for (uint32_t b = 0; b < costs->batch_count && samples > 0; b++) {
        costs->batches[b].mean.samples *= in_view / samples;
        costs->batches[b].mean.lost *= filtered ? in_view / samples : 1;
    }
}

static void add_cells(CostVector *costs, const Profile *profile, const StackId *folded)
{
    const Profile *table = costs->table;
    g_autofree uint32_t *counted_in = g_new0(uint32_t, costs->symbol_count);
    for (uint32_t i = 0; i < profile->cells->len; i++) {
        const Cell *cell = &g_array_index(profile->cells, Cell, i);
        if (folded[cell->stack] == NO_ID)
            continue;
        const Stack *stack = profile_stack(table, folded[cell->stack]);
        const uint32_t b = costs_batch_of(cell->run, profile->runs->len, costs->batch_count);
        const double weight =
            cell->weight / run_divisor(profile_run(profile, cell->run)) / costs->batches[b].runs;
        costs->symbols[profile_stack_symbol(table, stack, 0)].self_by_batch[b] += weight;
        for (uint32_t level = 0; level < stack->depth; level++) {
            const SymbolId symbol = profile_stack_symbol(table, stack, level);
            if (counted_in[symbol] != i + 1)
                costs->symbols[symbol].inclusive_by_batch[b] += weight;
            counted_in[symbol] = i + 1;
        }
    }
}

/* A stated cost is a mean, so it keeps the pattern over batches that the stacks gave. */
static void apply_stated(CostVector *costs)
{
    const GArray *stated = costs->table->stated;
    for (SymbolId id = 0; id < stated->len; id++) {
        SymbolCost *cost = &costs->symbols[id];
        if (g_array_index(stated, double, id) <= 0)
            continue;
        const double wanted = MAX(g_array_index(stated, double, id), cost->self);
        for (uint32_t b = 0; b < costs->batch_count; b++) {
            double *value = &cost->inclusive_by_batch[b];
            *value = cost->inclusive > 0 ? wanted * (*value / cost->inclusive) : wanted;
        }
        cost->inclusive = wanted;
    }
}

static double cut_from_focus(const Profile *profile, const CostView *view, const StackId *folded)
{
    double sum = 0;
    for (uint32_t i = 0; view->focus && i < profile->cells->len; i++) {
        const Cell *cell = &g_array_index(profile->cells, Cell, i);
        const Origin *origin = profile_stack(profile, cell->stack)->origin;
        if (folded[cell->stack] == NO_ID && origin->truncated && view_takes(view, origin))
            sum += cell->weight / run_divisor(profile_run(profile, cell->run));
    }
    return sum / MAX(profile->runs->len, 1U);
}

CostVector *costs_from_profile(const Profile *profile, const CostView *view)
{
    g_autofree StackId *folded = g_new(StackId, profile->stacks->len);
    Profile *table = folding_apply(profile, view, folded);
    CostVector *costs = costs_new(table, MIN(profile->runs->len, (guint)COSTS_MOST_BATCHES));
    fill_batches(costs, profile, view);
    add_cells(costs, profile, folded);
    costs_finish(costs);
    apply_stated(costs);
    costs->cut_from_focus = cut_from_focus(profile, view, folded);
    for (StackId id = 0; id < table->stacks->len && costs->total > 0; id++)
        if (profile_stack(table, id)->origin->truncated)
            costs->broken_share += profile_stack(table, id)->weight / costs->total;
    return costs;
}

double costs_spread(const CostVector *costs, const double *by_batch)
{
    if (costs->batch_count < 2)
        return NAN;
    const double mean = mean_per_run(costs, by_batch);
    double squares = 0;
    for (uint32_t b = 0; b < costs->batch_count; b++)
        squares += costs->batches[b].runs * (by_batch[b] - mean) * (by_batch[b] - mean);
    return sqrt(squares / (costs->batch_count - 1));
}

typedef struct {
    const CostVector *costs;
    bool by_inclusive;
} Ranking;

static int compare_rank(const void *left, const void *right, void *context)
{
    const Ranking *ranking = context;
    const SymbolId a = *(const SymbolId *)left;
    const SymbolId b = *(const SymbolId *)right;
    const SymbolCost *x = &ranking->costs->symbols[a];
    const SymbolCost *y = &ranking->costs->symbols[b];
    if (x->self != y->self && (!ranking->by_inclusive || x->inclusive == y->inclusive))
        return x->self > y->self ? -1 : 1;
    if (x->inclusive != y->inclusive)
        return x->inclusive > y->inclusive ? -1 : 1;
    const Symbol *p = profile_symbol(ranking->costs->table, a);
    const Symbol *q = profile_symbol(ranking->costs->table, b);
    int order = strcmp(p->name, q->name);
    if (order == 0)
        order = strcmp(p->object, q->object);
    return order != 0 ? order : strcmp(p->file, q->file);
}

SymbolId *costs_ranking(const CostVector *costs, bool by_inclusive)
{
    SymbolId *ids = g_new(SymbolId, costs->symbol_count + 1);
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        ids[id] = id;
    Ranking ranking = {costs, by_inclusive};
    qsort_r(ids, costs->symbol_count, sizeof *ids, compare_rank, &ranking);
    return ids;
}

static int cheapest_first(const void *left, const void *right, void *context)
{
    const Batch *batches = context;
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    if (batches[a].total != batches[b].total)
        return batches[a].total < batches[b].total ? -1 : 1;
    return (a > b) - (a < b);
}

uint32_t *costs_batches_by_total(const CostVector *costs)
{
    uint32_t *order = g_new(uint32_t, costs->batch_count + 1);
    for (uint32_t b = 0; b < costs->batch_count; b++)
        order[b] = b;
    qsort_r(order, costs->batch_count, sizeof *order, cheapest_first, costs->batches);
    return order;
}
