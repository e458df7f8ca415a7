#include "tests/support/unit.h"

#include "harness/runner/activity.h"
#include "harness/runner/clock.h"

static void at(Activity *activity, uint64_t milliseconds, int32_t tid, Phase phase)
{
    activity_change(activity, 1, tid, phase, SECOND + milliseconds * MILLISECOND);
}

static double lost_by_a_sleeper(uint64_t queued_milliseconds, double cpu_ns)
{
    g_autoptr(Activity) activity = activity_new(2);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 10, 1, PHASE_QUEUED);
    at(activity, 15, 1, PHASE_RUNNING);
    at(activity, 25, 1, PHASE_BLOCKED);
    at(activity, 128, 1, PHASE_RUNNING);
    at(activity, 138, 1, PHASE_GONE);
    activity_set_queued(activity, 1, queued_milliseconds * MILLISECOND);
    assert_near(activity_delay_ns(activity, 0), (double)(queued_milliseconds - 5) * 1e6, 1);
    return activity_lost_ns(activity, 138e6, cpu_ns);
}

static void test_preemption_and_late_wake_ups_are_lost_but_sleep_is_not(void **state)
{
    assert_near(lost_by_a_sleeper(5, 30e6), 5e6, 1);
    assert_near(lost_by_a_sleeper(8, 30e6), 8e6, 1);
    /* A hypervisor took 4 ms of the 30. */
    assert_near(lost_by_a_sleeper(8, 26e6), 12e6, 1);
}

static WaitKind others_sleep_10_ms(void *context G_GNUC_UNUSED, const ActiveThread *thread,
                                   uint64_t until G_GNUC_UNUSED)
{
    return thread->tid == 1 ? (WaitKind){0} : (WaitKind){1, true, 10 * MILLISECOND};
}

static WaitKind only_the_third_sleeps(void *context, const ActiveThread *thread, uint64_t until)
{
    return thread->tid == 3 ? others_sleep_10_ms(context, thread, until) : (WaitKind){0};
}

/* Each wakes 5 ms late, at another time, and ends before it can be asked. */
static void test_a_joiner_loses_what_the_last_worker_did_not_what_all_did(void **state)
{
    g_autoptr(Activity) activity = activity_new(2);
    activity_report_waits(activity, others_sleep_10_ms, NULL);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 1, 2, PHASE_RUNNING);
    at(activity, 1, 2, PHASE_BLOCKED);
    at(activity, 8, 3, PHASE_RUNNING);
    at(activity, 8, 3, PHASE_BLOCKED);
    at(activity, 8, 1, PHASE_BLOCKED);
    at(activity, 16, 2, PHASE_RUNNING);
    at(activity, 17, 2, PHASE_GONE);
    at(activity, 23, 3, PHASE_RUNNING);
    at(activity, 24, 3, PHASE_GONE);
    at(activity, 24, 1, PHASE_RUNNING);
    at(activity, 25, 1, PHASE_GONE);
    assert_near(activity_delay_ns(activity, 1), 10e6, 0.2e6);
    assert_near(activity_lost_ns(activity, 25e6, 11e6), 5e6, 0.1e6);
}

static void test_a_late_heartbeat_costs_the_run_nothing_but_its_late_death_does(void **state)
{
    g_autoptr(Activity) activity = activity_new(2);
    activity_report_waits(activity, others_sleep_10_ms, NULL);
    at(activity, 0, 1, PHASE_RUNNING);
    for (uint64_t time = 0; time < 100; time += 20) {
        at(activity, time, 2, PHASE_RUNNING);
        at(activity, time + 1, 2, PHASE_BLOCKED);
    }
    at(activity, 85, 1, PHASE_GONE);
    at(activity, 88, 2, PHASE_RUNNING);
    at(activity, 88, 2, PHASE_GONE);
    assert_near(activity_lost_ns(activity, 88e6, 90e6), 3e6, 1);
}

static void test_a_child_starts_as_late_as_its_parent_not_as_a_sibling(void **state)
{
    g_autoptr(Activity) activity = activity_new(1);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 1, 1, PHASE_BLOCKED);
    at(activity, 1, 2, PHASE_RUNNING);
    at(activity, 2, 2, PHASE_GONE);
    at(activity, 6, 1, PHASE_RUNNING);
    activity_set_queued(activity, 1, 4 * MILLISECOND);
    at(activity, 7, 3, PHASE_QUEUED);
    at(activity, 7, 1, PHASE_BLOCKED);
    at(activity, 7, 3, PHASE_RUNNING);
    at(activity, 17, 3, PHASE_GONE);
    at(activity, 17, 1, PHASE_RUNNING);
    at(activity, 18, 1, PHASE_GONE);
    activity_set_queued(activity, 1, 4 * MILLISECOND);
    assert_near(activity_lost_ns(activity, 18e6, 14e6), 4e6, 1);
}

/* The joiner ends before it can be asked, and the other wake-ups were slow. */
static void test_a_guessed_wake_up_does_not_precede_its_waker(void **state)
{
    g_autoptr(Activity) activity = activity_new(1);
    activity_report_waits(activity, only_the_third_sleeps, NULL);
    at(activity, 0, 1, PHASE_RUNNING);
    at(activity, 1, 1, PHASE_BLOCKED);
    at(activity, 11, 1, PHASE_RUNNING);
    activity_set_queued(activity, 1, 3 * MILLISECOND);
    at(activity, 12, 2, PHASE_QUEUED);
    at(activity, 12, 1, PHASE_BLOCKED);
    at(activity, 12, 2, PHASE_RUNNING);
    at(activity, 13, 3, PHASE_QUEUED);
    at(activity, 13, 2, PHASE_BLOCKED);
    at(activity, 33, 3, PHASE_RUNNING);
    at(activity, 33, 3, PHASE_BLOCKED);
    at(activity, 43, 3, PHASE_RUNNING);
    at(activity, 44, 3, PHASE_GONE);
    at(activity, 44, 2, PHASE_RUNNING);
    at(activity, 45, 2, PHASE_GONE);
    at(activity, 45, 1, PHASE_RUNNING);
    at(activity, 46, 1, PHASE_GONE);
    activity_set_queued(activity, 1, 3 * MILLISECOND);
    assert_near(activity_lost_ns(activity, 46e6, 6e6), 23e6, 0.1e6);
}

static void test_a_long_run_outgrows_the_log(void **state)
{
    g_autoptr(Activity) activity = activity_new(1);
    for (uint64_t time = 0; time < 200000; time += 2) {
        at(activity, time, 1, PHASE_RUNNING);
        at(activity, time + 1, 1, PHASE_QUEUED);
    }
    at(activity, 200000, 1, PHASE_GONE);
    assert_near(activity_lost_ns(activity, 200e9, 99e9), 101e9, 1e3);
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
        cmocka_unit_test(test_a_joiner_loses_what_the_last_worker_did_not_what_all_did),
        cmocka_unit_test(test_a_late_heartbeat_costs_the_run_nothing_but_its_late_death_does),
        cmocka_unit_test(test_a_child_starts_as_late_as_its_parent_not_as_a_sibling),
        cmocka_unit_test(test_a_guessed_wake_up_does_not_precede_its_waker),
        cmocka_unit_test(test_a_long_run_outgrows_the_log),
        cmocka_unit_test(test_later_threads_leave_periods_unfinished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
