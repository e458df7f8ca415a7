#include "tests/support/unit.h"

#include "harness/compare/exponent.h"
#include "harness/compare/scaling.h"
#include "harness/suite/measurement_json.h"
#include "harness/text/texts.h"
#include "tests/support/simulation.h"

/* A stack's milliseconds at N = 2000, 4000, 8000 and 16000. */
typedef struct {
    const char *stack;
    double cost[4];
} Part;

// clang-format off
#define LINEAR(ms) {(ms) / 8.0, (ms) / 4.0, (ms) / 2.0, (ms)}
#define SQUARE(ms) {(ms) / 64.0, (ms) / 16.0, (ms) / 4.0, (ms)}
#define PROGRAM(...) ((const Part[]){{"main;sum", LINEAR(50)}, {"main;read", LINEAR(25)}, \
    {"main;write", LINEAR(15)}, {"main;start", {3, 3, 3, 3}}, __VA_ARGS__, {0}})
// clang-format on

static Measurement *measure(Simulation simulation, const Part *program)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    Measurement *measurement = NULL;
    for (int size = 0; size < 4; size++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (const Part *part = program; part->stack; part++)
            g_string_append_printf(text, "%s%s %f", text->len ? ", " : "", part->stack,
                                   part->cost[size]);
        if (size == 3) {
            measurement = simulate(&simulation, text->str);
            break;
        }
        g_ptr_array_add(profiles, simulate_profile(&simulation, text->str));
    }
    g_autoptr(Workload) workload = workload_new("scaled", WORDS("scaled"));
    measurement_add_sizes(measurement, profiles, workload);
    for (guint size = 0; size < 4; size++) {
        CostVector *costs = size < 3 ? measurement->smaller->pdata[size] : measurement->running;
        for (uint32_t b = 0; b < costs->batch_count; b++)
            costs->batches[b].mean.size = 2000 << size;
    }
    return measurement;
}

static Comparison *judge(const Part *base, const Part *changed, const char *base_machine,
                         const SymbolRule *rule)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Simulation simulation = {.random = random, .runs = 100, .noise = 0.03};
    g_autoptr(Measurement) after = measure(simulation, changed);
    simulation.machine = base_machine;
    simulation.slowness = base_machine ? 3 : 1;
    g_autoptr(Measurement) before = base ? as_stored(measure(simulation, base)) : NULL;
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(SymbolRule));
    g_array_append_vals(rules, rule, rule ? 1 : 0);
    Question question = {.base = before, .new_side = after, .policy = POLICY_UNSET, .alpha = 0.001};
    question.policy.rules = rules;
    return compare(&question, NULL);
}

static const Finding *only_regression(const Comparison *comparison, const char *name, Metric metric)
{
    g_autofree char *names = names_of(comparison, FINDING_REGRESSION);
    assert_string_equal(names, name);
    const Finding *finding = comparison->findings->pdata[0];
    assert_int_equal(finding->metric, metric);
    return finding;
}

static void assert_no_blow_up(const Part *base, const Part *changed)
{
    g_autoptr(Comparison) comparison = judge(base, changed, NULL, NULL);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->metric == METRIC_GROWTH && finding->kind == FINDING_REGRESSION)
            fail_msg("%s blew up", finding->place.name);
    }
}

static void a_fit_allows_for_a_constant(void **state)
{
    const Curve curve = {4, {1, 2, 4, 8}, {31, 34, 46, 94}, {0.3, 0.3, 0.5, 1}, 50};
    const Fit fit = fit_curve(&curve);
    assert_near(fit.exponent, 2, 0.03);
    assert_near(fit.constant, 30, 0.2);
    assert_true(fit.low < 2 && fit.high > 2 && fit.high - fit.low < 0.5);
}

static void an_exponent_rises_where_no_size_got_slower(void **state)
{
    for (int foreign = 0; foreign <= 1; foreign++) {
        g_autoptr(Comparison) comparison =
            judge(PROGRAM({"main;find;next", LINEAR(6)}), PROGRAM({"main;find;next", SQUARE(5)}),
                  foreign ? "another" : NULL, NULL);
        const Finding *finding = only_regression(comparison, "next", METRIC_GROWTH);
        assert_near(finding->cost.base, 1, 0.15);
        assert_near(finding->cost.new_value, 2, 0.15);
        assert_string_equal(g_array_index(finding->via, Place, 0).name, "find");
        assert_near(log(finding->growth.half_of_run_at), log(16000 * 90 / 5.0), 0.5);
    }
}

static void a_rise_that_bisect_adds_replaces_the_slowdown(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    const Simulation simulation = {.random = random, .runs = 100, .noise = 0.03};
    g_autoptr(Measurement) before = measure(simulation, PROGRAM({"main;next", LINEAR(10)}));
    g_autoptr(Measurement) after = measure(simulation, PROGRAM({"main;next", {2.5, 6, 15, 37}}));
    const Question question = {
        .base = before, .new_side = after, .policy = POLICY_UNSET, .alpha = 0.001};
    g_autoptr(Comparison) comparison = compare(&question, NULL);
    const PairId pair = only_regression(comparison, "next", METRIC_CPU)->pair;
    const Terms terms = {.method = METHOD_STORED,
                         .policy = policy_settled(&question.policy, false),
                         .machine_factor = 1};
    g_autoptr(Pairing) pairing = pairing_new(before->running, after->running);
    g_autoptr(Evidence) evidence = evidence_new(pairing, &terms, SIDE_BASE);
    scaling_add_rise(comparison, &question, evidence, (Lineage){{pair, false}, pair});
    only_regression(comparison, "next", METRIC_GROWTH);
}

static void a_proven_blow_up_is_not_also_a_suspect(void **state)
{
    g_autoptr(Comparison) comparison = judge(PROGRAM({"main;next", LINEAR(15)}),
                                             PROGRAM({"main;next", SQUARE(70)}), "another", NULL);
    only_regression(comparison, "next", METRIC_GROWTH);
    for (guint i = 0; i < comparison->notes->len; i++)
        assert_null(strstr(comparison->notes->pdata[i], "not proven"));
}

static void a_path_skips_to_the_program_s_own_code(void **state)
{
#define DEEP "main;own;std::a;std::b;std::c;std::d;std::e;std::f;std::g;std::h;copy"
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({DEEP, LINEAR(2)}, {"main;own", LINEAR(30)}),
              PROGRAM({DEEP, LINEAR(20)}, {"main;own", LINEAR(30)}), NULL, NULL);
    const GArray *via = only_regression(comparison, "copy", METRIC_CPU)->via;
    assert_string_equal(g_array_index(via, Place, 3).name, "own");
}

static void a_blow_up_is_one_finding(void **state)
{
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;find;next", LINEAR(4)}, {"main;find", LINEAR(2)}),
              PROGRAM({"main;find;next", SQUARE(200)}, {"main;find", SQUARE(30)},
                      {"main;find;compare", SQUARE(20)}),
              NULL, NULL);
    only_regression(comparison, "next", METRIC_GROWTH);
}

static void a_shared_leaf_does_not_hide_its_caller(void **state)
{
    for (int foreign = 0; foreign <= 1; foreign++) {
        g_autoptr(Comparison) comparison =
            judge(PROGRAM({"main;a;copy", LINEAR(60)}, {"main;b;copy", LINEAR(9)}),
                  PROGRAM({"main;a;copy", LINEAR(60)}, {"main;b;copy", SQUARE(9)}),
                  foreign ? "another" : NULL, NULL);
        assert_true(only_regression(comparison, "b", METRIC_GROWTH)->inclusive);
    }
}

static void new_and_renamed_functions_can_blow_up(void **state)
{
    const Part *const bases[] = {PROGRAM({"main;find", LINEAR(9)}),
                                 PROGRAM({"main;find", LINEAR(9)}, {"main;find;old", LINEAR(9)})};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        g_autoptr(Comparison) comparison = judge(
            bases[i], PROGRAM({"main;find", LINEAR(9)}, {"main;find;scan", SQUARE(8)}), NULL, NULL);
        only_regression(comparison, "scan", METRIC_GROWTH);
    }
}

static void constant_or_logarithmic_cost_can_blow_up(void **state)
{
    g_autoptr(Comparison) comparison = judge(PROGRAM({"main;look", {4.4, 4.8, 5.2, 5.6}}),
                                             PROGRAM({"main;look", LINEAR(20)}), NULL, NULL);
    assert_near(only_regression(comparison, "look", METRIC_GROWTH)->cost.new_value, 1, 0.15);
}

static void a_start_up_cost_hides_no_blow_up(void **state)
{
    const Part *const base = PROGRAM({"main;f", {10, 12, 16, 24}});
    for (int foreign = 0; foreign <= 1; foreign++) {
        g_autoptr(Comparison) comparison =
            judge(base, PROGRAM({"main;f", {8.25, 9, 12, 24}}), foreign ? "another" : NULL, NULL);
        assert_near(only_regression(comparison, "f", METRIC_GROWTH)->cost.new_value, 2, 0.3);
    }
    assert_no_blow_up(base, PROGRAM({"main;f", {10, 12, 16, 60}}));
}

static void the_standard_library_s_caller_is_named(void **state)
{
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;unique;std::hash", LINEAR(9)}),
              PROGRAM({"main;unique;std::find;std::__find_if", SQUARE(9)}), NULL, NULL);
    assert_true(only_regression(comparison, "unique", METRIC_GROWTH)->inclusive);
}

static void a_cheaper_but_steeper_replacement_is_a_blow_up(void **state)
{
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;unique;set;hash", LINEAR(2)}, {"main;unique;set;probe", LINEAR(2)},
                      {"main;unique;set", LINEAR(2)}, {"main;unique", LINEAR(10)}),
              PROGRAM({"main;unique", LINEAR(2)}, {"main;unique;find;next", SQUARE(4)},
                      {"main;unique;find;equal", SQUARE(4)}),
              NULL, NULL);
    assert_int_equal(comparison->verdict, VERDICT_REGRESSION);
}

static void moved_cost_is_no_new_exponent(void **state)
{
    assert_no_blow_up(PROGRAM({"main;host", LINEAR(20)}, {"main;host", SQUARE(10)}),
                      PROGRAM({"main;host;part;b", SQUARE(10)}));
    assert_no_blow_up(PROGRAM({"main;host;a", LINEAR(20)}, {"main;host;old;b", SQUARE(10)}),
                      PROGRAM({"main;host;renamed;b", SQUARE(10)}));
    assert_no_blow_up(PROGRAM({"main;old", SQUARE(10)}), PROGRAM({"main;renamed", SQUARE(10)}));
    assert_no_blow_up(PROGRAM({"main;host", LINEAR(30)}, {"main;host", SQUARE(10)}),
                      PROGRAM({"main;host;a", LINEAR(30)}, {"main;host;b", SQUARE(10)}));
    assert_no_blow_up(PROGRAM({"main;host", LINEAR(2)}, {"main;host;b", SQUARE(20)}),
                      PROGRAM({"main;host", LINEAR(2)}, {"main;host", SQUARE(20)}));
}

static void caches_logarithms_and_gains_are_no_blow_ups(void **state)
{
    const Part *const linear = PROGRAM({"main;f", LINEAR(16)});
    assert_no_blow_up(linear, PROGRAM({"main;f", {2, 4, 8, 80}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", {0.5, 1, 2, 14}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", {2, 4, 32, 70}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", {2, 4, 16, 48}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", {2, 16, 34, 70}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", {11, 24, 52, 112}}));
    assert_no_blow_up(linear, PROGRAM({"main;f", LINEAR(16)}, {"main;g", LINEAR(16)}));
    assert_no_blow_up(PROGRAM({"main;f", {42, 44, 48, 56}}), linear);
    assert_no_blow_up(PROGRAM({"main;f", LINEAR(20)}, {"main;f", SQUARE(10)}),
                      PROGRAM({"main;f", SQUARE(10)}));
    assert_no_blow_up(PROGRAM({"main;f;a", LINEAR(40)}, {"main;f;b", SQUARE(10)}),
                      PROGRAM({"main;f;b", SQUARE(10)}));
}

static void the_largest_size_is_compared_as_ever(void **state)
{
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;f", LINEAR(10)}), PROGRAM({"main;f", LINEAR(25)}), NULL, NULL);
    only_regression(comparison, "f", METRIC_CPU);
}

static void a_falling_exponent_is_an_improvement(void **state)
{
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;f", SQUARE(10)}), PROGRAM({"main;f", LINEAR(10)}), NULL, NULL);
    assert_int_equal(comparison->verdict, VERDICT_PASS);
    g_autofree char *names = names_of(comparison, FINDING_IMPROVEMENT);
    assert_string_equal(names, "f");
}

static void a_limit_needs_no_baseline(void **state)
{
    SymbolRule rule = {(char *)"*", NAN, NAN, false, 1};
    g_autoptr(Comparison) over = judge(NULL, PROGRAM({"main;g;f", SQUARE(8)}), NULL, &rule);
    assert_near(only_regression(over, "f", METRIC_GROWTH)->growth.limit, 1, 0);
    g_autoptr(Comparison) sort = judge(NULL, PROGRAM({"main;f", {11, 24, 52, 112}}), NULL, &rule);
    assert_int_equal(sort->verdict, VERDICT_PASS);
    rule.pattern = (char *)"misspelt";
    g_autoptr(Comparison) idle = judge(NULL, PROGRAM({"main;f", SQUARE(8)}), NULL, &rule);
    assert_int_equal(idle->verdict, VERDICT_INCONCLUSIVE);
}

static void an_ignored_function_fails_no_caller(void **state)
{
    const SymbolRule rule = {(char *)"f", NAN, NAN, true, NAN};
    g_autoptr(Comparison) comparison =
        judge(PROGRAM({"main;g;f", LINEAR(9)}), PROGRAM({"main;g;f", SQUARE(9)}), NULL, &rule);
    assert_int_equal(comparison->verdict, VERDICT_PASS);
}

static void stored_sizes_are_checked(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Measurement) measured =
        measure((Simulation){.random = random, .runs = 5}, PROGRAM({"main;f", LINEAR(9)}));
    g_autoptr(json_t) json = measurement_to_json(measured, NULL, BASELINE_LIMITS);
    json_t *smaller = json_object_get(json, "smaller");
    json_object_set(smaller, "2000", json_object_get(smaller, "4000"));
    g_autoptr(GError) error = NULL;
    assert_null(measurement_from_json(json, &error));
    assert_non_null(strstr(error->message, "sizes must differ"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fit_allows_for_a_constant),
        cmocka_unit_test(an_exponent_rises_where_no_size_got_slower),
        cmocka_unit_test(a_rise_that_bisect_adds_replaces_the_slowdown),
        cmocka_unit_test(a_proven_blow_up_is_not_also_a_suspect),
        cmocka_unit_test(a_path_skips_to_the_program_s_own_code),
        cmocka_unit_test(a_blow_up_is_one_finding),
        cmocka_unit_test(a_shared_leaf_does_not_hide_its_caller),
        cmocka_unit_test(new_and_renamed_functions_can_blow_up),
        cmocka_unit_test(constant_or_logarithmic_cost_can_blow_up),
        cmocka_unit_test(a_start_up_cost_hides_no_blow_up),
        cmocka_unit_test(the_standard_library_s_caller_is_named),
        cmocka_unit_test(a_cheaper_but_steeper_replacement_is_a_blow_up),
        cmocka_unit_test(moved_cost_is_no_new_exponent),
        cmocka_unit_test(caches_logarithms_and_gains_are_no_blow_ups),
        cmocka_unit_test(the_largest_size_is_compared_as_ever),
        cmocka_unit_test(a_falling_exponent_is_an_improvement),
        cmocka_unit_test(a_limit_needs_no_baseline),
        cmocka_unit_test(an_ignored_function_fails_no_caller),
        cmocka_unit_test(stored_sizes_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
