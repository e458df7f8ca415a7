#include "harness/show/tally.h"

#include <string.h>

struct Tally {
    GArray *rows; /* TallyRow; by key while counting, then by owner */
    Interner *labels;
    uint32_t *first_row; /* by owner, and one more */

    /* Only while counting. */
    Interner *keys;
    GArray *counted_in; /* by key: the latest stack that reached the row */
};

static Tally *tally_new(void)
{
    Tally *tally = g_new0(Tally, 1);
    tally->rows = g_array_new(FALSE, FALSE, sizeof(TallyRow));
    tally->labels = interner_new();
    tally->keys = interner_new();
    tally->counted_in = g_array_new(FALSE, TRUE, sizeof(const Stack *));
    return tally;
}

void tally_free(Tally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->rows);
    interner_free(tally->labels);
    g_free(tally->first_row);
    g_free(tally);
}

static void count(Tally *tally, uint32_t owner, uint32_t item, const Stack *stack, bool is_leaf)
{
    const uint32_t key[] = {owner, item};
    bool added;
    const uint32_t index = interner_add(tally->keys, key, sizeof key, &added);
    if (added) {
        const TallyRow fresh = {.owner = owner, .item = item};
        g_array_append_val(tally->rows, fresh);
        g_array_set_size(tally->counted_in, index + 1);
    }
    TallyRow *row = &g_array_index(tally->rows, TallyRow, index);
    const Stack **counted_in = &g_array_index(tally->counted_in, const Stack *, index);
    if (is_leaf)
        row->self += stack->weight;
    if (*counted_in != stack)
        row->inclusive += stack->weight;
    *counted_in = stack;
}

/* Puts each owner's rows together. */
static Tally *finish(Tally *tally, const CostVector *costs)
{
    g_clear_pointer(&tally->keys, interner_free);
    g_clear_pointer(&tally->counted_in, g_array_unref);
    g_autoptr(GArray) rows = tally->rows;
    const uint32_t owners = MAX(costs->symbol_count, 1U);
    tally->first_row = g_new0(uint32_t, owners + 1);
    for (guint i = 0; i < rows->len; i++)
        tally->first_row[g_array_index(rows, TallyRow, i).owner]++;
    for (uint32_t owner = 0; owner < owners; owner++)
        tally->first_row[owner + 1] += tally->first_row[owner];
    tally->rows = g_array_sized_new(FALSE, FALSE, sizeof(TallyRow), rows->len + 1);
    g_array_set_size(tally->rows, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const TallyRow *row = &g_array_index(rows, TallyRow, i);
        g_array_index(tally->rows, TallyRow, --tally->first_row[row->owner]) = *row;
    }
    return tally;
}

static Tally *tally_calls(const CostVector *costs, bool caller_owns)
{
    Tally *tally = tally_new();
    const Profile *table = costs->table;
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        SymbolId callee = profile_stack_symbol(table, stack, 0);
        for (uint32_t level = 1; level < stack->depth; level++) {
            const SymbolId caller = profile_stack_symbol(table, stack, level);
            count(tally, caller_owns ? caller : callee, caller_owns ? callee : caller, stack,
                  level == 1);
            callee = caller;
        }
    }
    return finish(tally, costs);
}

Tally *tally_callers(const CostVector *costs)
{
    return tally_calls(costs, false);
}

Tally *tally_callees(const CostVector *costs)
{
    return tally_calls(costs, true);
}

static uint32_t add_label(Tally *tally, const char *label)
{
    return interner_add(tally->labels, label, strlen(label), NULL);
}

Tally *tally_lines(const CostVector *costs, SymbolId symbol)
{
    Tally *tally = tally_new();
    const Profile *table = costs->table;
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        for (uint32_t level = 0; level < stack->depth; level++) {
            const Frame *frame = profile_frame(table, stack->frames[level]);
            if (frame->symbol != symbol || frame->line == 0)
                continue;
            g_autofree char *place = g_strdup_printf("%s:%u", frame->file, frame->line);
            count(tally, symbol, add_label(tally, place), stack, level == 0);
        }
    }
    return finish(tally, costs);
}

static void count_objects(Tally *tally, const Profile *table, const Stack *stack)
{
    const char *previous = NULL;
    for (uint32_t level = 0; level < stack->depth; level++) {
        const SymbolId symbol = profile_stack_symbol(table, stack, level);
        const char *object = profile_symbol(table, symbol)->object;
        if (object != previous)
            count(tally, 0, add_label(tally, object), stack, level == 0);
        previous = object;
    }
}

Tally *tally_groups(const CostVector *costs, Grouping grouping)
{
    Tally *tally = tally_new();
    for (StackId id = 0; id < costs->table->stacks->len; id++) {
        const Stack *stack = profile_stack(costs->table, id);
        const Origin *origin = stack->origin;
        const SymbolId leaf = profile_stack_symbol(costs->table, stack, 0);
        if (g_str_equal(profile_symbol(costs->table, leaf)->name, SYMBOL_REMAINDER))
            count(tally, 0, add_label(tally, SYMBOL_REMAINDER), stack, true);
        else if (grouping == GROUP_OBJECT)
            count_objects(tally, costs->table, stack);
        else
            count(tally, 0,
                  add_label(tally, grouping == GROUP_COMMAND ? origin->process : origin->thread),
                  stack, true);
    }
    return finish(tally, costs);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const TallyRow *a = left;
    const TallyRow *b = right;
    const bool by_inclusive = *(const bool *)context;
    if (a->self != b->self && (!by_inclusive || a->inclusive == b->inclusive))
        return a->self > b->self ? -1 : 1;
    if (a->inclusive != b->inclusive)
        return a->inclusive > b->inclusive ? -1 : 1;
    return a->item < b->item ? -1 : 1;
}

const TallyRow *tally_rows(Tally *tally, uint32_t owner, bool by_inclusive, uint32_t *count)
{
    TallyRow *rows = &g_array_index(tally->rows, TallyRow, tally->first_row[owner]);
    *count = tally->first_row[owner + 1] - tally->first_row[owner];
    qsort_r(rows, *count, sizeof *rows, compare_rows, &by_inclusive);
    return rows;
}

const char *tally_label(const Tally *tally, uint32_t item)
{
    return interner_get(tally->labels, item, NULL);
}

FrameId *tally_hottest_frames(const CostVector *costs)
{
    const Profile *table = costs->table;
    g_autofree double *self = g_new0(double, profile_frame_count(table) + 1);
    g_autofree double *inclusive = g_new0(double, profile_frame_count(table) + 1);
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        self[stack->frames[0]] += stack->weight;
        for (uint32_t level = 0; level < stack->depth; level++)
            inclusive[stack->frames[level]] += stack->weight;
    }
    FrameId *hottest = no_ids_new(costs->symbol_count);
    for (FrameId id = 0; id < profile_frame_count(table); id++) {
        const Frame *frame = profile_frame(table, id);
        FrameId *best = &hottest[frame->symbol];
        if (frame->line > 0 && (*best == NO_ID || self[id] > self[*best] ||
                                (self[id] == self[*best] && inclusive[id] > inclusive[*best])))
            *best = id;
    }
    return hottest;
}
