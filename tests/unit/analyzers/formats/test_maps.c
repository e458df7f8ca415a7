#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define MAPPED "__stp_call_mmap_callbacks:1: pid 7, a/l/o/p/path "
#define LOG                                                                                        \
    MAPPED "0x1000  0x1000  0x0  r-xp  /missing/old\n"                                             \
           "__stp_utrace_task_finder_target_exec:2: *** entering tgt=0\n"                          \
           "__stp_call_callbacks:3: entering tgt=0 tsk=0 pid=7 register_p=0 process_p=1\n"         \
           "| " MAPPED "0x1000 0x4000 0x0 r-xp /missing/new app | |\n" MAPPED                      \
           "0x2000  0x1000  0x0  rw-p  /missing/data\n"

static void assert_lists_spaces(const char *log)
{
    g_autofree char *path = temporary_file(log, strlen(log));
    g_autoptr(GPtrArray) spaces = NULL;
    g_autoptr(Profile) profile = formats_read_any(path, NULL, &spaces, NULL);
    unlink(path);
    assert_int_equal(profile->stacks->len, 0);
    assert_int_equal(spaces->len, 2);
    const AddressSpace *after = spaces->pdata[1];
    assert_string_equal(after->program, "/missing/new app");
    assert_int_equal(after->execs, 1);
    assert_int_equal(after->regions->len, 3);
    assert_int_equal(g_array_index(after->regions, MappedRegion, 2).extent.start, 0x3000);
    assert_int_equal(g_array_index(after->regions, MappedRegion, 2).extent.offset, 0x2000);
}

static void test_exec_starts_a_new_address_space(void **state G_GNUC_UNUSED)
{
    assert_lists_spaces(LOG);
    g_autofree char *pasted = g_strdup(LOG);
    assert_lists_spaces(g_strdelimit(pasted, "\n", ' '));
    assert_refused(LOG, "mappings and no samples");
}

static Profile *read_with_maps(const char *text, const char *maps)
{
    return try_read_bytes(text, strlen(text), &(ReadOptions){.maps = maps}, NULL);
}

static void test_missing_files_name_addresses_by_object(void **state G_GNUC_UNUSED)
{
    g_autofree char *path = temporary_file(LOG, strlen(LOG));
    g_autoptr(Profile) profile = read_with_maps("main;0x1010 2\nmain;0x1020 1\n0x9000;f 5\n", path);
    unlink(path);
    assert_stacks(profile, "[unknown];f 5\nmain;[new app] 3\n");
    assert_null(read_with_maps("a;b 1\n", "/dev/null"));
}

static void test_proc_maps_name_functions(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup_printf(
        "app 1 5.1: cycles: \n\t%16" PRIxPTR " [unknown] ([unknown])\n\n", (uintptr_t)has_note);
    g_autoptr(Profile) profile = read_with_maps(text, "/proc/self/maps");
    assert_stacks(profile, "has_note 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_exec_starts_a_new_address_space),
        cmocka_unit_test(test_missing_files_name_addresses_by_object),
        cmocka_unit_test(test_proc_maps_name_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
