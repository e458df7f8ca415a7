#include "tests/support/unit.h"

#include "harness/runner/samplers/census.h"

static void test_numbered_workers_share_a_name(void **state)
{
    const char *const cases[][2] = {{"kworker/u4:2-btrfs-endio", "kworker/uN"},
                                    {"kworker/13:0H", "kworker/N"},
                                    {"ksoftirqd/1", "ksoftirqd/N"},
                                    {"jbd2/vda1-8", "jbd2/vda1-8"},
                                    {"python3", "python3"},
                                    {"odd/", "odd/"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folded = census_fold_name(cases[i][0]);
        assert_string_equal(folded, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_numbered_workers_share_a_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
