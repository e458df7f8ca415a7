#include "analyzers/profile/prune.h"
#include "tests/support/stacks.h"
#include "tests/support/unit.h"

static void assert_costs_kept(const CostVector *pruned, const CostVector *costs)
{
    assert_near(pruned->total, costs->total, 1e-6);
    assert_int_equal(pruned->runs, costs->runs);
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const char *name = profile_symbol(costs->table, id)->name;
        const SymbolCost *cost = &costs->symbols[id];
        if (cost_named(pruned, name))
            assert_costs(pruned, name, cost->self, cost->inclusive);
        else
            assert_true(cost->inclusive <= pruned->pruned_below);
    }
}

static void assert_stacks_carry_the_self_costs(const CostVector *costs)
{
    g_autofree double *self = g_new0(double, costs->symbol_count);
    for (StackId id = 0; id < costs->table->stacks->len; id++) {
        const Stack *stack = profile_stack(costs->table, id);
        self[profile_stack_symbol(costs->table, stack, 0)] += stack->weight;
    }
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        assert_near(self[id], costs->symbols[id].self, 1e-6);
}

static void test_the_total_and_kept_symbols_are_unchanged(void **state)
{
    for (uint32_t seed = 1; seed <= 10; seed++) {
        g_autoptr(Profile) profile = random_profile(seed, 0);
        g_autoptr(CostVector) costs = usual_costs(profile);
        const PruneLimits limits = {.batches = seed, .symbols = 3 * seed, .nodes = 20 * seed};
        g_autoptr(CostVector) pruned = costs_prune(costs, costs, limits);
        assert_int_equal(pruned->symbol_count, limits.symbols + 1);
        assert_true(pruned->batch_count <= limits.batches);
        assert_true(pruned->table->stacks->len < costs->table->stacks->len);
        assert_non_null(cost_named(pruned, SYMBOL_REMAINDER));
        assert_costs_kept(pruned, costs);
        assert_stacks_carry_the_self_costs(pruned);
    }
}

static void test_a_vector_within_the_limits_loses_nothing(void **state)
{
    g_autoptr(Profile) profile = random_profile(1, 0);
    g_autoptr(CostVector) costs = usual_costs(profile);
    g_autoptr(CostVector) pruned = costs_prune(costs, costs, (PruneLimits){100, 100, 100000});
    assert_int_equal(pruned->symbol_count, costs->symbol_count);
    assert_int_equal(pruned->table->stacks->len, costs->table->stacks->len);
    assert_near(pruned->pruned_below, 0, 0);
    assert_costs_kept(pruned, costs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_total_and_kept_symbols_are_unchanged),
        cmocka_unit_test(test_a_vector_within_the_limits_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
