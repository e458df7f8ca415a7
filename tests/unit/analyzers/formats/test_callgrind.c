#include "tests/support/unit.h"

#include "tests/support/profile_text.h"

#define HEADER                                                                                     \
    "version: 1\ncreator: callgrind-3.19.0\ncmd: ./bin/app 7\npositions: instr line\nevents: Ir "  \
    "Dr\n"
#define BODY                                                                                       \
    "ob=(1) app\nfl=(1) main.c\nfn=(1) main\n0x10 5 10 1\n"                                        \
    "cob=(2) libtree.so\ncfi=(2) tree.c\ncfn=(2) walk\ncalls=2 0x90 40\n+4 +1 30 3\n"              \
    "cfn=(3) (below scan)\ncalls=1 +9 20\n* * 60\n"                                                \
    "jcnd=1/2 +2 +2\n* *\n"                                                                        \
    "fn=(3)\n0x20 20 0\ncob=(2)\ncfi=(2)\ncfn=(2)\ncalls=1 0x90 40\n* * 60\n"                      \
    "ob=(2)\nfl=(2)\nfn=(2)\n0x90 40 50 3\nfi=(3) node.h\n+2 -33 40\nfe=(2)\n"

static void test_calls_become_stacks(void **state)
{
    g_autoptr(Profile) profile = read_text(HEADER BODY "totals: 100 4\n");
    assert_stacks(profile, "main 10\nmain;(below scan);walk 60\nmain;walk 30\n");
    assert_true(profile->exact && profile->stacks_estimated && !profile->damaged);
    const StackId last = profile->stacks->len - 1;
    assert_string_equal(symbol_at(profile, last, 0)->object, "libtree.so");
    assert_string_equal(symbol_at(profile, last, 0)->file, "tree.c");
    assert_string_equal(frame_at(profile, last, 0)->file, "node.h");
    assert_int_equal(frame_at(profile, last, 0)->line, 7);
    assert_string_equal(profile_stack(profile, last)->origin->process, "app");
}

static void test_parts_add_up_for_the_chosen_event(void **state)
{
    static const char text[] = HEADER BODY "totals: 100 4\n" HEADER BODY "totals: 100 4\n";
    g_autoptr(Profile) profile =
        try_read_bytes(text, strlen(text), &(ReadOptions){.event = "Dr"}, NULL);
    assert_stacks(profile, "main 2\nmain;walk 6\n");
    assert_int_equal(profile->runs->len, 1);
    assert_false(profile->damaged);
}

static void test_cachegrind_keeps_a_function_whole(void **state)
{
    g_autoptr(Profile) profile =
        read_text("desc: I1 cache: 32768 B\ncmd: app\nevents: Ir Dr \n"
                  "fl=a.c\nfn=f\n1 5 .\nfl=a.h\nfn=f\n9 7\nsummary: 12 0\n");
    assert_stacks(profile, "f 12\n");
    assert_int_equal(profile_symbol_count(profile), 1);
    assert_false(profile->stacks_estimated || profile->damaged);
}

static void test_only_a_measured_cost_may_be_negative(void **state)
{
    g_autoptr(Profile) counted = read_text("events: Ir\nfn=f\n1 -33\nfn=g\n1 50\n");
    assert_stacks(counted, "g 50\n");
    assert_true(counted->damaged);
    g_autoptr(Profile) measured = read_text("events: Memory\nfn=f\n1 -33\nfn=g\n1 50\n");
    assert_false(measured->damaged);
}

static void test_measured_time_is_not_exact(void **state)
{
    g_autoptr(Profile) profile =
        read_text("events: Time\nfl=lib.php\nfn=inner\n1 5\n"
                  "fl=page.php\nfn=outer\n1 1\ncfn=inner\ncalls=1 0 0\n2 5\n");
    assert_stacks(profile, "outer 1\nouter;inner 5\n");
    assert_false(profile->exact);
}

static void test_bad_files(void **state)
{
    assert_damaged(HEADER BODY, "cut off");
    assert_damaged(HEADER BODY "totals: 101 4\n", "add up to 100");
    assert_damaged("desc: I1 cache: 1 B\nevents: Ir\nfn=f\n1 5\n", "cut off");
    assert_damaged("events: Ticks\nsummary: 50\nfn=f\n1 5\n", "cut off");
    assert_damaged("events: Ir\nfn=f\n1 5\n2 5x\n3 5\n", "line 4");
    assert_damaged("events: Ir\nfn=(9)\n1 5\n", "line 2");
    assert_refused(HEADER "totals: 0\n", "no samples");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calls_become_stacks),
        cmocka_unit_test(test_parts_add_up_for_the_chosen_event),
        cmocka_unit_test(test_cachegrind_keeps_a_function_whole),
        cmocka_unit_test(test_only_a_measured_cost_may_be_negative),
        cmocka_unit_test(test_measured_time_is_not_exact),
        cmocka_unit_test(test_bad_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
