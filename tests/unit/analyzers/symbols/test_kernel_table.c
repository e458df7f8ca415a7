#include "tests/support/unit.h"

#include "analyzers/symbols/kallsyms.h"
#include "analyzers/symbols/kernel_table.h"
#include "tests/support/profile_text.h"

#include <unistd.h>

#define KERNEL                                                                                     \
    "1000 t __do_sys_read\n1000 T sys_read\n1100 T sys_write\n1200 T _etext\n"                     \
    "8000 t first\t[btrfs]\n8100 t last\t[btrfs]\n"

static Kallsyms *open_list(const char *text, GBytes *table, char **path)
{
    *path = temporary_file(text, strlen(text));
    return kallsyms_open(*path, table);
}

static GBytes *table_of(const char *text)
{
    g_autofree char *path = NULL;
    Kallsyms *kallsyms = open_list(text, NULL, &path);
    GBytes *table = kallsyms_make_table(kallsyms);
    kallsyms_free(kallsyms);
    unlink(path);
    return table;
}

static void test_only_lasting_code_comes_from_the_table(void **state)
{
    g_autoptr(GBytes) table = table_of(KERNEL "9000 t gone\t[bpf]\n9100 t gone_too\t[bpf]\n");
    assert_true(kernel_table_is_valid(table));
    Function function;
    assert_true(kernel_table_find(table, 0x10ff, &function));
    assert_string_equal(function.name, "sys_read");
    assert_true(kernel_table_find(table, 0x8000, &function));
    assert_string_equal(function.origin, "[btrfs]");
    assert_false(kernel_table_find(table, 0x1200, &function));

    g_autofree char *path = NULL;
    Kallsyms *later = open_list(KERNEL "8800 t added\t[bpf]\n9000 t other\t[bpf]\n", table, &path);
    uint64_t offset;
    assert_string_equal(kallsyms_find(later, 0x1104, &offset)->name, "sys_write");
    assert_int_equal(offset, 4);
    assert_string_equal(kallsyms_find(later, 0x8100, &offset)->name, "last");
    assert_string_equal(kallsyms_find(later, 0x8800, &offset)->name, "added");
    assert_string_equal(kallsyms_find(later, 0x9000, &offset)->name, "other");
    kallsyms_free(later);
    unlink(path);
}

static void test_a_recording_of_another_boot_shifts_the_table(void **state)
{
    g_autoptr(GBytes) table = table_of("0f00 T _stext\n0f00 T _text\n" KERNEL);
    Kallsyms *kallsyms = kallsyms_open("/missing", table);
    uint64_t offset;
    kallsyms_anchor(kallsyms, "_text", 0x10f00);
    assert_string_equal(kallsyms_find(kallsyms, 0x11104, &offset)->name, "sys_write");
    assert_int_equal(offset, 4);
    assert_null(kallsyms_find(kallsyms, 0x18000, &offset));
    kallsyms_anchor(kallsyms, "_text", 0xf00);
    assert_string_equal(kallsyms_find(kallsyms, 0x8000, &offset)->name, "first");
    kallsyms_free(kallsyms);
}

static void test_hidden_addresses_make_no_table(void **state)
{
    assert_null(table_of("0000 T _text\n0000 T sys_read\n"));
}

static void test_any_damage_is_seen(void **state)
{
    g_autoptr(GBytes) table = table_of(KERNEL);
    const size_t size = g_bytes_get_size(table);
    for (size_t at = 0; at < size; at++) {
        char *bytes = g_memdup2(g_bytes_get_data(table, NULL), size);
        g_autoptr(GBytes) cut = g_bytes_new(bytes, at);
        bytes[at] ^= 1;
        g_autoptr(GBytes) changed = g_bytes_new_take(bytes, size);
        assert_false(kernel_table_is_valid(cut));
        assert_false(kernel_table_is_valid(changed));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_lasting_code_comes_from_the_table),
        cmocka_unit_test(test_a_recording_of_another_boot_shifts_the_table),
        cmocka_unit_test(test_hidden_addresses_make_no_table),
        cmocka_unit_test(test_any_damage_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
