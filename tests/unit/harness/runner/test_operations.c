#include "tests/support/unit.h"

#include "harness/runner/operations.h"

/* -1 for an error. */
static double count_in(const char *text)
{
    g_autoptr(GString) output = g_string_new(text);
    double count;
    return operations_count("^ops: (\\S+)", output, &count, NULL) ? count : -1;
}

static void test_all_matches_are_added(void **state)
{
    assert_near(count_in("\xff noise\nops: 12\r\nops: 1,000,000\nops: 2e3"), 1002012, 0);
}

static void test_no_clear_count_is_an_error(void **state)
{
    const char *const outputs[] = {"", "ops: many", "ops: 0", "ops: -4", "ops: 1,5", "ops: inf"};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        assert_near(count_in(outputs[i]), -1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_matches_are_added),
        cmocka_unit_test(test_no_clear_count_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
