#include "analyzers/formats/folded.h"
#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

static void test_names_counts_and_comments(void **state G_GNUC_UNUSED)
{
    assert_reads_as(
        "# rate: 99\nmain;f(int, char) const 2\nmain;g\t1.5\n\nmain;f(int, char) const 3\n",
        "main;f(int, char) const 5\nmain;g 1.5\n");
    assert_reads_as("a;b 1\na;bc 2\na;b;c 3\na 4\n", "a 4\na;b 1\na;b;c 3\na;bc 2\n");
    assert_reads_as("main 1\nidle 2e3\n", "idle 2000\nmain 1\n");
    assert_reads_as("main;hash<[u8; 32]> 1\n", "main;hash<[u8: 32]> 1\n");
}

static void test_commas(void **state G_GNUC_UNUSED)
{
    assert_reads_as("a;b 1,5\na;c 1,250\n", "a;b 1.5\na;c 1.25\n");
    assert_refused("a;b 7\na;c 1,250\n", "line 2: the comma");
}

static void test_two_counts_are_refused(void **state G_GNUC_UNUSED)
{
    assert_refused("a;b 1 2\na;c 3 4\n", "two counts");
}

static void test_lost_line_breaks_are_refused(void **state G_GNUC_UNUSED)
{
    assert_refused("a;b 1 a;c 3\n", "line breaks");
}

static void test_bad_lines_at_the_edges_are_damage(void **state G_GNUC_UNUSED)
{
    assert_damaged("a;b 1\na;c", "line 2");
    assert_damaged("a;b -1\na;c 2\n", "line 1");
}

static void test_periods_are_not_taken_for_samples(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) samples = read_text("a;b 40\na;c 2\n");
    assert_near(profile_run(samples, 0)->samples, 42, 0);
    g_autoptr(Profile) periods = read_text("a;b 40040040\na;c 2002002\n");
    assert_near(profile_run(periods, 0)->samples, 0, 0);
}

static void test_export_then_import_is_the_identity(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"f", "ff", "operator new", "v<a, b>::g(int)", "é", "[x]"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Profile) profile = profile_new("", UNIT_COUNT);
    for (int i = 0; i < 2000; i++) {
        FrameId frames[8];
        const int depth = g_rand_int_range(random, 1, G_N_ELEMENTS(frames));
        for (int level = 0; level < depth; level++)
            frames[level] = profile_add_named_frame(
                profile, names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))], NULL);
        profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, frames, depth),
                           g_rand_int_range(random, 1, 1 << 30) / 4.0, 1);
    }
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){.exact_names = true});
    g_autoptr(GString) text = g_string_new(NULL);
    folded_write(costs, text);
    g_autoptr(Profile) copy = read_text(text->str);
    assert_stacks(copy, text->str);
    g_autoptr(CostVector) again = costs_from_profile(copy, &(CostView){0});
    assert_near(again->total, costs->total, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_counts_and_comments),
        cmocka_unit_test(test_commas),
        cmocka_unit_test(test_two_counts_are_refused),
        cmocka_unit_test(test_lost_line_breaks_are_refused),
        cmocka_unit_test(test_bad_lines_at_the_edges_are_damage),
        cmocka_unit_test(test_periods_are_not_taken_for_samples),
        cmocka_unit_test(test_export_then_import_is_the_identity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
