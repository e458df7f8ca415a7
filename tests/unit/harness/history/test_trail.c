#include "harness/history/trail.h"

#include "tests/support/simulation.h"
#include "tests/support/unit.h"

#define GOOD "main;parse 20, main;render 80"
#define BAD "main;parse 40, main;render 80"

typedef struct {
    Measurement *sides[SIDE_COUNT];
    Question question;
} Pair;

static void pair_clear(Pair *pair)
{
    measurement_free(pair->sides[SIDE_BASE]);
    measurement_free(pair->sides[SIDE_NEW]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static Pair pair_on(Simulation machine, const char *base, const char *changed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    machine.random = random;
    Pair pair = {0};
    pair.sides[SIDE_BASE] = simulate(&machine, base);
    pair.sides[SIDE_NEW] = simulate(&machine, changed);
    pair.question = (Question){.base = pair.sides[SIDE_BASE],
                               .new_side = pair.sides[SIDE_NEW],
                               .policy = POLICY_UNSET,
                               .alpha = FALSE_ALARM_RATE,
                               .paired = true};
    return pair;
}

static const Simulation STEADY = {.runs = 30, .noise = 0.02};

static Trail *trail_of(const char *good, const char *bad)
{
    g_auto(Pair) pair = pair_on(STEADY, good, bad);
    g_autoptr(Comparison) comparison = compare(&pair.question, NULL);
    return trail_new(&pair.question, comparison);
}

static Likeness likeness_on(Simulation machine, const Trail *trail, const char *program)
{
    g_auto(Pair) pair = pair_on(machine, GOOD, program);
    return trail_likeness(trail, &pair.question);
}

static void only_the_followed_cost_counts(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, BAD);
    assert_string_equal(trail_subject(trail), "parse");
    assert_int_equal(likeness_on(STEADY, trail, "main;parse 20, main;render 200"), LIKENESS_GOOD);
    assert_int_equal(likeness_on(STEADY, trail, "main;parse 40, main;render 10"), LIKENESS_BAD);
    assert_null(trail_of(GOOD, GOOD));
}

static void a_commit_between_the_ends_is_like_the_nearer(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, BAD);
    assert_int_equal(likeness_on(STEADY, trail, "main;parse 27, main;render 80"), LIKENESS_GOOD);
    assert_int_equal(likeness_on(STEADY, trail, "main;parse 33, main;render 80"), LIKENESS_BAD);
}

static void thin_evidence_is_no_answer(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, "main;parse 23, main;render 80");
    const Simulation noisy = {.runs = 3, .noise = 0.2};
    assert_int_equal(likeness_on(noisy, trail, GOOD), LIKENESS_UNCLEAR);
}

static void a_change_of_speed_between_steps_cancels_out(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, BAD);
    const Simulation fast = {.runs = 30, .noise = 0.02, .slowness = 0.3};
    assert_int_equal(likeness_on(fast, trail, BAD), LIKENESS_BAD);
}

static void the_cost_is_followed_under_any_name(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, "main;tokenize 40, main;render 80");
    assert_int_equal(likeness_on(STEADY, trail, BAD), LIKENESS_BAD);
    assert_int_equal(likeness_on(STEADY, trail, "main;scan 40, main;render 80"), LIKENESS_BAD);
    assert_int_equal(likeness_on(STEADY, trail, "main;scan 20, main;render 80"), LIKENESS_GOOD);
    assert_int_equal(likeness_on(STEADY, trail, "main;tokenize 20, main;render 80"), LIKENESS_GOOD);
}

static void a_new_function_s_earlier_name_is_learnt_at_its_rename(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, GOOD ", main;verify 30");
    assert_int_equal(likeness_on(STEADY, trail, GOOD), LIKENESS_GOOD);
    g_auto(Pair) rename = pair_on(STEADY, GOOD ", main;audit 30", GOOD ", main;verify 30");
    assert_int_equal(likeness_to_parent(trail_part(trail, &rename.question)), LIKENESS_GOOD);
    assert_true(trail_learn(trail, &rename.question));
    assert_int_equal(likeness_on(STEADY, trail, GOOD ", main;audit 30"), LIKENESS_BAD);
}

static void the_ends_decide_whether_moved_cost_counts(void **state)
{
    g_autoptr(Trail) gross = trail_of(GOOD, BAD);
    g_auto(Pair) pair = pair_on(STEADY, GOOD ", main;parse;scan 14", BAD);
    assert_near(trail_part(gross, &pair.question).value, 1, 0.1);

    g_autoptr(Trail) net = trail_of(GOOD ", main;parse;scan 10", BAD);
    g_auto(Pair) inlining =
        pair_on(STEADY, GOOD ", main;parse;scan 10", "main;parse 30, main;render 80");
    assert_int_equal(trail_likeness(net, &inlining.question), LIKENESS_GOOD);
}

static void a_part_within_tolerance_still_gets_its_finding(void **state)
{
    g_autoptr(Trail) trail = trail_of(GOOD, BAD);
    g_auto(Pair) pair = pair_on(STEADY, GOOD, "main;parse 24, main;render 80");
    pair.question.policy.symbol = pair.question.policy.total = 0.5;
    assert_near(trail_part(trail, &pair.question).value, 0.2, 0.08);
    g_autoptr(Comparison) comparison = compare(&pair.question, NULL);
    assert_int_equal(comparison->verdict, VERDICT_PASS);
    trail_add_finding(trail, &pair.question, comparison);
    g_autofree char *names = names_of(comparison, FINDING_REGRESSION);
    assert_string_equal(names, "parse");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_followed_cost_counts),
        cmocka_unit_test(a_commit_between_the_ends_is_like_the_nearer),
        cmocka_unit_test(thin_evidence_is_no_answer),
        cmocka_unit_test(a_change_of_speed_between_steps_cancels_out),
        cmocka_unit_test(the_cost_is_followed_under_any_name),
        cmocka_unit_test(a_new_function_s_earlier_name_is_learnt_at_its_rename),
        cmocka_unit_test(the_ends_decide_whether_moved_cost_counts),
        cmocka_unit_test(a_part_within_tolerance_still_gets_its_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
