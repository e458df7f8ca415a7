#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#define STACK                                                                                      \
    " 0xffffffff81000010 : halt+0xb/0x10 [kernel]\n"                                               \
    " 0x401000 : A::run(int)+0x5/0x20 [/bin/app] (inexact)\n"

static void test_stacks_with_counts(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = read_text("WARNING: Tracing 12\n" STACK "\t40\n"
                                           " 0x7f0000001000 [/lib/libc.so.6+0x1000/0x9000]\n\t2\n");
    assert_stacks(profile, "A::run(int);halt 40\n[unknown] 2\n");
    assert_string_equal(symbol_at(profile, 1, 0)->object, "/lib/libc.so.6");
    assert_int_equal(profile->notes->len, 0);
    assert_reads_as("halt+0xb [kernel]\nidle+0x1 [kernel]\n\n 7\n", "idle;halt 7\n");
    assert_reads_as("0x401000 0x402000\n3\n", "0x402000;0x401000 3\n");
}

static void test_stacks_without_counts(void **state G_GNUC_UNUSED)
{
    assert_reads_as(STACK "\n" STACK, "A::run(int);halt 2\n");
    assert_reads_as(STACK STACK STACK, "A::run(int);halt 3\n");
    assert_reads_as(" 0x1 : a+0x1/0x9 [app]\n 0x3 : _start+0x1/0x9 [app]\n"
                    " 0x2 : b+0x1/0x9 [app]\n 0x3 : _start+0x1/0x9 [app]\n",
                    "_start;a 1\n_start;b 1\n");
}

static void test_counts_above_stacks(void **state G_GNUC_UNUSED)
{
    assert_reads_as("^C-----30-----\n" STACK "==== 4 ====\n" STACK, "A::run(int);halt 34\n");
}

static void test_source_positions(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = read_text(" 0x10 : run+0x5/0x20 at /src/a.c:12 [/bin/app]\n\t3\n");
    assert_stacks(profile, "run 3\n");
    assert_int_equal(profile_frame(profile, profile_stack(profile, 0)->frames[0])->line, 12);
}

static void test_cut_off(void **state G_GNUC_UNUSED)
{
    assert_damaged(STACK "\t1\n" STACK, "no count");
}

static void test_a_script_prints_what_it_likes_between_stacks(void **state)
{
    assert_reads_as("app (7) called:\n" STACK "done\napp (8) called:\n" STACK,
                    "A::run(int);halt 2\n");
    assert_reads_as("in app\n" STACK "\t3\n=====\nin app\n" STACK "app\n\t4\n",
                    "A::run(int);halt 7\n");
    assert_reads_as("a\nb\nc\nd\ne\n" STACK "f\ng\nh\ni\n" STACK, "A::run(int);halt 2\n");
    assert_reads_as(" 0x1 : a+0x1/0x9 [kernel]\n--\n 0x2 : b+0x1/0x9 [app]\n5\n", "b;a 5\n");
}

static void test_text_that_may_be_a_count_is_damage(void **state)
{
    assert_damaged(STACK "\t3x\n" STACK "\t4\n", "line 4");
    assert_damaged(STACK "hits: 30\n 0x1 : a+0x1/0x9 [app]\nhits: 4\n",
                   "line 3 may hold their counts");
    assert_damaged(STACK "ERROR: MAXACTION exceeded\n" STACK, "line 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stacks_with_counts),
        cmocka_unit_test(test_stacks_without_counts),
        cmocka_unit_test(test_counts_above_stacks),
        cmocka_unit_test(test_source_positions),
        cmocka_unit_test(test_cut_off),
        cmocka_unit_test(test_a_script_prints_what_it_likes_between_stacks),
        cmocka_unit_test(test_text_that_may_be_a_count_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
