#include "tests/support/unit.h"

#include "analyzers/symbols/line_table.h"
#include "tests/support/compile.h"

#include <elfutils/libdw.h>

/* libdw, on a copy of its own, says what each address should give. */
static void compare_with_libdw(const char *path)
{
    g_autoptr(Image) reference = image_open(path, true);
    g_autoptr(Image) image = image_open(path, true);
    Dwarf *dwarf = dwarf_begin_elf(reference->elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    assert_int_equal(dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &die, NULL), 0);
    const Elf_Data *lines = image_debug_section(image, "line");
    LineTable *table = line_table_take(image, lines->d_buf, lines->d_size);
    uint32_t compared = 0;
    Dwarf_Addr base, low, high;
    SourceLine found;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &low, &high)) > 0;)
        for (uint64_t address = low; address < high; address++) {
            Dwarf_Line *row = dwarf_getsrc_die(&die, address);
            assert_int_equal(line_table_find(table, address, &found), row != NULL);
            int line;
            size_t file;
            Dwarf_Files *files;
            if (dwarf_lineno(row, &line) != 0 || dwarf_line_file(row, &files, &file) != 0)
                continue;
            assert_int_equal(found.line, line);
            assert_int_equal(found.file, file);
            compared++;
        }
    assert_true(compared > 1000);
    assert_false(line_table_find(table, 1, &found));
    assert_false(line_table_find(table, UINT64_MAX, &found));
    line_table_free(table);
    dwarf_end(dwarf);
}

static const char *build(Workshop *workshop, const char *flags)
{
    workshop_run(workshop,
                 "cc -O2 -shared -fPIC -w %s -I\"$ROOT\" $(pkg-config --cflags glib-2.0) "
                 "\"$ROOT/analyzers/symbols/line_table.c\" -o subject",
                 flags);
    return workshop_path(workshop, "subject");
}

static void test_agrees_with_libdw_at_every_address(void **state)
{
    compare_with_libdw(build(*state, "-gdwarf-3"));
    compare_with_libdw(build(*state, "-gdwarf-4"));
    compare_with_libdw(build(*state, "-gdwarf-5"));
}

static void test_damage_stays_within_the_unit(void **state)
{
    g_autoptr(Image) image = image_open(build(*state, "-g"), true);
    const uint64_t address = workshop_symbol(*state, "subject", "line_table_find", NULL);
    const Elf_Data *lines = image_debug_section(image, "line");
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    uint32_t answered = 0;
    for (int turn = 0; turn < 2000; turn++) {
        g_autofree uint8_t *bytes = g_memdup2(lines->d_buf, lines->d_size);
        bytes[g_rand_int(chance) % (turn % 2 ? 32 : lines->d_size)] = (uint8_t)g_rand_int(chance);
        LineTable *table = line_table_take(image, bytes, lines->d_size);
        SourceLine found;
        answered += line_table_find(table, address, &found);
        line_table_free(table);
    }
    assert_in_range(answered, 500, 1999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_agrees_with_libdw_at_every_address, workshop_setup,
                                        workshop_teardown),
        cmocka_unit_test_setup_teardown(test_damage_stays_within_the_unit, workshop_setup,
                                        workshop_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
