#include "analyzers/profile/coarsening.h"

#include "analyzers/profile/identity.h"

/* What becomes of a symbol of the source. The weights are of stacks, which have only a mean. */
typedef struct {
    SymbolId symbol; /* in the result */
    bool merged;
    bool flattened;
    double as_leaf;
    double on_stacks;
    double kept_on_stacks;
    StackId seen_in; /* the latest stack that holds it, counting from 1 */
    StackId kept_in;
} Fate;

static void add_symbols(const CostVector *costs, Coarsening how, Profile *table, Fate *fates,
                        SymbolId *sources)
{
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Symbol *symbol = profile_symbol(costs->table, id);
        const char *host = how.hosts[id];
        g_autofree char *name = host ? identity_nameless_in(host) : g_strdup(symbol->name);
        fates[id] = (Fate){.symbol = profile_add_symbol(table, name, host ? host : symbol->object,
                                                        host ? NULL : symbol->file),
                           .merged = host != NULL,
                           .flattened = g_hash_table_contains(how.flattened, symbol->object)};
        if (g_str_equal(name, symbol->name))
            sources[fates[id].symbol] = id;
    }
}

/* A stack that was pruned may end before the function that a frame was inlined into. */
static bool is_dropped(const Profile *source, const Fate *fates, const Stack *stack, uint32_t level)
{
    const Frame *frame = profile_frame(source, stack->frames[level]);
    return frame->inlined && fates[frame->symbol].flattened && level + 1 < stack->depth;
}

static void add_stack(const Profile *source, StackId id, Fate *fates, Profile *table)
{
    const Stack *stack = profile_stack(source, id);
    g_autofree FrameId *frames = g_new(FrameId, stack->depth);
    uint32_t depth = 0;
    for (uint32_t level = 0; level < stack->depth; level++) {
        Frame frame = *profile_frame(source, stack->frames[level]);
        Fate *fate = &fates[frame.symbol];
        fate->as_leaf += level == 0 ? stack->weight : 0;
        fate->on_stacks += fate->seen_in != id + 1 ? stack->weight : 0;
        fate->seen_in = id + 1;
        if (is_dropped(source, fates, stack, level))
            continue;
        fate->kept_on_stacks += fate->kept_in != id + 1 ? stack->weight : 0;
        fate->kept_in = id + 1;
        frame.symbol = fate->symbol;
        frames[depth] =
            profile_add_frame(table, fate->merged ? (Frame){.symbol = frame.symbol} : frame);
        /* Calls within code that has no names say nothing. */
        depth += !fate->merged || depth == 0 || frames[depth] != frames[depth - 1];
    }
    profile_add_weight(table, profile_add_stack(table, *stack->origin, frames, depth),
                       stack->weight, stack->samples);
}

static void add_to(double *sums, const double *values, double part, uint32_t count)
{
    for (uint32_t b = 0; b < count; b++)
        sums[b] += part * values[b];
}

/* Each stack takes its part of its leaf's cost in every batch. */
static void add_self_costs(const CostVector *costs, const Fate *fates, const CostVector *result)
{
    const Profile *source = costs->table;
    for (StackId id = 0; id < source->stacks->len; id++) {
        const Stack *stack = profile_stack(source, id);
        uint32_t level = 0;
        while (is_dropped(source, fates, stack, level))
            level++;
        const SymbolId leaf = profile_stack_symbol(source, stack, 0);
        const SymbolId heir = fates[profile_stack_symbol(source, stack, level)].symbol;
        if (fates[leaf].as_leaf != 0)
            add_to(result->symbols[heir].self_by_batch, costs->symbols[leaf].self_by_batch,
                   stack->weight / fates[leaf].as_leaf, costs->batch_count);
    }
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        if (fates[id].as_leaf == 0)
            add_to(result->symbols[fates[id].symbol].self_by_batch,
                   costs->symbols[id].self_by_batch, 1, costs->batch_count);
}

static void add_inclusive_costs(const CostVector *costs, const Fate *fates,
                                const CostVector *result)
{
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Fate *fate = &fates[id];
        const SymbolCost *cost = &result->symbols[fate->symbol];
        const double kept = fate->on_stacks != 0 ? fate->kept_on_stacks / fate->on_stacks : 1;
        for (uint32_t b = 0; b < costs->batch_count; b++)
            cost->inclusive_by_batch[b] =
                MAX(cost->self_by_batch[b],
                    fate->merged ? 0 : kept * costs->symbols[id].inclusive_by_batch[b]);
    }
}

CostVector *costs_coarsen(const CostVector *costs, Coarsening how, SymbolId **sources)
{
    g_autofree Fate *fates = g_new0(Fate, costs->symbol_count + 1);
    Profile *table = profile_new_like(costs->table);
    *sources = no_ids_new(costs->symbol_count);
    add_symbols(costs, how, table, fates, *sources);
    for (StackId id = 0; id < costs->table->stacks->len; id++)
        add_stack(costs->table, id, fates, table);

    CostVector *result = costs_new(table, costs->batch_count);
    for (uint32_t b = 0; b < costs->batch_count; b++)
        result->batches[b] = costs->batches[b];
    add_self_costs(costs, fates, result);
    add_inclusive_costs(costs, fates, result);
    costs_finish(result);
    result->pruned_below = costs->pruned_below;
    result->broken_share = costs->broken_share;
    result->cut_from_focus = costs->cut_from_focus;
    return result;
}
