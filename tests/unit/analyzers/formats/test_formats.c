#include "analyzers/formats/format.h"
#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#include <unistd.h>
#include <zlib.h>

#define CLEAN "main;a 3\nmain;b 2\n"

static void test_saved_and_pasted_forms_read_alike(void **state G_GNUC_UNUSED)
{
    assert_reads_as("main;a 3\r\nmain;b 2\r\n", CLEAN);
    assert_reads_as("main;a\u00a03\nmain;b\u00a02\n", CLEAN);
    assert_reads_as("main;a 3\rmain;b 2\r", CLEAN);
    assert_reads_as("\xef\xbb\xbfmain;a 3\nmain;b 2", CLEAN);
    assert_reads_as("\033[1;31mmain;a\033[m 3\nmain;\033[32mb\033[0m\033[K 2\n", CLEAN);
    assert_reads_as("\033]0;title\ame@box:~$ head -n 20\n" CLEAN "me@box:~$ ", CLEAN);
    assert_reads_as("[root@box tmp]# cat x | tail -n 5\n```\n" CLEAN "```\n", CLEAN);
    assert_reads_as("> > main;a 3\n> >\n>> main;b 2\n", CLEAN);
    assert_reads_as("2024-05-06T07:08:09.12Z main;a 3\n2024-05-06T07:08:10Z main;b 2\n", CLEAN);
    assert_reads_as("main;a 3\n\xef\xbb\xbfmain;b 2\n", CLEAN);
    assert_reads_as("2024-05;a 1\n>>=;a 3\n", "2024-05;a 1\n>>=;a 3\n");

    gsize size;
    g_autofree char *wide = g_convert(CLEAN, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    g_autoptr(Profile) profile = try_read_bytes(wide, size, NULL, NULL);
    assert_stacks(profile, CLEAN);
}

static void test_text_around_is_noted_and_amid_is_damage(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = read_text("Here it is\n" CLEAN "Thanks\n");
    assert_false(profile->damaged);
    assert_true(has_note(profile, "2 lines of other text"));
    assert_damaged("main;a 3\nwhat\nis this\nmain;b 2\n",
                   "2 unreadable lines, the first at line 2");
}

static void test_gzip_whole_cut_off_and_corrupt(void **state G_GNUC_UNUSED)
{
    g_autofree char *path = temporary_file("", 0);
    gzFile file = gzopen(path, "wb");
    for (int i = 0; i < 50000; i++)
        gzprintf(file, "main;f%d 1\n", i);
    gzclose(file);
    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    unlink(path);

    g_autoptr(Profile) whole = try_read_bytes(bytes, size, NULL, NULL);
    assert_int_equal(whole->stacks->len, 50000);
    assert_false(whole->damaged);
    g_autoptr(Profile) cut = try_read_bytes(bytes, size / 2, NULL, NULL);
    assert_true(cut->damaged && has_note(cut, "cut off"));
    g_autoptr(GError) error = NULL;
    bytes[size - 6] ^= 1;
    assert_null(try_read_bytes(bytes, size, NULL, &error));
    assert_non_null(strstr(error->message, "corrupt"));
}

static void test_what_is_no_profile_is_named(void **state G_GNUC_UNUSED)
{
    assert_refused("", "empty");
    assert_refused(" \n\n", "empty");
    assert_refused("Dear all,\nthe server is slow since version 2\n", "format is unknown");
    assert_refused("{\"format\": \"hotgate-result\"}", "hotgate result");
    assert_refused("{\n \"format\": \"hotgate-measurement\"}", "hotgate baseline");
    assert_refused("\177ELF\2\1", "program");
    assert_refused("main;a 0\n", "no samples");
}

static void test_limits(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < LIMIT_STACK_DEPTH; i++)
        g_string_append(deep, "f;");
    assert_refused(g_string_append(deep, "g 1\n")->str, "limit of 1000000 frames");

    g_autofree char *path = temporary_file(CLEAN, strlen(CLEAN));
    assert_int_equal(truncate(path, 8 * LIMIT_LINE_BYTES), 0);
    g_autoptr(Source) source = source_open(path, NULL);
    unlink(path);
    Line line;
    while (source_line(source, &line))
        assert_true(line.number <= 2);
    g_autoptr(GError) error = NULL;
    assert_false(source_check(source, &error));
    assert_non_null(strstr(error->message, "line 3 exceeds the limit"));
}

static void test_event_names(void **state G_GNUC_UNUSED)
{
    assert_true(event_matches("cycles:ppp", "cycles"));
    assert_true(event_matches("cpu_core/cycles/u", "cycles"));
    assert_true(event_matches("cpu_atom/cycles:P/", "cycles"));
    assert_true(event_matches("cpu-clock/period=1000/", "cpu-clock"));
    assert_false(event_matches("sched:sched_switch", "sched"));
    assert_false(event_matches("ref-cycles", "cycles"));
}

static void test_folder_is_runs_in_order_of_name(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *second = g_build_filename(folder, "run10", NULL);
    g_autofree char *first = g_build_filename(folder, "run9", NULL);
    g_file_set_contents(first, "main;a 2\n", -1, NULL);
    g_file_set_contents(second, "main;a 4\n", -1, NULL);
    g_autoptr(Profile) profile = formats_read_runs(folder, NULL, NULL);
    assert_stacks(profile, "main;a 3\n");
    assert_near(profile_run(profile, 0)->samples, 2, 0);

    g_file_set_contents(second, "#0  0x01 in main () at a.c:1\n", -1, NULL);
    g_autoptr(GError) error = NULL;
    assert_null(formats_read_runs(folder, NULL, &error));
    assert_non_null(strstr(error->message, "repeats of one measurement"));
    unlink(first);
    unlink(second);
    rmdir(folder);
}

static void test_impossible_costs_are_refused(void **state)
{
    assert_refused("main;a 1e308\nmain;b 1e308\n", "gives a a cost of 1e+308, beyond the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_saved_and_pasted_forms_read_alike),
        cmocka_unit_test(test_text_around_is_noted_and_amid_is_damage),
        cmocka_unit_test(test_gzip_whole_cut_off_and_corrupt),
        cmocka_unit_test(test_what_is_no_profile_is_named),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_event_names),
        cmocka_unit_test(test_folder_is_runs_in_order_of_name),
        cmocka_unit_test(test_impossible_costs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
