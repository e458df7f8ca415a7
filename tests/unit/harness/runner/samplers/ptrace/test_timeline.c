#include "tests/support/unit.h"

#include "harness/runner/clock.h"
#include "harness/runner/samplers/ptrace/timeline.h"

#define PERIOD_NS (250 * MICROSECOND)

/* Times in microseconds. */
static Reading reading_of(char state, uint64_t at, uint64_t cpu, uint64_t queued, uint64_t turns,
                          uint64_t sleeps, uint64_t preemptions)
{
    return (Reading){.state = state,
                     .at = at * MICROSECOND,
                     .cpu_ns = cpu * MICROSECOND,
                     .queued_ns = queued * MICROSECOND,
                     .turns = turns,
                     .sleeps = sleeps,
                     .preemptions = preemptions};
}

/* Resumed at 1000 after a sample. */
static Timeline just_sampled(void)
{
    Timeline timeline;
    const Reading stop = reading_of('t', 1000, 0, 0, 1, 1, 0);
    timeline_start(&timeline, &stop, stop.at);
    timeline_resume(&timeline, &stop, 0, stop.at);
    timeline_new_window(&timeline);
    return timeline;
}

static bool look(Timeline *timeline, Reading reading)
{
    return timeline_look(timeline, &reading, reading.at, PERIOD_NS);
}

static void test_a_wait_for_a_cpu_weighs_nothing_but_was_wanted(void **state)
{
    Timeline timeline = just_sampled();
    assert_false(look(&timeline, reading_of('R', 2000, 0, 0, 1, 1, 0)));
    assert_true(look(&timeline, reading_of('R', 5100, 0, 4000, 2, 1, 0)));
    const Reading stop = reading_of('t', 5110, 110, 4000, 2, 2, 0);
    assert_int_equal(timeline_weigh(&timeline, &stop), 110 * MICROSECOND);
    assert_int_equal(timeline_claim(&timeline, &stop), 0);
    timeline_resume(&timeline, &stop, 0, 5150 * MICROSECOND);
    assert_int_equal(timeline.wanted_ns, 4150 * MICROSECOND);
}

static void test_only_a_thread_that_the_look_displaced_is_sampled_off_its_cpu(void **state)
{
    Timeline displaced = just_sampled();
    assert_true(look(&displaced, reading_of('R', 1250, 245, 0, 2, 1, 1)));
    Timeline preempted = just_sampled();
    assert_false(look(&preempted, reading_of('R', 1250, 100, 0, 2, 1, 1)));
    Timeline woken = just_sampled();
    assert_false(look(&woken, reading_of('R', 1250, 100, 0, 2, 2, 0)));
}

static void test_a_burst_after_a_sleep_claims_the_rest_of_its_period(void **state)
{
    Timeline timeline = just_sampled();
    assert_false(look(&timeline, reading_of('S', 1250, 100, 0, 2, 2, 0)));
    const Reading still = reading_of('S', 9000, 100, 0, 2, 2, 0);
    assert_true(timeline_is_idle(&timeline, &still));
    assert_true(look(&timeline, reading_of('R', 9250, 100, 0, 3, 2, 0)));
    const Reading stop = reading_of('t', 9260, 160, 0, 3, 3, 0);
    assert_int_equal(timeline_weigh(&timeline, &stop), 60 * MICROSECOND);
    assert_int_equal(timeline_claim(&timeline, &stop), 190 * MICROSECOND);
    timeline_resume(&timeline, &stop, 0, 9300 * MICROSECOND);
    assert_int_equal(timeline.wanted_ns, (160 + 40) * MICROSECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wait_for_a_cpu_weighs_nothing_but_was_wanted),
        cmocka_unit_test(test_only_a_thread_that_the_look_displaced_is_sampled_off_its_cpu),
        cmocka_unit_test(test_a_burst_after_a_sleep_claims_the_rest_of_its_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
