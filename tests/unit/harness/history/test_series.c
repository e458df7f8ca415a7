#include "harness/history/chapter.h"

#include "tests/support/simulation.h"
#include "tests/support/unit.h"

enum {
    VERSIONS = 11
};

static void describe(GString *text, const char *kind, const GArray *shifts)
{
    for (guint i = 0; i < shifts->len; i++) {
        const Shift *shift = &g_array_index(shifts, Shift, i);
        g_string_append_printf(text, "%s %s %u-%u; ", kind,
                               shift->trend->name ? shift->trend->name : "total", shift->from,
                               shift->to);
    }
}

/* `slowness` is by version, or NULL. */
static void assert_shifts(const double parse[VERSIONS], const double *slowness,
                          const Policy *policy, const char *expected)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Series) series = NULL;
    for (guint i = 0; i < VERSIONS; i++) {
        const Simulation machine = {
            .random = random, .runs = 30, .noise = 0.02, .slowness = slowness ? slowness[i] : 1};
        g_autofree char *program = g_strdup_printf("main;parse %g, main;render 900", parse[i]);
        g_autoptr(Measurement) measurement = as_stored(simulate(&machine, program));
        series = series ? series : series_new("box", measurement, false);
        assert_null(series_break(series, measurement));
        series_add(series, measurement, "commit", "date", "subject");
    }
    Chapter *chapter = chapter_new(series, policy, NULL, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    describe(text, "step", chapter->steps);
    describe(text, "creep", chapter->creep);
    chapter_free(chapter);
    assert_string_equal(text->str, expected);
}

static const double FLAT[] = {50, 52, 49, 51, 50, 48, 52, 50, 51, 49, 52};
static const double CREEPING[] = {50, 53, 56, 60, 63, 67, 71, 75, 80, 84, 90};

static void noise_is_neither_step_nor_creep(void **state)
{
    assert_shifts(FLAT, NULL, &POLICY_UNSET, "");
}

static void steps_go_both_ways_and_are_not_creep(void **state)
{
    assert_shifts((double[]){50, 50, 50, 90, 90, 90, 90, 70, 70, 70, 70}, NULL, &POLICY_UNSET,
                  "step parse 2-3; step parse 6-7; ");
}

static void small_updates_add_up_to_creep(void **state)
{
    assert_shifts(CREEPING, NULL, &POLICY_UNSET, "creep parse 0-10; ");
    assert_shifts((double[]){90, 50, 54, 58, 62, 67, 72, 77, 82, 86, 90}, NULL, &POLICY_UNSET,
                  "step parse 0-1; creep parse 1-10; ");
}

static void a_slower_machine_is_no_step(void **state)
{
    assert_shifts(FLAT, (double[]){1, 1, 1, 1.6, 1.6, 1, 1, 1.2, 1.3, 1.4, 1.5}, &POLICY_UNSET, "");
}

static void an_ignored_symbol_does_not_creep(void **state)
{
    const SymbolRule rule = {(char *)"par*", NAN, NAN, true, NAN};
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof rule);
    Policy policy = POLICY_UNSET;
    policy.rules = g_array_append_val(rules, rule);
    assert_shifts(CREEPING, NULL, &policy, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_neither_step_nor_creep),
        cmocka_unit_test(steps_go_both_ways_and_are_not_creep),
        cmocka_unit_test(small_updates_add_up_to_creep),
        cmocka_unit_test(a_slower_machine_is_no_step),
        cmocka_unit_test(an_ignored_symbol_does_not_creep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
