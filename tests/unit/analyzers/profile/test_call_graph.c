#include "tests/support/unit.h"

#include "analyzers/profile/call_graph.h"
#include "tests/support/profile_text.h"

static FrameId frame_of(Profile *profile, int function)
{
    g_autofree char *name = g_strdup_printf("f%d", function);
    return profile_add_named_frame(profile, name, NULL);
}

static void add_call(CallGraph *graph, Profile *profile, int caller, int callee, double cost)
{
    const FrameId from = frame_of(profile, caller);
    call_graph_add_call(graph, from, profile_frame(profile, frame_of(profile, callee))->symbol,
                        cost);
}

static void test_cost_follows_the_calls(void **state)
{
    g_autoptr(Profile) profile = profile_new("Ir", UNIT_COUNT);
    g_autoptr(CallGraph) graph = call_graph_new(profile);
    add_call(graph, profile, 0, 2, 300);
    add_call(graph, profile, 1, 2, 100);
    add_call(graph, profile, 2, 2, 9000);
    add_call(graph, profile, 2, 3, 360);
    call_graph_add_self(graph, frame_of(profile, 2), 40);
    call_graph_add_self(graph, frame_of(profile, 3), 360);
    call_graph_finish(graph, (Origin){0});
    assert_stacks(profile, "f0;f2 30\nf0;f2;f3 270\nf1;f2 10\nf1;f2;f3 90\n");
    const SymbolId middle = profile_frame(profile, frame_of(profile, 2))->symbol;
    assert_near(g_array_index(profile->stated, double, middle), 400, 0);
}

static void test_a_cycle_leads_back_to_its_entry(void **state)
{
    g_autoptr(Profile) profile = profile_new("Ir", UNIT_COUNT);
    g_autoptr(CallGraph) graph = call_graph_new(profile);
    add_call(graph, profile, 2, 1, 300);
    add_call(graph, profile, 1, 2, 350);
    add_call(graph, profile, 0, 1, 100);
    call_graph_add_self(graph, frame_of(profile, 1), 80);
    call_graph_add_self(graph, frame_of(profile, 2), 20);
    call_graph_finish(graph, (Origin){0});
    assert_stacks(profile, "f0;f1 20\nf0;f1;f2 20\nf0;f1;f2;f1 60\n");
    for (SymbolId id = 0; id < profile->stated->len; id++)
        assert_true(g_array_index(profile->stated, double, id) <= 100);
}

static void test_dense_graphs_give_few_stacks_and_exact_self_costs(void **state)
{
    enum {
        FUNCTIONS = 400,
        CALLS = 4000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autoptr(Profile) profile = profile_new("Ir", UNIT_COUNT);
    g_autoptr(CallGraph) graph = call_graph_new(profile);
    double self[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++) {
        self[i] = g_rand_int_range(random, 0, 1000000000);
        call_graph_add_self(graph, frame_of(profile, i), self[i]);
    }
    for (int i = 0; i < CALLS; i++)
        add_call(graph, profile, g_rand_int_range(random, 0, FUNCTIONS),
                 g_rand_int_range(random, 0, FUNCTIONS), g_rand_int_range(random, 1, 1000000));
    call_graph_finish(graph, (Origin){0});
    assert_true(profile->stacks->len <= FUNCTIONS + CALLS + CALL_GRAPH_STACKS);
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        assert_true(stack->weight > 0 && stack->depth <= CALL_GRAPH_DEPTH);
        self[profile_stack_symbol(profile, stack, 0)] -= stack->weight;
    }
    for (int i = 0; i < FUNCTIONS; i++)
        assert_near(self[i], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cost_follows_the_calls),
        cmocka_unit_test(test_a_cycle_leads_back_to_its_entry),
        cmocka_unit_test(test_dense_graphs_give_few_stacks_and_exact_self_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
