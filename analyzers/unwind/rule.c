#include "analyzers/unwind/rule.h"

#include <dwarf.h>

/* Rules are interned as bytes. */
G_STATIC_ASSERT(sizeof(Recipe) == sizeof(void *) + 16);
G_STATIC_ASSERT(sizeof(Rule) == 8 + 2 * sizeof(Recipe));

static const void *keep(Interner *pool, const void *bytes, size_t size)
{
    return interner_get(pool, interner_add(pool, bytes, size, NULL), NULL);
}

static Recipe expression_recipe(Interner *pool, RecipeKind kind, const Dwarf_Op *operations,
                                size_t count)
{
    return (Recipe){.kind = (uint8_t)kind,
                    .operations = keep(pool, operations, count * sizeof *operations),
                    .operation_count = (uint32_t)count};
}

static Recipe register_recipe(uint64_t base, uint64_t offset)
{
    return (Recipe){.kind = RECIPE_REGISTER,
                    .base = (uint16_t)MIN(base, REGISTER_UNUSED),
                    .offset = (int64_t)offset};
}

static Recipe cfa_recipe(Interner *pool, Dwarf_Frame *row)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(row, &operations, &count) != 0 || count == 0)
        return (Recipe){.kind = RECIPE_UNDEFINED};
    if (count == 1 && operations[0].atom == DW_OP_bregx)
        return register_recipe(operations[0].number, operations[0].number2);
    return expression_recipe(pool, RECIPE_EXPRESSION, operations, count);
}

static Recipe column_recipe(Interner *pool, Dwarf_Frame *row, int column)
{
    Dwarf_Op room[3] = {0};
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_register(row, column, room, &operations, &count) != 0)
        return (Recipe){.kind = RECIPE_UNDEFINED};
    if (count == 0)
        return (Recipe){.kind = operations ? RECIPE_UNDEFINED : RECIPE_SAME};

    const bool from_cfa = operations[0].atom == DW_OP_call_frame_cfa;
    const Dwarf_Op *last = &operations[count - 1];
    if (count == 1 && last->atom == DW_OP_regx)
        return register_recipe(last->number, 0);
    if (from_cfa && count == 1)
        return (Recipe){.kind = RECIPE_AT_CFA};
    if (from_cfa && count == 2 && last->atom == DW_OP_plus_uconst)
        return (Recipe){.kind = RECIPE_AT_CFA, .offset = (int64_t)last->number};
    if (from_cfa && count == 2 && last->atom == DW_OP_stack_value)
        return (Recipe){.kind = RECIPE_SAME}; /* what every row says of the stack pointer */
    const bool is_value = last->atom == DW_OP_stack_value;
    return expression_recipe(pool, is_value ? RECIPE_EXPRESSION : RECIPE_AT_EXPRESSION, operations,
                             count);
}

const Rule *rule_from_row(Interner *pool, const Architecture *architecture, Dwarf_Frame *row,
                          bool go)
{
    union {
        Rule rule;
        uint8_t room[sizeof(Rule) + REGISTER_COUNT * sizeof(Recipe)];
    } draft = {.rule = {.kind = RULE_DESCRIBED, .go = go, .cfa = cfa_recipe(pool, row)}};
    Rule *rule = &draft.rule;
    const int return_column = dwarf_frame_info(row, NULL, NULL, &rule->interrupts);
    if (return_column < 0 || return_column > REGISTER_COUNT || rule->cfa.kind == RECIPE_UNDEFINED)
        return NULL;
    rule->return_number = (uint8_t)return_column;
    rule->return_address = column_recipe(pool, row, return_column);
    if (rule->return_address.kind == RECIPE_UNDEFINED)
        return rule_of_kind(pool, RULE_FIRST_FRAME, go);
    if (rule->return_address.kind == RECIPE_SAME)
        rule->return_address = register_recipe(rule->return_number, 0);

    const uint32_t wanted = architecture->preserved | 1U << architecture->stack_pointer;
    for (uint8_t number = 0; number < REGISTER_COUNT; number++) {
        if (!(wanted >> number & 1))
            continue;
        Recipe recipe = column_recipe(pool, row, number);
        recipe.number = number;
        /* libdw calls rbx undefined where a row does not mention it, though it is preserved. */
        if (recipe.kind != RECIPE_SAME && recipe.kind != RECIPE_UNDEFINED)
            rule->saved[rule->saved_count++] = recipe;
    }
    return keep(pool, rule, sizeof *rule + rule->saved_count * sizeof(Recipe));
}

const Rule *rule_of_kind(Interner *pool, RuleKind kind, bool go)
{
    const Rule rule = {.kind = (uint8_t)kind, .go = go};
    return keep(pool, &rule, sizeof rule);
}
