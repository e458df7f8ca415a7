#include "tests/support/unit.h"

#include "harness/runner/samplers/weights.h"

static void assert_split(ClockTotals totals, double sampled, double kernel, double unsampled)
{
    const WeightSplit split = weights_split(&totals);
    assert_near(split.sampled, sampled, 1e-9);
    assert_near(split.kernel, kernel, 1e-9);
    assert_near(split.unsampled, unsampled, 1e-9);
}

static void test_with_the_kernel_in_sight_rounding_makes_no_line(void **state)
{
    assert_split((ClockTotals){100, 98, 90, 3, true}, 95, 0, 5);
    assert_split((ClockTotals){100, 98, 99, 3, true}, 95, 0, 5);
}

static void test_missing_samples_are_a_hidden_kernel(void **state)
{
    assert_split((ClockTotals){100, 98, 60, 3, false}, 60, 37, 3);
}

static void test_stolen_time_is_not_counted(void **state)
{
    assert_split((ClockTotals){100, 115, 112, 0, true}, 100, 0, 0);
    assert_split((ClockTotals){100, 115, 112, 0, false}, 100, 0, 0);
}

static void test_only_the_running_stacks_of_the_latest_run_are_scaled(void **state)
{
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    const FrameId frame = profile_add_named_frame(profile, "work", NULL);
    const StackId running = profile_add_stack(profile, (Origin){0}, &frame, 1);
    const StackId waiting = profile_add_stack(profile, (Origin){.state = STATE_WAITING}, &frame, 1);
    for (int run = 0; run < 2; run++) {
        profile_add_run(profile);
        profile_add_weight(profile, running, 10, 1);
        profile_add_weight(profile, waiting, 10, 1);
    }
    g_autoptr(Ledger) ledger = ledger_new();
    weights_settle(profile, (WeightSplit){.sampled = 8}, ledger, "test");
    assert_near(profile_stack(profile, running)->weight, 18, 1e-9);
    assert_near(profile_stack(profile, waiting)->weight, 20, 0);
    assert_int_equal(profile->stacks->len, 2);

    profile_add_run(profile);
    weights_settle(profile, (WeightSplit){.sampled = 8, .unsampled = 1}, ledger, "test");
    const Stack *line = profile_stack(profile, 2);
    assert_string_equal(profile_symbol(profile, profile_stack_symbol(profile, line, 0))->name,
                        SYMBOL_UNSAMPLED);
    assert_near(line->weight, 9, 0);
}

static void test_hidden_time_goes_to_the_threads_that_lack_samples(void **state)
{
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    const FrameId frame = profile_add_named_frame(profile, "work", NULL);
    const Origin client = {.process = "client", .thread = "client"};
    profile_add_weight(profile, profile_add_stack(profile, client, &frame, 1), 10, 1);
    g_autoptr(Ledger) ledger = ledger_new();
    ledger_add(ledger, "client", "client", 10);
    ledger_add(ledger, "server", "reader", 30);
    weights_settle(profile, (WeightSplit){.sampled = 10, .kernel = 31}, ledger, "client");
    assert_int_equal(profile->stacks->len, 2);
    assert_string_equal(profile_stack(profile, 1)->origin->thread, "reader");
    assert_near(profile_stack(profile, 1)->weight, 31, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_with_the_kernel_in_sight_rounding_makes_no_line),
        cmocka_unit_test(test_missing_samples_are_a_hidden_kernel),
        cmocka_unit_test(test_hidden_time_goes_to_the_threads_that_lack_samples),
        cmocka_unit_test(test_stolen_time_is_not_counted),
        cmocka_unit_test(test_only_the_running_stacks_of_the_latest_run_are_scaled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
