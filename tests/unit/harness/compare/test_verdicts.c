/* Verdicts, error rates and stopping, on seeded simulated runs. */
#include "tests/support/unit.h"

#include "harness/compare/looks.h"
#include "harness/compare/method.h"
#include "tests/support/simulation.h"

#define SMALL "main;d 8, main;e 5, main;f 3, main;g 1, main;h 0.6, main;i 0.4, main;small "
#define PROGRAM "main;a 45, main;b 20, main;c 13, " SMALL "4"

static Verdict verdict_of(Simulation before, Simulation after, const char *changed, bool paired)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    before.random = after.random = random;
    Measurement *base = simulate(&before, PROGRAM);
    g_autoptr(Comparison) comparison = compare_once(base, simulate(&after, changed), paired, NULL);
    assert_true((comparison->verdict == VERDICT_INCONCLUSIVE) == (comparison->reason != NULL));
    return comparison->verdict;
}

static const Simulation USUAL = {.runs = 30, .noise = 0.03, .peak_mebibytes = 100};

/* One check as the harness runs it, with all its looks. Returns its verdict. */
static Verdict run_check(guint32 seed, double noise, const char *changed, double *seconds)
{
    const double round_seconds = 0.2;
    Looks looks = looks_plan(0, 0, FALSE_ALARM_RATE);
    for (uint32_t rounds = 1;; rounds++) {
        *seconds = rounds * round_seconds;
        const double alpha = looks_due(&looks, rounds, *seconds, round_seconds);
        if (alpha <= 0)
            continue;
        /* The same seeds give the same first runs, so a look sees the earlier looks' runs too. */
        g_autoptr(GRand) left = g_rand_new_with_seed(2 * seed);
        g_autoptr(GRand) right = g_rand_new_with_seed(2 * seed + 1);
        g_autoptr(Measurement) base =
            simulate(&(Simulation){.random = left, .runs = rounds, .noise = noise}, PROGRAM);
        g_autoptr(Measurement) after =
            simulate(&(Simulation){.random = right, .runs = rounds, .noise = noise}, changed);
        const Question question = {base,  after,          POLICY_UNSET,
                                   alpha, .paired = true, .interim = true};
        Outlook outlook;
        g_autoptr(Comparison) comparison = compare(&question, &outlook);
        if (!looks_go_on(&looks, outlook, *seconds))
            return comparison->verdict;
    }
}

static int count_verdicts(Verdict wanted, int trials, double noise, const char *changed)
{
    int count = 0;
    double seconds;
    for (int seed = 0; seed < trials; seed++)
        count += run_check((guint32)seed, noise, changed, &seconds) == wanted;
    return count;
}

static void test_false_alarms_stay_within_alpha_over_all_looks(void **state)
{
    assert_in_range(count_verdicts(VERDICT_PASS, 200, 0.03, PROGRAM), 198, 200);
    assert_in_range(count_verdicts(VERDICT_PASS, 200, 0.15, PROGRAM), 198, 200);
}

static void test_the_rest_has_not_regressed_when_most_improves(void **state)
{
    const char *faster = "main;a 31.5, main;b 14, main;c 9.1, " SMALL "4";
    assert_in_range(count_verdicts(VERDICT_PASS, 200, 0.1, faster), 198, 200);
}

static void test_a_blow_up_stops_at_once_and_a_close_call_does_not(void **state)
{
    double seconds;
    const char *blown = "main;a 45, main;b 20, main;c 13, " SMALL "300";
    assert_int_equal(run_check(1, 0.03, blown, &seconds), VERDICT_REGRESSION);
    assert_near(seconds, FEWEST_ROUNDS * 0.2, 1e-9);
    assert_int_equal(run_check(1, 0.9, PROGRAM, &seconds), VERDICT_INCONCLUSIVE);
    assert_true(seconds > 29);
}

static void test_an_early_pass_would_have_caught_what_it_says(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    const Simulation simulation = {.random = random, .runs = FEWEST_ROUNDS, .noise = 0.03};
    g_autoptr(Measurement) base = simulate(&simulation, PROGRAM);
    g_autoptr(Measurement) after = simulate(&simulation, PROGRAM);
    Question question = {base, after, POLICY_UNSET, FALSE_ALARM_RATE / 20, .paired = true};
    g_autoptr(Comparison) as_it_stands = compare(&question, NULL);
    question.unspent = 9;
    g_autoptr(Comparison) projected = compare(&question, NULL);
    assert_true(projected->symbol_sensitivity < as_it_stands->symbol_sensitivity / 2);
    g_autofree char *grown = g_strdup_printf("main;a 45, main;b 20, main;c 13, " SMALL "%f",
                                             4 + 100 * projected->symbol_sensitivity);
    assert_in_range(count_verdicts(VERDICT_REGRESSION, 50, 0.03, grown), 43, 50);
}

static void test_the_looks_spend_alpha_exactly(void **state)
{
    static const double rounds_seconds[] = {0.004, 0.3, 2.5, 40};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds_seconds); i++) {
        Looks looks = looks_plan(0, 0, 0.01);
        double spent = 0;
        uint32_t rounds = 0;
        while (!looks.last && ++rounds)
            spent += looks_due(&looks, rounds, rounds * rounds_seconds[i], rounds_seconds[i]);
        assert_near(spent, 0.01, 1e-12);
        assert_true(rounds >= FEWEST_ROUNDS);
    }
}

static void test_intervals_cover_the_truth(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const Simulation simulation = {.random = random, .runs = 20, .noise = 0.05};
    int covered = 0;
    for (int trial = 0; trial < 200; trial++) {
        Measurement *base = simulate(&simulation, PROGRAM);
        g_autoptr(Comparison) comparison = compare_once(
            base, simulate(&simulation, "main;a 45, main;b 20, main;c 13, " SMALL "8"), true, NULL);
        const Finding *finding = comparison->findings->pdata[0];
        covered += finding->cost.low <= 1 && 1 <= finding->cost.high;
    }
    assert_in_range(covered, 184, 199);
}

static void test_peak_memory_has_its_own_tolerance(void **state)
{
    Simulation after = USUAL;
    after.peak_mebibytes = 108;
    assert_int_equal(verdict_of(USUAL, after, PROGRAM, true), VERDICT_PASS);
    after.peak_mebibytes = 115;
    assert_int_equal(verdict_of(USUAL, after, PROGRAM, true), VERDICT_REGRESSION);
}

static void test_another_machine_fails_on_a_blow_up_and_never_passes(void **state)
{
    Simulation other = USUAL;
    other.machine = "elsewhere";
    other.slowness = 3;
    assert_int_equal(verdict_of(USUAL, other, PROGRAM, false), VERDICT_INCONCLUSIVE);
    assert_int_equal(
        verdict_of(USUAL, other, "main;a 45, main;b 20, main;c 13, " SMALL "200", false),
        VERDICT_REGRESSION);
}

static void test_exact_counts_are_tight_and_unlike_times(void **state)
{
    const Simulation exact = {.runs = 1, .exact = true};
    assert_int_equal(verdict_of(exact, exact, PROGRAM, false), VERDICT_PASS);
    assert_int_equal(
        verdict_of(exact, exact, "main;a 45, main;b 20, main;c 13, " SMALL "4.2", false),
        VERDICT_REGRESSION);
    assert_int_equal(verdict_of(USUAL, exact, "main;small 900", false), VERDICT_INCONCLUSIVE);
}

static void test_thin_or_lossy_evidence_neither_passes_nor_is_stored(void **state)
{
    Simulation flawed[] = {USUAL, USUAL};
    flawed[0].runs = 2;
    flawed[1].lost = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(flawed); i++) {
        assert_int_equal(verdict_of(USUAL, flawed[i], PROGRAM, false), VERDICT_INCONCLUSIVE);
        g_autoptr(GRand) random = flawed[i].random = g_rand_new_with_seed(1);
        g_autoptr(Measurement) measurement = simulate(&flawed[i], PROGRAM);
        g_autofree char *flaw = method_baseline_flaw(measurement);
        assert_non_null(flaw);
    }
}

static void test_heavy_loss_blames_nobody(void **state)
{
    const char *blown = "main;a 450, main;b 20, main;c 13, " SMALL "4";
    Simulation lossy = USUAL;
    lossy.lost = 1;
    assert_int_equal(verdict_of(USUAL, lossy, blown, false), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of(lossy, USUAL, blown, true), VERDICT_INCONCLUSIVE);
}

static void test_a_profile_has_no_finding_against_itself(void **state)
{
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GRand) again = g_rand_copy(random);
        const uint32_t runs = 1 + seed * seed / 8;
        Measurement *base =
            simulate(&(Simulation){.random = random, .runs = runs, .noise = 0.2}, PROGRAM);
        Measurement *same =
            simulate(&(Simulation){.random = again, .runs = runs, .noise = 0.2}, PROGRAM);
        g_autoptr(Comparison) comparison =
            compare_once(seed % 2 ? base : as_stored(base), same, seed % 2, NULL);
        assert_int_equal(comparison->findings->len, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_false_alarms_stay_within_alpha_over_all_looks),
        cmocka_unit_test(test_the_rest_has_not_regressed_when_most_improves),
        cmocka_unit_test(test_a_blow_up_stops_at_once_and_a_close_call_does_not),
        cmocka_unit_test(test_an_early_pass_would_have_caught_what_it_says),
        cmocka_unit_test(test_the_looks_spend_alpha_exactly),
        cmocka_unit_test(test_intervals_cover_the_truth),
        cmocka_unit_test(test_peak_memory_has_its_own_tolerance),
        cmocka_unit_test(test_another_machine_fails_on_a_blow_up_and_never_passes),
        cmocka_unit_test(test_exact_counts_are_tight_and_unlike_times),
        cmocka_unit_test(test_thin_or_lossy_evidence_neither_passes_nor_is_stored),
        cmocka_unit_test(test_heavy_loss_blames_nobody),
        cmocka_unit_test(test_a_profile_has_no_finding_against_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
