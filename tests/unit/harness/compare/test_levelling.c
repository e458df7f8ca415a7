/* An object that has its symbols or its debug info on one side only. */
#include "tests/support/unit.h"

#include "tests/support/simulation.h"

#define NAMED                                                                                      \
    "main;sort;+swap 20, main;sort 30, main;sort;cmp@libc 20, main;pack;write@libc 9, main;pack "  \
    "21"
#define STRIPPED "[app] 71, [app];cmp@libc 20, [app];write@libc 9"

static Measurement *measure(const char *program, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    return simulate(&(Simulation){.random = random, .runs = 30, .noise = 0.02}, program);
}

static void assert_blames(const Comparison *comparison, const char *wanted)
{
    g_autofree char *names = names_of(comparison, FINDING_REGRESSION);
    assert_string_equal(names, wanted);
    assert_int_equal(comparison->verdict, *wanted ? VERDICT_REGRESSION : VERDICT_PASS);
}

static void expect(const char *before, const char *after, const char *wanted, bool levelled)
{
    for (int paired = 0; paired <= 1; paired++) {
        Measurement *base = paired ? measure(before, 1) : as_stored(measure(before, 1));
        g_autoptr(Comparison) comparison = compare_once(base, measure(after, 2), paired, NULL);
        assert_blames(comparison, wanted);
        assert_int_equal(comparison->levelled, levelled);
        assert_true(*wanted || comparison->findings->len == 0);
    }
}

static void test_symbols_that_come_or_go_are_no_change(void **state)
{
    expect(STRIPPED, NAMED, "", true);
    expect(NAMED, STRIPPED, "", true);
}

static void test_the_object_and_its_callees_are_still_compared(void **state)
{
    expect(STRIPPED, NAMED ", main;check 60", "[app]", true);
    expect(STRIPPED, NAMED ", main;pack;write@libc 9", "write", true);
}

static void test_the_named_code_may_be_in_another_file(void **state)
{
    expect(STRIPPED, "main@new;sort@new 71, main@new;sort@new;cmp@libc 20, main@new;write@libc 9",
           "", true);
    expect(STRIPPED, "main;sort@libapp 71, main;sort@libapp;cmp@libc 20, main;write@libc 9", "",
           true);
}

static void test_a_stripped_helper_that_comes_or_goes_hides_no_name(void **state)
{
    expect("main@old;sort@old 90, [sh]@sh 10", "main@new;sort@new 90, main@new;check@new 40",
           "check", false);
    expect("main;inflate@libz 80, main 20", "main;inflate@libz 80, main 20, main;[libz]@libz 4",
           "[libz]", false);
}

static void test_what_both_sides_name_is_compared_by_name(void **state)
{
    expect("main;big@libx 90, main;parse@libx 9, main;helper@libx 1",
           "main;big@libx 90, main;parse@libx 18, main;[libx]@libx 1", "parse", true);
    expect("main;big 99, main;[app] 1", "main;big 99, main;fresh 9", "fresh", false);
}

static void test_a_new_program_is_not_taken_for_a_stripped_one_that_remains(void **state)
{
    expect("[sh]@sh 2, main;work 98", "[sh]@sh 2, main;work 98, reindex@other 900", "reindex",
           false);
}

static void test_what_a_baseline_pruned_counts_for_the_object(void **state)
{
    g_autoptr(GString) program = g_string_new("main;write@libc 100");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(program, ", main;f%d 0.3", i);
    g_autoptr(Measurement) stored = as_stored(measure(program->str, 1));
    assert_true(stored->running->pruned_below > 0);
    expect(program->str, "[app];write@libc 100, [app] 900", "", true);
}

static void test_outer_frames_that_a_baseline_pruned_are_no_growth(void **state)
{
    g_autoptr(GString) stripped = g_string_new("[libc]@libc 5");
    g_autoptr(GString) named = g_string_new("start@libc 5");
    for (int i = 0; i < 60; i++)
        for (int k = 0; k < 60; k++) {
            g_string_append_printf(stripped, ", [libc]@libc;a%d;b%d;c;d;leaf 0.2", i, k);
            g_string_append_printf(named, ", start@libc;a%d;b%d;c;d;leaf 0.2", i, k);
        }
    expect(named->str, stripped->str, "", true);
}

#define PLAIN "main;block;sort 60, main;block 12, main;block;cmp@libc 20, main;pack 8"
#define INLINED                                                                                    \
    "main:3;block;sort;+quick;+greater 35, main;block;sort;+quick 15, main;block;sort 10, "        \
    "main;block;+send 9, main;block;+send;+pack 3, main;block;+send;cmp@libc 20, main;pack 8"

static void test_debug_info_that_comes_or_goes_is_no_change(void **state)
{
    expect(PLAIN, INLINED, "", true);
    expect(INLINED, PLAIN, "", true);
    expect(PLAIN, INLINED ", main;block;+send 12", "block", true);
    expect(INLINED, INLINED ", main;block;+fresh 12", "fresh", false);
    expect(PLAIN, PLAIN ", main;block;+fresh 12", "fresh", false);
}

static void test_findings_and_bounds_refer_to_the_measurements_as_given(void **state)
{
    g_autoptr(Measurement) base = measure(STRIPPED, 1);
    g_autoptr(Measurement) after = measure(NAMED ", main;pack;write@libc 9", 2);
    Question question = {base, after, POLICY_UNSET, 1e-3, .paired = true};
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(SymbolRule));
    const SymbolRule rule = {
        .pattern = (char *)"pack", .tolerance = NAN, .max_share = 0.05, .max_exponent = NAN};
    question.policy.rules = g_array_append_val(rules, rule);
    g_autoptr(Comparison) comparison = compare(&question, NULL);
    assert_blames(comparison, "pack, write");
    g_autoptr(Pairing) pairing = pairing_new(base->running, after->running);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        assert_string_equal(pairing->pairs[finding->pair].symbol->name, finding->place.name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_symbols_that_come_or_go_are_no_change),
        cmocka_unit_test(test_the_object_and_its_callees_are_still_compared),
        cmocka_unit_test(test_the_named_code_may_be_in_another_file),
        cmocka_unit_test(test_a_stripped_helper_that_comes_or_goes_hides_no_name),
        cmocka_unit_test(test_what_both_sides_name_is_compared_by_name),
        cmocka_unit_test(test_a_new_program_is_not_taken_for_a_stripped_one_that_remains),
        cmocka_unit_test(test_what_a_baseline_pruned_counts_for_the_object),
        cmocka_unit_test(test_outer_frames_that_a_baseline_pruned_are_no_growth),
        cmocka_unit_test(test_debug_info_that_comes_or_goes_is_no_change),
        cmocka_unit_test(test_findings_and_bounds_refer_to_the_measurements_as_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
