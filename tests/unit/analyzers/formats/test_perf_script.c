#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#include <string.h>

#define HEADER "app 12 5.000001:        250 cpu-clock:u: \n"
#define CHAIN "\t            1130 add+0x10 (/bin/app)\n\t            1200 main+0x4 (/bin/app)\n"

static void test_every_choice_of_header_fields(void **state G_GNUC_UNUSED)
{
    static const char *const with_period[] = {
        "web 2 go: 12/13 [003] K     5.000001:        250 cycles: ",
        "web 2 go:    13 5,000001:        250 ",
        "web 2 go:    13 2024-05-06 07:08:09.000001 5.000001:        250 cycles: ",
        "web 2 go:    13        250 cycles: ",
        "web 2 go:    13 [003] 250 cycles: ",
        "web 2 go:\t13 [003] 5.000001:\t\t250 cycles:",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(with_period); i++) {
        g_autofree char *text = g_strconcat(with_period[i], "\n" CHAIN "\n", NULL);
        g_autoptr(Profile) profile = read_text(text);
        assert_stacks(profile, "main;add 250\n");
        assert_string_equal(profile_stack(profile, 0)->origin->process, "web 2 go:");
    }
    assert_reads_as("dd 1234567 cycles: \n" CHAIN "\n", "main;add 1\n");
    assert_reads_as("dd \n" CHAIN "\ndd \n" CHAIN "\n", "main;add 2\n");
    assert_reads_as("\n" CHAIN "\n\n" CHAIN "\n", "main;add 2\n");
    assert_reads_as("app 1 [000] 5.1: sched:sched_switch: prev_comm=a: b pid=3\n" CHAIN,
                    "main;add 1\n");
}

static void test_samples_without_call_chains(void **state G_GNUC_UNUSED)
{
    assert_reads_as(
        "              dd 12 5.1:          7 cycles:            400570 face+0x1 (/bin/dd)\n"
        "              dd 12 5.2:          2 cycles:  ffffffff81000000 f(int) "
        "([kernel.kallsyms])\n",
        "f(int) 2\nface 7\n");
    assert_reads_as("5.1:            400570 face\n5.2:            400571 operator new\n",
                    "face 1\noperator new 1\n");
    assert_reads_as("           400570 face\n ffffffff81000000 add\n", "add 1\nface 1\n");
    assert_reads_as(
        "app 1 5.1: 1 page-faults:     7ffdf43c2149 [unknown] ([stack])           4005a0 "
        "copy (/bin/app) ilen: 1 insn: a4\n",
        "copy 1\n");
}

static void test_clock_periods_are_nanoseconds(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = read_text(HEADER CHAIN "\n" HEADER CHAIN);
    assert_string_equal(profile->unit, UNIT_NANOSECONDS);
    assert_near(profile_run(profile, 0)->samples, 2, 0);
    assert_string_equal(symbol_at(profile, 0, 0)->object, "/bin/app");
}

static void test_inlined_frames_and_source_lines(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile =
        read_text(HEADER "\t            1130 mix+0x10\n  mix.h:4 (inlined)\n"
                         "\t            1130 add+0x10 (/bin/app (deleted))\n  app.c:9\n"
                         "\t            2000 start+0x1 (inlined)\n  ??:0\n\n");
    assert_stacks(profile, "start;add;mix 250\n");
    assert_true(frame_at(profile, 0, 0)->inlined && !frame_at(profile, 0, 2)->inlined);
    assert_string_equal(symbol_at(profile, 0, 0)->object, "/bin/app (deleted)");
    assert_int_equal(frame_at(profile, 0, 1)->line, 9);
    assert_false(profile->damaged);
}

static void test_choice_of_event(void **state G_GNUC_UNUSED)
{
    const char *text = "a 1 5.1: 1 faults: \n" CHAIN "\na 1 5.2: 20 cycles:u: \n" CHAIN "\n";
    g_autoptr(Profile) usual = read_text(text);
    assert_string_equal(usual->event, "cycles:u");
    assert_true(has_note(usual, "faults"));
    g_autoptr(Profile) faults =
        try_read_bytes(text, strlen(text), &(ReadOptions){.event = "faults"}, NULL);
    assert_stacks(faults, "main;add 1\n");
    g_autoptr(GError) error = NULL;
    assert_null(try_read_bytes(text, strlen(text), &(ReadOptions){.event = "cache"}, &error));
    assert_non_null(strstr(error->message, "faults, cycles:u"));
}

static void test_records_are_not_samples(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile =
        read_text("app 12 4.9: PERF_RECORD_COMM exec: app:12/12\n" HEADER CHAIN
                  "\napp 12 5.1: PERF_RECORD_LOST lost 17\n");
    assert_stacks(profile, "main;add 250\n");
    assert_near(profile_run(profile, 0)->lost, 17, 0);
}

static void test_cut_off(void **state G_GNUC_UNUSED)
{
    assert_damaged(HEADER CHAIN "\n" HEADER "\t            1130 ad", "line 6");
    assert_damaged(HEADER CHAIN "\n" HEADER "\t            1130 add+0x10 (/bin/app)\n", "cut off");
    assert_damaged(HEADER CHAIN "\n" HEADER, "cut off");
    assert_damaged(HEADER CHAIN "\napp 12 5.0", "line 5");
    assert_damaged(CHAIN "\n" HEADER CHAIN, "line 1");
}

static void test_lost_line_breaks(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup(HEADER CHAIN "\n" HEADER CHAIN "\n" HEADER CHAIN);
    assert_reads_as(g_strdelimit(text, "\n\t", ' '), "main;add 750\n");
}

static void test_samples_must_name_code(void **state G_GNUC_UNUSED)
{
    assert_refused("app 12 5.1: \napp 12 5.2: \n", "-F +ip");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_choice_of_header_fields),
        cmocka_unit_test(test_samples_without_call_chains),
        cmocka_unit_test(test_clock_periods_are_nanoseconds),
        cmocka_unit_test(test_inlined_frames_and_source_lines),
        cmocka_unit_test(test_choice_of_event),
        cmocka_unit_test(test_records_are_not_samples),
        cmocka_unit_test(test_cut_off),
        cmocka_unit_test(test_lost_line_breaks),
        cmocka_unit_test(test_samples_must_name_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
