#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#define TRACE                                                                                      \
    "[001] 5.1: 401000 main push %rbp\n"                                                           \
    "[001] 5.1: 401001 main call f\n"                                                              \
    "[001] 5.1: 402000 f add $0x1, %eax\n"                                                         \
    "[002] 5.1: 409000 other nop\n"                                                                \
    "[001] 5.1: 402003 f jmp g\n"                                                                  \
    "[001] 5.2: 403000 g call g\n"                                                                 \
    "[001] 5.2: 403000 g repz ret\n"                                                               \
    "[001] 5.2: 403005 g ret\n"                                                                    \
    "[001] 5.2: 401006 main pop %rbp\n"                                                            \
    "[001] 5.2: 401007 main ret\n"                                                                 \
    "[001] 5.2: 400000 start hlt\n"
#define STACKS "main 4\nmain;f 2\nmain;g 2\nmain;g;g 1\nother 1\nstart 1\n"

static void test_stacks_follow_calls_returns_and_tail_calls(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = read_text(TRACE);
    assert_stacks(profile, STACKS);
    assert_true(profile->exact && !profile->damaged);
}

static void test_lost_line_breaks(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup(TRACE);
    assert_reads_as(g_strdelimit(text, "\n", ' '), STACKS);
}

static void test_default_fields_and_system_calls(void **state G_GNUC_UNUSED)
{
    assert_reads_as(
        "  ls 7 [000] 5.1:            401000 get(int, char)+0x0 (/bin/ls) \t\tmov $0x27, %eax\n"
        "  ls 7 [000] 5.1:            401005 get(int, char)+0x5 (/bin/ls) \t\tsyscall \n"
        "  ls 7 [000] 5.1:  ffffffff81000000 entry+0x0 ([kernel.kallsyms]) \t\tswapgs\n"
        "  ls 7 [000] 5.1:  ffffffff81000003 entry+0x3 ([kernel.kallsyms]) \t\tsysretq\n"
        "  ls 7 [001] 5.2:            401007 get(int, char)+0x7 (/bin/ls) \t\tretq\n",
        "get(int, char) 3\nget(int, char);entry 2\n");
}

static void test_decoder_errors_are_damage(void **state G_GNUC_UNUSED)
{
    assert_damaged(TRACE " instruction trace error type 1 code 8: Lost trace data\n" TRACE,
                   "line 12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stacks_follow_calls_returns_and_tail_calls),
        cmocka_unit_test(test_lost_line_breaks),
        cmocka_unit_test(test_default_fields_and_system_calls),
        cmocka_unit_test(test_decoder_errors_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
