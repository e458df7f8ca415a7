#include "tests/support/unit.h"

#include "analyzers/base/threads.h"

#include <signal.h>

static void count_call(void *calls, uint32_t index)
{
    g_atomic_int_inc((int *)calls + index);
}

static void test_each_index_is_worked_on_once(void **state)
{
    int calls[1001] = {0};
    threads_share(0, count_call, calls);
    threads_share(1000, count_call, calls);
    for (int i = 0; i <= 1000; i++)
        assert_int_equal(calls[i], i < 1000);
}

static void *blocks_interrupts(void *unused)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return GINT_TO_POINTER(sigismember(&mask, SIGINT));
}

static void test_only_the_new_thread_blocks_signals(void **state)
{
    const void *before = blocks_interrupts(NULL);
    assert_non_null(g_thread_join(thread_start(blocks_interrupts, NULL)));
    assert_ptr_equal(blocks_interrupts(NULL), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_index_is_worked_on_once),
        cmocka_unit_test(test_only_the_new_thread_blocks_signals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
