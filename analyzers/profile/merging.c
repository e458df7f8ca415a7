#include "analyzers/profile/merging.h"

#include "analyzers/profile/identity.h"

typedef struct {
    const CostVector *costs;
    Profile *table;
    SymbolId *symbols; /* in `table`, by source symbol */
    bool *merged;      /* by SymbolId of `table` */
} Merging;

static void add_symbols(const Merging *merging, GHashTable *objects, SymbolId *sources)
{
    for (SymbolId id = 0; id < merging->costs->symbol_count; id++) {
        const Symbol *symbol = profile_symbol(merging->costs->table, id);
        const char *host = g_hash_table_lookup(objects, symbol->object);
        g_autofree char *name = host ? identity_nameless_in(host) : g_strdup(symbol->name);
        const SymbolId new_id = merging->symbols[id] = profile_add_symbol(
            merging->table, name, host ? host : symbol->object, host ? NULL : symbol->file);
        merging->merged[new_id] = host != NULL;
        if (g_str_equal(name, symbol->name))
            sources[new_id] = id;
    }
}

/* Calls within a merged object say nothing. Returns the depth that is left. */
static uint32_t merge_frames(const Merging *merging, const Stack *stack, FrameId *frames)
{
    uint32_t depth = 0;
    for (uint32_t level = 0; level < stack->depth; level++) {
        Frame frame = *profile_frame(merging->costs->table, stack->frames[level]);
        frame.symbol = merging->symbols[frame.symbol];
        const bool merged = merging->merged[frame.symbol];
        frames[depth] =
            profile_add_frame(merging->table, merged ? (Frame){.symbol = frame.symbol} : frame);
        depth += !merged || depth == 0 || frames[depth] != frames[depth - 1];
    }
    return depth;
}

static void add_stacks(const Merging *merging)
{
    const Profile *source = merging->costs->table;
    for (StackId id = 0; id < source->stacks->len; id++) {
        const Stack *stack = profile_stack(source, id);
        g_autofree FrameId *frames = g_new(FrameId, stack->depth);
        const uint32_t depth = merge_frames(merging, stack, frames);
        profile_add_weight(merging->table,
                           profile_add_stack(merging->table, *stack->origin, frames, depth),
                           stack->weight, stack->samples);
    }
}

static void add_costs(const Merging *merging, CostVector *result, uint32_t b)
{
    const CostVector *costs = merging->costs;
    result->batches[b] = costs->batches[b];
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const SymbolCost *cost = &result->symbols[merging->symbols[id]];
        cost->self_by_batch[b] += costs->symbols[id].self_by_batch[b];
        cost->inclusive_by_batch[b] = merging->merged[merging->symbols[id]]
                                          ? cost->self_by_batch[b]
                                          : costs->symbols[id].inclusive_by_batch[b];
    }
}

CostVector *costs_merge_objects(const CostVector *costs, GHashTable *objects, SymbolId **sources)
{
    g_autofree SymbolId *symbols = no_ids_new(costs->symbol_count);
    g_autofree bool *merged = g_new0(bool, costs->symbol_count + 1);
    const Merging merging = {costs, profile_new_like(costs->table), symbols, merged};
    *sources = no_ids_new(costs->symbol_count);
    add_symbols(&merging, objects, *sources);
    add_stacks(&merging);
    CostVector *result = costs_new(merging.table, costs->batch_count);
    for (uint32_t b = 0; b < costs->batch_count; b++)
        add_costs(&merging, result, b);
    costs_finish(result);
    result->pruned_below = costs->pruned_below;
    result->broken_share = costs->broken_share;
    result->cut_from_focus = costs->cut_from_focus;
    return result;
}
