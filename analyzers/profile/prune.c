#include "analyzers/profile/prune.h"

#include <math.h>
#include <stdlib.h>

/* One attempt to fit the stacks that are still left out. */
typedef struct {
    uint32_t depth; /* frames kept, from the leaf */
    bool leaf_line;
    double budget; /* the part of the nodes that may be in use afterwards */
} Pass;

static const Pass PASSES[] = {
    {UINT32_MAX, true, 0.3}, {UINT32_MAX, false, 0.6}, {6, false, 0.75}, {3, false, 0.87},
    {2, false, 1},           {1, false, INFINITY},
};

typedef struct {
    const Profile *source;
    Profile *table;
    SymbolId *kept; /* in `table`, by source symbol; NO_ID for one that is dropped */
    SymbolId remainder;
    bool *placed;    /* by source stack */
    Interner *nodes; /* of the call tree so far */
} Pruning;

typedef struct {
    double score;
    uint32_t id;
} Scored;

static int highest_first(const void *left, const void *right)
{
    const Scored *a = left;
    const Scored *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

/* Returns the largest cost of a dropped symbol. */
static double keep_symbols(Pruning *pruning, const CostVector *costs, uint32_t limit)
{
    g_autofree Scored *order = g_new(Scored, costs->symbol_count + 1);
    /* Deep programs have many costly callers; the functions that do the work matter more. */
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        order[id] = (Scored){costs->symbols[id].inclusive + 3 * costs->symbols[id].self, id};
    qsort(order, costs->symbol_count, sizeof *order, highest_first);

    double dropped = 0;
    for (uint32_t rank = 0; rank < costs->symbol_count; rank++) {
        const SymbolId id = order[rank].id;
        const Symbol *symbol = profile_symbol(costs->table, id);
        pruning->kept[id] = NO_ID;
        if (rank < limit)
            pruning->kept[id] =
                profile_add_symbol(pruning->table, symbol->name, symbol->object, symbol->file);
        else
            dropped = fmax(dropped, costs->symbols[id].inclusive);
    }
    if (costs->symbol_count > limit)
        pruning->remainder = profile_add_symbol(pruning->table, SYMBOL_REMAINDER, NULL, NULL);
    return dropped;
}

/* Adds a stack as a pass would keep it to `cuts`, whose frames name the symbols of the table. */
static StackId cut_stack(const Pruning *pruning, const Stack *stack, const Pass *pass,
                         Profile *cuts, FrameId *frame_ids)
{
    g_autofree FrameId *frames = g_new(FrameId, stack->depth);
    Frame leaf = *profile_frame(pruning->source, stack->frames[0]);
    leaf.symbol = pruning->kept[leaf.symbol];
    if (leaf.symbol == NO_ID)
        leaf = (Frame){.symbol = pruning->remainder};
    else if (!pass->leaf_line)
        leaf = (Frame){.symbol = leaf.symbol, .inlined = leaf.inlined};
    frames[0] = profile_add_frame(cuts, leaf);

    uint32_t depth = 1;
    uint32_t level = 1;
    for (; level < stack->depth && depth < pass->depth; level++) {
        const FrameId id = stack->frames[level];
        Frame frame = *profile_frame(pruning->source, id);
        frame.symbol = pruning->kept[frame.symbol];
        if (frame.symbol == NO_ID)
            continue;
        if (frame_ids[id] == NO_ID)
            frame_ids[id] = profile_add_frame(cuts, frame);
        frames[depth++] = frame_ids[id];
    }
    const Origin origin = {.state = stack->origin->state,
                           .truncated = stack->origin->truncated || level < stack->depth};
    const StackId cut = profile_add_stack(cuts, origin, frames, depth);
    profile_add_weight(cuts, cut, stack->weight, stack->samples);
    return cut;
}

static bool admit(Pruning *pruning, const Profile *cuts, const Stack *stack, double budget)
{
    g_autofree FrameId *frames = g_new(FrameId, stack->depth);
    uint32_t node[2] = {NO_ID, NO_ID}; /* parent and frame */
    for (uint32_t level = stack->depth; level-- > 0;) {
        frames[level] = node[1] =
            profile_add_frame(pruning->table, *profile_frame(cuts, stack->frames[level]));
        if (interner_find(pruning->nodes, node, sizeof node) == NO_ID &&
            interner_count(pruning->nodes) + level + 1 > budget)
            return false;
        node[0] = interner_add(pruning->nodes, node, sizeof node, NULL);
    }
    const StackId id = profile_add_stack(pruning->table, *stack->origin, frames, stack->depth);
    profile_add_weight(pruning->table, id, stack->weight, stack->samples);
    return true;
}

static void run_pass(Pruning *pruning, const Pass *pass, uint32_t node_limit)
{
    const Profile *source = pruning->source;
    g_autoptr(Profile) cuts = profile_new(NULL, NULL);
    g_autofree StackId *cut_of = g_new0(StackId, source->stacks->len + 1);
    g_autofree FrameId *frame_ids = no_ids_new(profile_frame_count(source));
    for (StackId id = 0; id < source->stacks->len; id++)
        if (!pruning->placed[id])
            cut_of[id] = cut_stack(pruning, profile_stack(source, id), pass, cuts, frame_ids);

    const uint32_t count = cuts->stacks->len;
    g_autofree Scored *order = g_new(Scored, count + 1);
    for (StackId id = 0; id < count; id++)
        order[id] = (Scored){profile_stack(cuts, id)->weight, id};
    qsort(order, count, sizeof *order, highest_first);

    g_autofree bool *admitted = g_new0(bool, count + 1);
    for (uint32_t rank = 0; rank < count; rank++)
        admitted[order[rank].id] =
            admit(pruning, cuts, profile_stack(cuts, order[rank].id), pass->budget * node_limit);
    for (StackId id = 0; id < source->stacks->len; id++)
        pruning->placed[id] = pruning->placed[id] || admitted[cut_of[id]];
}

static void merge_batches(const Pruning *pruning, const CostVector *costs, const CostVector *guide,
                          CostVector *pruned)
{
    const uint32_t count = costs->batch_count;
    g_autofree uint32_t *order =
        guide && count > pruned->batch_count ? costs_batches_by_total(guide) : NULL;
    uint32_t merged_in[COSTS_MOST_BATCHES] = {0};
    for (uint32_t rank = 0; rank < count; rank++) {
        const uint32_t b = order ? order[rank] : rank;
        merged_in[b] = costs_batch_of(rank, count, pruned->batch_count);
        pruned->batches[merged_in[b]].runs += costs->batches[b].runs;
    }
    for (uint32_t b = 0; b < count; b++) {
        const uint32_t to = merged_in[b];
        const double part = (double)costs->batches[b].runs / pruned->batches[to].runs;
        run_accumulate(&pruned->batches[to].mean, &costs->batches[b].mean, part);
        for (SymbolId id = 0; id < costs->symbol_count; id++) {
            const SymbolCost *from = &costs->symbols[id];
            const bool kept = pruning->kept[id] != NO_ID;
            SymbolCost *cost = &pruned->symbols[kept ? pruning->kept[id] : pruning->remainder];
            cost->self_by_batch[to] += part * from->self_by_batch[b];
            cost->inclusive_by_batch[to] +=
                part * (kept ? from->inclusive_by_batch[b] : from->self_by_batch[b]);
        }
    }
}

CostVector *costs_prune(const CostVector *costs, const CostVector *guide, PruneLimits limits)
{
    const Profile *source = costs->table;
    g_autofree SymbolId *kept = g_new0(SymbolId, costs->symbol_count + 1);
    g_autofree bool *placed = g_new0(bool, source->stacks->len + 1);
    g_autoptr(Interner) nodes = interner_new();
    Pruning pruning = {source, profile_new_like(source), kept, NO_ID, placed, nodes};

    const double dropped = keep_symbols(&pruning, costs, limits.symbols);
    for (size_t i = 0; i < G_N_ELEMENTS(PASSES); i++)
        run_pass(&pruning, &PASSES[i], MAX(limits.nodes, 1U));

    CostVector *pruned = costs_new(pruning.table, MIN(costs->batch_count, limits.batches));
    merge_batches(&pruning, costs, guide, pruned);
    costs_finish(pruned);
    pruned->pruned_below = fmax(dropped, costs->pruned_below);
    pruned->cut_from_focus = costs->cut_from_focus;
    pruned->broken_share = costs->broken_share;
    return pruned;
}
