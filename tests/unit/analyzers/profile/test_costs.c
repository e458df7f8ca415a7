#include "analyzers/profile/costs.h"
#include "tests/support/stacks.h"
#include "tests/support/unit.h"

static void test_recursion_counts_once(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "main;f;g;f;f", 6);
    add_path(profile, "main;f;g", 4);
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_costs(costs, "f", 6, 10);
    assert_costs(costs, "g", 4, 10);
}

static void test_a_run_without_a_symbol_counts_as_zero(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "f", 6);
    profile_add_run(profile);
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_costs(costs, "f", 3, 3);
    assert_near(costs_spread(costs, cost_named(costs, "f")->self_by_batch), sqrt(18), 1e-9);
}

static void test_many_runs_share_batches(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    for (int run = 1; run <= 301; run++) {
        profile_add_run(profile)->wall_ns = 2 * run;
        add_path(profile, "f", run);
    }
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_int_equal(costs->batch_count, COSTS_MOST_BATCHES);
    assert_int_equal(costs->runs, 301);
    assert_near(costs->samples, 301, 0);
    assert_near(costs->batches[0].total, 2, 1e-9);
    assert_near(costs_mean_run(costs).wall_ns, 302, 1e-9);
    assert_costs(costs, "f", 151, 151);
}

static void test_costs_are_per_operation(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    for (int operations = 10; operations <= 1000; operations *= 10) {
        *profile_add_run(profile) = (Run){.operations = operations, .wall_ns = 7 * operations};
        add_path(profile, "f", 5 * operations);
    }
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_costs(costs, "f", 5, 5);
    assert_near(costs_mean_run(costs).wall_ns, 7, 1e-9);
    assert_near(profile_stack(costs->table, 0)->weight, 5, 1e-9);
}

static double total_in(const Profile *profile, CostView view)
{
    g_autoptr(CostVector) costs = costs_from_profile(profile, &view);
    return costs->total;
}

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void test_views_pick_stacks(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path_from(profile, (Origin){.process = "app", .thread = "io"}, "main;parse(int);f", 1);
    add_path_from(profile, (Origin){.process = "app", .thread = "ui"}, "main;draw", 2);
    add_path_from(profile, (Origin){.process = "sh"}, "main", 4);
    add_path_from(profile, (Origin){.state = STATE_WAITING}, "main;parse(int)", 8);
    assert_near(total_in(profile, (CostView){0}), 7, 0);
    assert_near(total_in(profile, (CostView){.state = STATE_WAITING}), 8, 0);
    assert_near(total_in(profile, (CostView){.focus = PATTERNS("parse")}), 1, 0);
    assert_near(total_in(profile, (CostView){.processes = PATTERNS("a*")}), 3, 0);
    assert_near(total_in(profile, (CostView){.threads = PATTERNS("ui", "none")}), 2, 0);
}

static void test_a_view_bears_only_its_part_of_the_lost_samples(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    profile_add_run(profile)->lost = 50;
    const FrameId small = profile_add_named_frame(profile, "small", NULL);
    const FrameId large = profile_add_named_frame(profile, "large", NULL);
    profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, &small, 1), 1, 100);
    profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, &large, 1), 9, 900);
    g_autoptr(CostVector) costs =
        costs_from_profile(profile, &(CostView){.focus = PATTERNS("small")});
    assert_near(costs_mean_run(costs).samples, 100, 1e-9);
    assert_near(costs_mean_run(costs).lost, 5, 1e-9);
}

static void test_addresses_go_by_their_object(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "0x00005581aa01|libz.so.1.2;0x1f'2|libz.so.1.2", 1);
    add_path(profile, "[unknown]|libz.so.1", 2);
    add_path(profile, "0xffffffff81000010|[kernel.kallsyms]", 4);
    add_path(profile, "0x7f00", 8);
    add_path(profile, "0xygen", 16);
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_costs(costs, "[libz.so]", 3, 3);
    assert_costs(costs, OBJECT_KERNEL, 4, 4);
    assert_costs(costs, SYMBOL_UNKNOWN, 8, 8);
    assert_costs(costs, "0xygen", 16, 16);
    g_autoptr(CostVector) exact = costs_from_profile(profile, &(CostView){.exact_names = true});
    assert_costs(exact, "0x7f00", 8, 8);
}

static void state_cost(Profile *profile, const char *name, double cost)
{
    profile_state_inclusive(profile, profile_add_symbol(profile, name, NULL, NULL), cost);
}

static void test_stated_costs_of_one_function_count_once(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "main", 100);
    add_path(profile, "main;f;f'2;leaf", 10);
    state_cost(profile, "f", 12);
    state_cost(profile, "f'2", 50);
    add_path(profile, "main;g.isra.0;leaf", 5);
    add_path(profile, "main;g.part.0;leaf", 5);
    add_path(profile, "main;g.isra.0;g.part.0;leaf", 5);
    add_path(profile, "main;g.cold", 1);
    state_cost(profile, "g.isra.0", 10);
    state_cost(profile, "g.part.0", 10);
    g_autoptr(CostVector) costs = usual_costs(profile);
    assert_costs(costs, "f", 0, 12);
    assert_costs(costs, "g", 1, 16);
}

static void test_self_costs_add_up_in_any_order(void **state)
{
    for (uint32_t seed = 1; seed <= 10; seed++) {
        g_autoptr(Profile) profile = random_profile(seed, 0);
        g_autoptr(Profile) shuffled = random_profile(seed, seed);
        g_autoptr(CostVector) costs = usual_costs(profile);
        g_autoptr(CostVector) other = usual_costs(shuffled);
        double total = 0;
        for (StackId id = 0; id < profile->stacks->len; id++)
            total += profile_stack(profile, id)->weight / profile->runs->len;
        assert_near(costs->total, total, 1e-6);
        assert_near(cost_named(costs, "main")->inclusive, total, 1e-6);
        assert_int_equal(other->symbol_count, costs->symbol_count);
        for (SymbolId id = 0; id < costs->symbol_count; id++) {
            const SymbolCost *cost = &costs->symbols[id];
            assert_costs(other, profile_symbol(costs->table, id)->name, cost->self,
                         cost->inclusive);
            assert_true(cost->self <= cost->inclusive);
            total -= cost->self;
        }
        assert_near(total, 0, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recursion_counts_once),
        cmocka_unit_test(test_a_run_without_a_symbol_counts_as_zero),
        cmocka_unit_test(test_many_runs_share_batches),
        cmocka_unit_test(test_costs_are_per_operation),
        cmocka_unit_test(test_views_pick_stacks),
        cmocka_unit_test(test_a_view_bears_only_its_part_of_the_lost_samples),
        cmocka_unit_test(test_addresses_go_by_their_object),
        cmocka_unit_test(test_stated_costs_of_one_function_count_once),
        cmocka_unit_test(test_self_costs_add_up_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
