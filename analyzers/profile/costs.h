/* A cost vector: a profile reduced to the cost per run of each symbol, under folded names.
 * Where runs count their operations, every cost and time is per operation instead.
 * It is self-contained, and all that the comparator, the baselines and the reports see. */
#pragma once

#include "analyzers/profile/profile.h"

/* Which part of a profile counts, and under which names. All zeros is the usual view.
 * Lists are NULL-terminated glob patterns, or NULL for everything. */
typedef struct {
    ThreadState state;
    bool both_states; /* running and waiting together, whatever `state` says */
    bool exact_names;
    const char *const *focus;     /* stacks that pass through a matching function */
    const char *const *processes; /* by name */
    const char *const *threads;   /* by name */
} CostView;

/* Runs, averaged. Runs beyond COSTS_MOST_BATCHES share batches; else each is one. */
typedef struct {
    Run mean;      /* samples, lost and throttled are means too */
    uint32_t runs; /* how many were averaged */
    double total;  /* the sum of the self costs */
} Batch;

enum {
    COSTS_MOST_BATCHES = 128
};

/* Costs are means per run. Inclusive cost counts a recursive function once. */
typedef struct {
    double self;
    double inclusive;
    double *self_by_batch;
    double *inclusive_by_batch;
} SymbolCost;

typedef struct {
    /* The symbols, and one run that holds each stack's mean weight per run. The event, unit, flags
     * and notes are those of the source. */
    Profile *table;
    SymbolCost *symbols; /* by SymbolId of `table` */
    uint32_t symbol_count;
    Batch *batches;
    uint32_t batch_count;
    uint32_t runs;
    double total;   /* mean per run */
    double samples; /* over all runs; 0 where not known */
    /* Above 0 in a pruned vector: a symbol that it lacks may have cost this much per run. */
    double pruned_below;
    double
        broken_share; /* the part of the total in stacks that were truncated before any pruning */
    /* Per run, in truncated stacks that a focus left out, though they may lie under it. */
    double cut_from_focus;
} CostVector;

CostVector *costs_from_profile(const Profile *profile, const CostView *view);

/* For readers of stored vectors. Takes `table`, which must hold all its symbols; the batches and
 * the costs by batch start as zeros. Fill them in, then call costs_finish. */
CostVector *costs_new(Profile *table, uint32_t batch_count);

/* Derives every mean and total from the batches' `runs` and `mean`, and the costs by batch. */
void costs_finish(CostVector *costs);

void costs_free(CostVector *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CostVector, costs_free)

/* The mean of all runs' totals. */
Run costs_mean_run(const CostVector *costs);

static inline bool costs_are_times(const CostVector *costs)
{
    return g_str_equal(costs->table->unit, UNIT_NANOSECONDS);
}

static inline bool costs_are_per_operation(const CostVector *costs)
{
    return costs_mean_run(costs).operations > 0;
}

/* The standard deviation over single runs of one of a symbol's arrays; NaN for one batch. */
double costs_spread(const CostVector *costs, const double *by_batch);

/* Every SymbolId, costliest first, ties by name. Free it with g_free. */
SymbolId *costs_ranking(const CostVector *costs, bool by_inclusive);

/* Every batch's index, cheapest first, ties in order. Free it with g_free. */
uint32_t *costs_batches_by_total(const CostVector *costs);

/* The batch that takes item `index` of `count`, when they are shared out in order. */
uint32_t costs_batch_of(uint32_t index, uint32_t count, uint32_t batch_count);

/* Adds `factor` times each figure of `run` to `sum`. */
void run_accumulate(Run *sum, const Run *run, double factor);
