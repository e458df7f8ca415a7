/* Telling a changed machine from a changed program, against a stored baseline. */
#include "tests/support/unit.h"

#include "tests/support/simulation.h"

#define STEADY "main;a 40, main;b 25, main;c 15, main;d 10, main;e 6, main;small "
#define PROGRAM STEADY "4"
#define ALL_SLOWER "main;a 52, main;b 32.5, main;c 19.5, main;d 13, main;e 7.8, main;small 5.2"
#define CACHED(a, b, c, d)                                                                         \
    ", main;cached_a " #a ", main;cached_b " #b ", main;cached_c " #c ", main;cached_d " #d

static const Simulation CALM = {.runs = 60, .noise = 0.02};
static const Simulation DISTURBED = {
    .runs = 60, .noise = 0.02, .crowding = 0.15, .disturbed = 0.6, .disturbance = 1.6};
static const Simulation SWINGING = {.runs = 60, .noise = 0.02, .swing = 0.2};
static const Simulation CROWDED = {.runs = 60, .noise = 0.02, .swing = 0.2, .crowding = 0.3};

static Comparison *compare_days(Simulation before, const char *program, Simulation after,
                                const char *changed, double unspent)
{
    g_autoptr(GRand) random = before.random = after.random = g_rand_new_with_seed(7);
    g_autoptr(Measurement) base = as_stored(simulate(&before, program));
    g_autoptr(Measurement) new_side = simulate(&after, changed);
    const Question question = {base, new_side, POLICY_UNSET, 1e-3, .unspent = unspent};
    return compare(&question, NULL);
}

/* `wanted`: as names_of has them. */
static void expect(Simulation before, const char *program, Simulation after, const char *changed,
                   const char *wanted)
{
    g_autoptr(Comparison) comparison = compare_days(before, program, after, changed, 0);
    g_autofree char *names = names_of(comparison, FINDING_REGRESSION);
    assert_string_equal(names, wanted);
    assert_int_equal(comparison->verdict, *wanted ? VERDICT_REGRESSION : VERDICT_PASS);
}

static void test_a_slower_machine_is_not_a_slower_program(void **state)
{
    Simulation slower = CALM;
    slower.slowness = 1.35;
    expect(CALM, PROGRAM, slower, PROGRAM, "");
    expect(CALM, PROGRAM, slower, STEADY "9", "small");
}

static void test_disturbed_runs_are_no_regression(void **state)
{
    g_autoptr(Comparison) comparison = compare_days(CALM, PROGRAM, DISTURBED, PROGRAM, 0);
    assert_int_equal(comparison->verdict, VERDICT_PASS);
    assert_near(comparison->total.change, 0, 0.03);
}

static void test_a_disturbed_baseline_hides_nothing(void **state)
{
    expect(DISTURBED, PROGRAM, CALM, STEADY "9", "small");
    expect(DISTURBED, PROGRAM, CALM, ALL_SLOWER, "*");
}

static void test_a_program_that_is_slow_now_and_then_fails(void **state)
{
    Simulation moody = CALM;
    moody.disturbed = 0.6;
    moody.disturbance = 2.5;
    expect(CALM, PROGRAM, moody, PROGRAM, "*");
}

static void test_a_regression_in_most_runs_fails(void **state)
{
    Simulation moody = CALM;
    moody.disturbed = 0.7;
    moody.disturbance = 1.6;
    expect(CALM, PROGRAM, moody, PROGRAM, "*");
}

static void test_a_spike_in_the_baseline_excuses_nothing(void **state)
{
    Simulation spiked = CALM;
    spiked.runs = 20;
    spiked.disturbed = 0.04;
    spiked.disturbance = 3;
    expect(spiked, "main;a 100", CALM, "main;a 200", "a");
}

static void test_a_change_that_swings_is_no_excuse_for_itself(void **state)
{
    Simulation wild = CALM;
    wild.swing = 0.3;
    expect(CALM, PROGRAM ", main;cached 60", wild, PROGRAM ", main;cached 150", "cached");
}

static void test_volatile_code_is_excused_where_the_machine_is_more_crowded(void **state)
{
    const char *lone = PROGRAM ", main;cached 100";
    expect(SWINGING, lone, CROWDED, PROGRAM ", main;cached 250", "");
    expect(SWINGING, lone, SWINGING, PROGRAM ", main;cached 250", "cached");
    expect(SWINGING, lone, CROWDED, PROGRAM ", main;cached 900", "cached");
}

static void test_volatile_functions_vouch_for_each_other(void **state)
{
    const char *program = PROGRAM CACHED(40, 30, 20, 20);
    expect(SWINGING, program, CROWDED, PROGRAM CACHED(100, 70, 50, 45), "");
    expect(SWINGING, program, CROWDED, PROGRAM CACHED(100, 30, 20, 20), "cached_a");
}

static void test_steady_functions_expose_a_general_slowdown(void **state)
{
    expect(SWINGING, PROGRAM CACHED(40, 30, 20, 20), CROWDED, ALL_SLOWER CACHED(90, 70, 45, 45),
           "*");
}

static void test_short_processes_on_a_busy_machine_excuse_a_small_function(void **state)
{
    const Simulation computing = CALM;
    Simulation starting = CALM;
    starting.system = 0.6;
    Simulation busy = starting;
    busy.queued = 0.8;
    expect(starting, STEADY "2", busy, STEADY "4", "");
    expect(starting, STEADY "2", busy, STEADY "10", "small");
    expect(starting, STEADY "2", starting, STEADY "4", "small");
    expect(computing, STEADY "2", busy, STEADY "4", "small");
}

static void test_only_a_large_growth_fails_early(void **state)
{
    g_autoptr(Comparison) mild = compare_days(CALM, PROGRAM, CALM, ALL_SLOWER, 9);
    assert_false(comparison_has(mild, FINDING_REGRESSION));
    g_autoptr(Comparison) gross = compare_days(CALM, PROGRAM, CALM, STEADY "12", 9);
    assert_int_equal(gross->verdict, VERDICT_REGRESSION);
}

static void test_under_pressure_a_doubling_waits_for_calmer_runs(void **state)
{
    Simulation pressed = CALM;
    pressed.crowding = 0.7;
    g_autoptr(Comparison) calm = compare_days(CALM, PROGRAM, CALM, STEADY "8", 3);
    assert_int_equal(calm->verdict, VERDICT_REGRESSION);
    g_autoptr(Comparison) early = compare_days(CALM, PROGRAM, pressed, STEADY "8", 3);
    assert_false(comparison_has(early, FINDING_REGRESSION));
    expect(CALM, PROGRAM, pressed, STEADY "8", "small");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_slower_machine_is_not_a_slower_program),
        cmocka_unit_test(test_disturbed_runs_are_no_regression),
        cmocka_unit_test(test_a_disturbed_baseline_hides_nothing),
        cmocka_unit_test(test_a_program_that_is_slow_now_and_then_fails),
        cmocka_unit_test(test_a_regression_in_most_runs_fails),
        cmocka_unit_test(test_a_spike_in_the_baseline_excuses_nothing),
        cmocka_unit_test(test_a_change_that_swings_is_no_excuse_for_itself),
        cmocka_unit_test(test_volatile_code_is_excused_where_the_machine_is_more_crowded),
        cmocka_unit_test(test_volatile_functions_vouch_for_each_other),
        cmocka_unit_test(test_steady_functions_expose_a_general_slowdown),
        cmocka_unit_test(test_short_processes_on_a_busy_machine_excuse_a_small_function),
        cmocka_unit_test(test_only_a_large_growth_fails_early),
        cmocka_unit_test(test_under_pressure_a_doubling_waits_for_calmer_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
