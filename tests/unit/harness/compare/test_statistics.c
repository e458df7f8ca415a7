/* The expected values are SciPy 1.10's. */
#include "tests/support/unit.h"

#include "harness/compare/statistics.h"

static const double A[] = {10.2, 9.8, 11.1, 10.5, 9.9, 10.7, 10.1, 14.0, 10.4, 9.6, 10.3, 10.8};
static const double B[] = {9.1, 9.7, 9.4, 10.0, 8.8, 9.5, 9.9};

/* ttest_1samp(a, 10, alternative="greater") */
static void test_mean_matches_the_one_sample_t_test(void **state)
{
    const Estimate mean = estimate_mean(A, G_N_ELEMENTS(A), 0, 0);
    assert_near(mean.value, 10.616666666666667, 1e-12);
    assert_near(mean.error, 0.33185277251555795, 1e-12);
    assert_near(estimate_p_above(mean, 10), 0.04503926212050156, 1e-10);
    assert_near(estimate_bound(mean, 0.05), 10.020697310461255, 1e-7);
}

/* ttest_ind(a, b, equal_var=False, alternative="greater") */
static void test_difference_matches_welch(void **state)
{
    const Estimate difference = estimate_difference(estimate_mean(A, G_N_ELEMENTS(A), 0, 0),
                                                    estimate_mean(B, G_N_ELEMENTS(B), 0, 0));
    assert_near(difference.value / difference.error, 3.0608699268113146, 1e-10);
    assert_near(estimate_p_above(difference, 0), 0.0038916574148309684, 1e-10);
}

/* trim_mean(a, 0.2), and the variance of mstats.winsorize(a, (0.2, 0.2)) */
static void test_trimmed_mean_ignores_the_outlier(void **state)
{
    const Estimate trimmed = estimate_trimmed_mean(A, G_N_ELEMENTS(A));
    assert_near(trimmed.value, 10.3625, 1e-12);
    assert_near(trimmed.error, 0.16086633019521582, 1e-12);
    assert_near(trimmed.freedom, 7, 0);
}

/* t.sf(25, 4) and t.ppf(0.99, 2.5) */
static void test_far_tails_and_fractional_freedom(void **state)
{
    assert_near(estimate_p_above((Estimate){25, 1, 4}, 0), 7.598762881657872e-06, 1e-14);
    assert_near(estimate_bound((Estimate){0, 1, 2.5}, 0.99), 5.353111174482592, 1e-6);
}

static void test_runs_that_agree_by_luck_keep_the_prior_variance(void **state)
{
    const double same[] = {5, 5, 5};
    const Estimate mean = estimate_mean(same, 3, 10, 3);
    assert_near(mean.error, sqrt(30.0 / 5 / 3), 1e-12);
    assert_true(isinf(estimate_mean(same, 1, 0, 0).error));
    assert_near(estimate_p_above(estimate_mean(same, 1, 0, 0), 0), 0.5, 1e-12);
}

static void test_weighted_middle_ignores_a_light_extreme(void **state)
{
    const double values[] = {50, 1, 2, 3};
    const double weights[] = {0.3, 1, 1.3, 0.7};
    assert_near(weighted_middle(values, weights, 4), 2, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mean_matches_the_one_sample_t_test),
        cmocka_unit_test(test_difference_matches_welch),
        cmocka_unit_test(test_trimmed_mean_ignores_the_outlier),
        cmocka_unit_test(test_far_tails_and_fractional_freedom),
        cmocka_unit_test(test_runs_that_agree_by_luck_keep_the_prior_variance),
        cmocka_unit_test(test_weighted_middle_ignores_a_light_extreme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
