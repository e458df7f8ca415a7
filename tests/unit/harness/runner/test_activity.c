#include "tests/support/unit.h"

#include "harness/runner/activity.h"
#include "harness/runner/clock.h"

static void at(Activity *activity, uint64_t milliseconds, int32_t tid, Phase phase)
{
    activity_change(activity, 1, tid, phase, SECOND + milliseconds * MILLISECOND);
}

static void test_preemption_and_late_wake_ups_are_lost_but_sleep_is_not(void **state)
{
    g_autoptr(Activity) activity = activity_new(2);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 10, 1, PHASE_QUEUED);
    at(activity, 15, 1, PHASE_RUNNING);
    at(activity, 25, 1, PHASE_BLOCKED);
    at(activity, 128, 1, PHASE_RUNNING);
    at(activity, 138, 1, PHASE_GONE);
    assert_near(activity_lost_ns(activity, 138e6, 30e6), 5e6, 1);
    activity_set_queued(activity, 1, 8 * MILLISECOND);
    assert_near(activity_lost_ns(activity, 138e6, 30e6), 8e6, 1);
    /* A hypervisor took 4 ms of the 30. */
    assert_near(activity_lost_ns(activity, 138e6, 26e6), 12e6, 1);
}

static double lost_by_two_threads_taking_turns(uint32_t cpu_count)
{
    g_autoptr(Activity) activity = activity_new(cpu_count);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 0, 2, PHASE_QUEUED);
    at(activity, 10, 1, PHASE_QUEUED);
    at(activity, 10, 2, PHASE_RUNNING);
    at(activity, 20, 2, PHASE_GONE);
    at(activity, 20, 1, PHASE_RUNNING);
    at(activity, 30, 1, PHASE_GONE);
    return activity_lost_ns(activity, 30e6, 30e6);
}

static void test_waiting_behind_own_threads_is_lost_only_with_a_cpu_to_spare(void **state)
{
    assert_near(lost_by_two_threads_taking_turns(1), 0, 1);
    assert_near(lost_by_two_threads_taking_turns(8), 10e6, 1);
}

static void test_a_thread_that_only_finds_a_lock_taken_loses_nothing(void **state)
{
    g_autoptr(Activity) activity = activity_new(2);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 0, 2, PHASE_QUEUED);
    for (uint64_t time = 3; time < 30; time += 3) {
        at(activity, time, 2, PHASE_RUNNING);
        at(activity, time, 2, PHASE_BLOCKED);
    }
    at(activity, 30, 1, PHASE_GONE);
    activity_set_queued(activity, 2, 25 * MILLISECOND);
    assert_near(activity_lost_ns(activity, 30e6, 30e6), 0, 1);
}

static void test_later_threads_leave_periods_unfinished(void **state)
{
    g_autoptr(Activity) activity = activity_new(4);
    for (int32_t tid = 1; tid <= 3; tid++)
        at(activity, 0, tid, PHASE_RUNNING);
    at(activity, 1, 2, PHASE_GONE);
    at(activity, 50, 3, PHASE_GONE);
    at(activity, 50, 1, PHASE_GONE);
    assert_near(activity_unfinished_ns(activity, 10e6), 1e6 + 5e6, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_preemption_and_late_wake_ups_are_lost_but_sleep_is_not),
        cmocka_unit_test(test_waiting_behind_own_threads_is_lost_only_with_a_cpu_to_spare),
        cmocka_unit_test(test_a_thread_that_only_finds_a_lock_taken_loses_nothing),
        cmocka_unit_test(test_later_threads_leave_periods_unfinished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
