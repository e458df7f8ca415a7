#include "tests/support/unit.h"

#include "analyzers/profile/costs.h"
#include "tests/support/profile_text.h"

#define TITLES                                                                                     \
    "# Overhead  Command  Shared Object  Symbol\n"                                                 \
    "# ........  .......  .............  ......\n#\n"
#define CHILDREN_TITLES                                                                            \
    "# Children      Self  Command  Shared Object  Symbol\n"                                       \
    "# ........  ........  .......  .............  ......\n#\n"
#define END "\n\n#\n# (Tip: none)\n#\n"
#define WALK_ROW "    80.00%  app      app            [.] walk\n"
#define SCAN_ROW "    20.00%  app      app            [.] scan\n"

/* What every drawing below is of. */
#define STACKS "main;scan 20\nmain;scan;walk 60\nmain;walk 20\n"

#define FRACTAL_CALLEE                                                                             \
    TITLES WALK_ROW "            |\n"                                                              \
                    "            ---walk\n"                                                        \
                    "               |\n"                                                           \
                    "               |--75.00%--scan\n"                                             \
                    "               |          main\n"                                             \
                    "               |\n"                                                           \
                    "                --25.00%--main\n\n" SCAN_ROW "            |\n"                \
                    "            ---scan\n"                                                        \
                    "               main\n" END

#define GRAPH_CALLER                                                                               \
    TITLES WALK_ROW "            |\n"                                                              \
                    "            ---main\n"                                                        \
                    "               |\n"                                                           \
                    "               |--60.00%--scan\n"                                             \
                    "               |          walk\n"                                             \
                    "               |\n"                                                           \
                    "                --20.00%--walk\n\n" SCAN_ROW "            |\n"                \
                    "            ---main\n"                                                        \
                    "               scan\n" END

#define CHILDREN_CALLER                                                                            \
    CHILDREN_TITLES "   100.00%     0.00%  app      app            [.] main\n"                     \
                    "            |\n"                                                              \
                    "            ---main\n"                                                        \
                    "               |\n"                                                           \
                    "               |--80.00%--scan\n"                                             \
                    "               |          |\n"                                                \
                    "               |           --60.00%--walk\n"                                  \
                    "               |\n"                                                           \
                    "                --20.00%--walk\n\n"                                           \
                    "    80.00%    20.00%  app      app            [.] scan\n"                     \
                    "            |\n"                                                              \
                    "            |--60.00%--scan\n"                                                \
                    "            |          walk\n"                                                \
                    "            |\n"                                                              \
                    "             --20.00%--main\n"                                                \
                    "                       scan\n\n"                                              \
                    "    80.00%    80.00%  app      app            [.] walk\n"                     \
                    "            |\n"                                                              \
                    "            ---main\n"                                                        \
                    "               |\n"                                                           \
                    "               |--60.00%--scan\n"                                             \
                    "               |          walk\n"                                             \
                    "               |\n"                                                           \
                    "                --20.00%--walk\n" END

static const char *const DRAWINGS[] = {FRACTAL_CALLEE, GRAPH_CALLER, CHILDREN_CALLER};

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static void test_trees_read_alike_however_they_were_saved(void **state)
{
    static const char *const changes[][2] = {
        {"^$", ""},           {"\\s+", " "}, {" +", " "}, {"^ +", ""}, {"(\\d)\\.(\\d)", "\\1,\\2"},
        {"(%--|---)", "\\1 "}};
    for (size_t i = 0; i < G_N_ELEMENTS(DRAWINGS); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(changes); k++) {
            g_autofree char *text = replace(DRAWINGS[i], changes[k][0], changes[k][1]);
            assert_reads_as(text, STACKS);
        }
    }
}

static void test_chains(void **state)
{
    assert_reads_as(TITLES WALK_ROW "60.00% main;scan;walk\n20.00% main;walk\n" SCAN_ROW
                                    "20.00% main;scan\n" END,
                    STACKS);
    assert_reads_as(TITLES WALK_ROW "300 walk;scan;main\n100 walk;main\n" SCAN_ROW
                                    "100 scan;main\n" END,
                    STACKS);
    assert_reads_as(TITLES WALK_ROW "       60.00%\n     walk\n     scan\n     main\n\n"
                                    "       20.00%\n     walk\n     main\n\n" SCAN_ROW
                                    "       20.00%\n     scan\n     main\n" END,
                    STACKS);
}

static void test_pruned_branches_invent_no_caller(void **state)
{
    assert_reads_as(TITLES "   100.00%  app      app            [.] walk\n"
                           "            ---main\n"
                           "               |--70.00%--scan\n"
                           "               |          walk\n"
                           "                --20.00%--walk\n" END,
                    "main;[...];walk 10\nmain;scan;walk 70\nmain;walk 20\n");
    assert_reads_as(TITLES WALK_ROW "            ---walk\n"
                                    "               |--75.00%--scan\n"
                                    "                --25.00%--[...] (inlined)\n" END,
                    "[remainder] 20\nscan;walk 60\nwalk 20\n");
}

static void test_frames_are_the_symbols_of_rows(void **state)
{
    g_autoptr(Profile) profile = read_text(FRACTAL_CALLEE);
    assert_string_equal(symbol_at(profile, 0, 1)->name, "scan");
    assert_string_equal(symbol_at(profile, 0, 1)->object, "app");
    assert_string_equal(profile->unit, UNIT_PERCENT);
}

static void test_children_are_stated(void **state)
{
    g_autoptr(Profile) profile = read_text(
        "# Samples: 2K of event 'cpu-clock:u'\n# Event count (approx.): 5000\n" CHILDREN_TITLES
        "    90.00%     0.00%  app      app            [.] main\n"
        "    40.00%    40.00%  app      app            [.] walk\n" END);
    assert_string_equal(profile->unit, UNIT_NANOSECONDS);
    assert_stacks(profile, "[remainder] 3000\nwalk 2000\n");
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){0});
    g_autofree SymbolId *ranking = costs_ranking(costs, true);
    assert_string_equal(profile_symbol(costs->table, ranking[0])->name, "main");
    assert_near(costs->symbols[ranking[0]].inclusive, 4500, 1e-9);
    assert_near(costs->samples, 2000, 0);
}

static void test_layouts(void **state)
{
    static const char *const tables[] = {
        "# Symbol  Overhead  Command\n  [.] f<a, b>   100.00%  my app\n",
        "# Overhead,Command,Symbol\n 100.00% ,my app ,[.] f<a, b>\n",
        "# Overhead Command Shared Object Symbol\n100.00% my app a.out (deleted) [.] f<a, b>\n",
        "# Overhead  Samples  Pid:Command  Symbol\n 100.00%  7  2:my app  0x1 B [k] f<a, b>\n",
        "# comm: my app\n# Overhead  Symbol\n 100.00%  [.] f<a, b>\n",
        "# Overhead  Command / Symbol\n  100.00%   my app\n     100.00%   [.] f<a, b>\n",
        "$ perf report -q\n  100.00%  my app  a.out  [.] f<a, b>\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(Profile) profile = read_text(tables[i]);
        assert_stacks(profile, "f<a, b> 100\n");
        assert_string_equal(profile_stack(profile, 0)->origin->process, "my app");
        assert_false(profile->damaged);
    }
}

static void test_events(void **state)
{
    static const char *const reports[] = {
        "# Samples: 9  of event 'cycles'\n" TITLES SCAN_ROW END
        "# Samples: 9  of event 'faults:u'\n" TITLES WALK_ROW END,
        "# Samples: 9  of events 'anon group { cycles, faults:u }'\n" TITLES
        "  20.00%  0.00%  app  app  [.] scan\n  0.00%  80.00%  app  app  [.] walk\n" END,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        assert_reads_as(reports[i], "[remainder] 80\nscan 20\n");
        g_autoptr(Profile) faults =
            try_read_bytes(reports[i], strlen(reports[i]), &(ReadOptions){.event = "faults"}, NULL);
        assert_stacks(faults, "[remainder] 20\nwalk 80\n");
    }
}

static void test_rounding_up_leaves_large_rows_as_printed(void **state)
{
    assert_reads_as(TITLES
                    "  99.99%  a  a  [.] f\n  0.01%  a  a  [.] g\n  0.01%  a  a  [.] h\n" END,
                    "f 99.99\ng 0.005\nh 0.005\n");
}

static void test_bad_reports(void **state)
{
    assert_damaged(TITLES WALK_ROW, "cut off after line 4");
    assert_damaged(TITLES WALK_ROW "    20.00%  app      a\n" END, "line 5");
    assert_refused(TITLES WALK_ROW WALK_ROW END, "160.00%");
    assert_refused("# Event count (approx.): 9\n# Children  Symbol\n 50.00%  [.] f\n", "no Self");
    assert_refused("# Samples: 0  of event 'cycles'\n" TITLES END, "no samples");
}

/* Whatever is left of a report, its shares still make a whole. */
static void test_mangled_reports(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int turn = 0; turn < 600; turn++) {
        g_autofree char *text = replace(DRAWINGS[turn % 3], turn % 2 ? "\\s+" : " ", " ");
        const int length = (int)strlen(text);
        for (int i = 0; i < 4; i++)
            text[g_rand_int_range(random, 0, length)] = " \n|-%#9["[g_rand_int_range(random, 0, 8)];
        g_autoptr(GError) error = NULL;
        g_autoptr(Profile) profile = try_read_bytes(text, (size_t)length, NULL, &error);
        if (!profile || !g_str_equal(profile->unit, UNIT_PERCENT))
            continue;
        g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){0});
        assert_near(costs->total, 100, 1e-6);
    }
}

static void test_trees_of_two_styles_are_damage(void **state)
{
    g_autoptr(Profile) profile =
        read_text(TITLES WALK_ROW "            ---walk\n\n" SCAN_ROW
                                  "            20.00%\n                scan\n" END);
    assert_true(profile->damaged);
    assert_stacks(profile, "scan 20\nwalk 80\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_trees_read_alike_however_they_were_saved),
        cmocka_unit_test(test_chains),
        cmocka_unit_test(test_pruned_branches_invent_no_caller),
        cmocka_unit_test(test_frames_are_the_symbols_of_rows),
        cmocka_unit_test(test_children_are_stated),
        cmocka_unit_test(test_layouts),
        cmocka_unit_test(test_events),
        cmocka_unit_test(test_rounding_up_leaves_large_rows_as_printed),
        cmocka_unit_test(test_bad_reports),
        cmocka_unit_test(test_mangled_reports),
        cmocka_unit_test(test_trees_of_two_styles_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
