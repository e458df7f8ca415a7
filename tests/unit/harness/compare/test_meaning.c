/* What is named, and what is only moved, when the truth is known. */
#include "tests/support/unit.h"

#include "tests/support/simulation.h"

#define REST "main:1;p 20, main:2;q 15, main:3;r 10, main:4;s 8, main:5;t 5, main:6;u 3, "

#define FAULT "asm_exc_page_fault@[kernel];clear_page@[kernel]"

typedef struct {
    const char *what;
    const char *base;
    const char *changed;
    const char *regressions;
    const char *moved; /* one of them; NULL where there must be none */
    const char *via;   /* the first caller of the first finding, or NULL */
} Scenario;

static const Scenario SCENARIOS[] = {
    {"nothing", REST "main;a 10", REST "main;a 10", "", NULL, NULL},
    {"one function", REST "main;a 10", REST "main;a 20", "a", NULL, "main"},
    {"two functions", REST "main;a 10, main;b 6", REST "main;a 25, main;b 14", "a, b", NULL, NULL},
    {"page faults that fall on another function",
     REST "main;clear 2, main;clear;" FAULT " 12, main;fill 10",
     REST "main;clear 2, main;fill 10, main;fill;" FAULT " 12", "", "fill", NULL},
    {"more page faults", REST "main;clear;" FAULT " 12, main;fill 10",
     REST "main;clear;" FAULT " 12, main;fill 10, main;fill;" FAULT " 30", "clear_page", NULL,
     NULL},
    {"a new function", REST "main;a 10", REST "main;a 10, main;a;fresh 4", "fresh", NULL, "a"},
    {"the function that is the run", "main;a 95, main;b 5", "main;a 160, main;b 5", "a", NULL,
     NULL},
    {"everything", "main;a 20, main;b 20, main;c 10, main;d 10, main;e 5",
     "main;a 30, main;b 30, main;c 15, main;d 15, main;e 7.5", "*", NULL, NULL},
    {"a helper, through its smaller caller",
     REST "main;big;help 20, main;small;help 1, main;small 2",
     REST "main;big;help 20, main;small;help 16, main;small 2", "help", NULL, "small"},
    {"a function called twice as often",
     REST "main;job;f 4, main;job;f;x 6, main;job;f;y 5, main;job 5",
     REST "main;job;f 8, main;job;f;x 12, main;job;f;y 10, main;job 5", "f", NULL, "job"},
    {"the same, with no cost of its own", REST "main;f;x 6, main;f;y 5, main;g;x 9",
     REST "main;f;x 12, main;f;y 10, main;g;x 9", "f", NULL, "main"},
    {"a blow-up", REST "main;find;setup;next 1, main;find;setup 0.5, main;find 4",
     REST "main;find;setup;next 150, main;find;setup 40, main;find 4", "next", NULL, "setup"},
    {"a caller of code that all share",
     "main;a;+spin 4, main;b;+spin 40, main;c;+spin 30, main;d;+spin 26",
     "main;a;+spin 8, main;b;+spin 40, main;c;+spin 30, main;d;+spin 26", "a", NULL, "main"},
    {"under recursion", REST "main;walk;walk;walk;visit 3, main;walk;visit 2, main;walk 5",
     REST "main;walk;walk;walk;visit 9, main;walk;visit 6, main;walk 5", "visit", NULL, "walk"},

    {"beside an equal improvement", REST "main:7;a 10, main:8;b 20",
     REST "main:7;a 20, main:8;b 10", "a", NULL, NULL},
    {"the same, through a shared helper", REST "main;a;spin 10, main;b;spin 20",
     REST "main;a;spin 20, main;b;spin 10", "a", NULL, NULL},
    {"the same, both inlined", REST "main:7;+a 10, main:8;+b 20", REST "main:7;+a 20, main:8;+b 10",
     "a", NULL, NULL},
    {"a new function beside an improvement", REST "main:7;b 20",
     REST "main:7;b 10, main:8;fresh 10", "fresh", NULL, NULL},
    {"beside a function that is gone", REST "main:7;a 10, main:8;b 10", REST "main:7;a 20", "a",
     NULL, NULL},

    {"a rename", REST "main;old 10", REST "main;young 10", "", "young", NULL},
    {"a rename with no stacks", "p 20, q 30, old 10", "p 20, q 30, young 10", "", "young", NULL},
    {"a renamed caller", REST "main;old;x 10, main;old;y 5", REST "main;young;x 10, main;young;y 5",
     "", "young", NULL},
    {"both renamed", REST "main;f;g 10, main;f 4", REST "main;h;i 10, main;h 4", "", "i", NULL},
    {"a rename that got slower", REST "main;old 10", REST "main;young 25", "young", NULL, NULL},
    {"a new wrapper", REST "main;x 10", REST "main;wrap;x 10", "", "wrap", NULL},
    {"inlined", REST "main;f;g 10, main;f 4", REST "main;f 14", "", "f", NULL},
    {"inlined, with debug info", REST "main;f;g 10, main;f 4", REST "main;f;+g 10, main;f 4", "",
     "g", NULL},
    {"no longer inlined", REST "main;f 14", REST "main;f;g 10, main;f 4", "", "g", NULL},
    {"inlined in one caller", REST "main;f;g 10, main;f 4, main;h;g 8",
     REST "main;f 14, main;h;g 8", "", "f", NULL},
    {"all inlined", REST "main;f;g;h 10, main;f;g 5, main;k 6, main 1", REST "main 22", "", "main",
     NULL},
    {"two hosts that no longer inline",
     REST "main;drive 24, main;drive;block 27, main;drive;block;x 20",
     REST "main;drive;copy 24, main;drive;block;send 27, main;drive;block;x 20", "", "send", NULL},
    {"the few lasting functions no longer inline",
     "main;a 60, main;b 50, main;c 40, main;x 5, main;y 5",
     "main;a 15, main;a;f 45, main;b 15, main;b;g 35, main;c 10, main;c;h 30, main;x 5, main;y 5",
     "", "f", NULL},
    {"split into two", REST "main;work 12", REST "main;first 7, main;second 5", "", "first", NULL},
    {"split by a tail call", REST "main:7;work 12", REST "main:7;work 5, main:7;finish 7", "",
     "finish", NULL},
    {"split, by name", REST "main:7;work 12", REST "main:7;work 5, main:8;work_rest 7", "",
     "work_rest", NULL},
    {"no longer a tail call", REST "main;f 4, main;g 10", REST "main;f 4, main;f;g 10", "", "f",
     NULL},
    {"now a tail call, with callees", REST "main:7;f 4, main:7;f;x 10",
     REST "main:7;f 4, main:7;g;x 10", "", "g", NULL},
    {"a new caller of shared code", REST "main:7;f;x 30, main;h;y 30",
     REST "main:7;f;x 30, main;h;y 30, main:8;g;x 5, main:8;g;y 5", "g", NULL, "main"},
    {"an inline function that a library took along", REST "main;f;+mix 10, main;f 2",
     REST "main;f@libf.so;+mix@libf.so 9, main;+mix 1, main;f@libf.so 2", "", "f", NULL},
    {"split into a call and a tail call", REST "main:7;work;spin 12",
     REST "main:7;work;first;spin 6, main:7;second;spin 6", "", "second", NULL},
    {"a new entry in a table of pointers", REST "main:7;add 9, main:7;mul 20",
     REST "main:7;add 9, main:7;mul 10, main:7;trace 10", "trace", NULL, NULL},
    {"a new user of a helper that another uses less", REST "main:7;b;spin 20",
     REST "main:7;b;spin 10, main:8;audit;spin 10", "audit", NULL, NULL},
    {"two users of one helper", "main;a;spin 10, main;b;spin 6, main;c;spin 60",
     "main;a;spin 30, main;b;spin 20, main;c;spin 60", "a, b", NULL, NULL},
    {"under a renamed caller", REST "main;old;x 10, main;old;y 15",
     REST "main;young;x 22, main;young;y 15", "x", NULL, "young"},
    {"split, with inlined code now charged to its hosts", REST "main:7;f;+mix 20, main:8;g;+mix 10",
     REST "main:7;f;+mix 7, main:7;f 3, main:7;f;rest;+mix 7, main:7;f;rest 3, main:8;g;+mix 10",
     "", "rest", NULL},
    {"into a library", REST "main;f 10", REST "main;f@libf.so 10", "", "f", NULL},

    {"a sleep", REST "main;a 10", REST "main;a 10, ~main;flush;nanosleep@libc.so 40", "flush", NULL,
     "main"},
    {"a longer sleep beside an idle pool",
     REST "~main;flush;nanosleep@libc.so 40, ~worker;idle;futex_wait@libc.so 808",
     REST "~main;flush;nanosleep@libc.so 90, ~worker;idle;futex_wait@libc.so 1208", "flush", NULL,
     NULL},
    {"a larger idle pool", REST "~worker;idle;futex_wait@libc.so 61",
     REST "~worker;idle;futex_wait@libc.so 488", "", NULL, NULL},
};

static bool meets(const Scenario *scenario, bool paired, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const Simulation simulation = {.random = random, .runs = 40, .noise = 0.03};
    Measurement *base = simulate(&simulation, scenario->base);
    g_autoptr(Comparison) comparison = compare_once(
        paired ? base : as_stored(base), simulate(&simulation, scenario->changed), paired, NULL);
    g_autofree char *regressions = names_of(comparison, FINDING_REGRESSION);
    g_autofree char *moved = names_of(comparison, FINDING_MOVED);
    g_auto(GStrv) each_moved = g_strsplit(moved, ", ", -1);
    const Finding *first = comparison->findings->len > 0 ? comparison->findings->pdata[0] : NULL;
    const char *via = first && first->via->len > 0 ? g_array_index(first->via, Place, 0).name : "";
    if (comparison->verdict == (*scenario->regressions ? VERDICT_REGRESSION : VERDICT_PASS) &&
        g_str_equal(regressions, scenario->regressions) &&
        (scenario->moved ? g_strv_contains((const char *const *)each_moved, scenario->moved)
                         : !*moved) &&
        (!scenario->via || g_str_equal(via, scenario->via)))
        return true;
    print_error("%s (%s, seed %u): verdict %d, regressions \"%s\", moved \"%s\", via \"%s\"\n",
                scenario->what, paired ? "interleaved" : "stored", seed, comparison->verdict,
                regressions, moved, via);
    return false;
}

static void test_every_scenario(void **state)
{
    int misses = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SCENARIOS); i++)
        for (guint32 seed = 1; seed <= 10; seed++)
            misses += !meets(&SCENARIOS[i], seed % 2, seed);
    assert_int_equal(misses, 0);
}

static Comparison *compare_under(SymbolRule rule, const char *base, const char *changed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const Simulation simulation = {.random = random, .runs = 40, .noise = 0.03};
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof rule);
    g_array_append_val(rules, rule);
    Policy policy = POLICY_UNSET;
    policy.rules = rules;
    Measurement *before = simulate(&simulation, base);
    return compare_once(before, simulate(&simulation, changed), true, &policy);
}

static void expect_under(SymbolRule rule, const char *base, const char *changed, const char *wanted)
{
    g_autoptr(Comparison) comparison = compare_under(rule, base, changed);
    g_autofree char *regressions = names_of(comparison, FINDING_REGRESSION);
    assert_string_equal(regressions, wanted);
    assert_int_equal(comparison->verdict, *wanted ? VERDICT_REGRESSION : VERDICT_PASS);
}

static void test_ignored_growth_counts_nowhere(void **state)
{
    const SymbolRule rule = {(char *)"log_*", NAN, NAN, true, NAN};
    const char *base = REST "main;log_line 2, main;log_line;format 3, main;a 5";
    expect_under(rule, base, REST "main;log_line 20, main;log_line;format 30, main;a 5", "");
    expect_under(rule, base, REST "main;log_line 20, main;log_line;format 30, main;a 12", "a");
}

static void test_a_wider_tolerance_holds_up_to_its_limit(void **state)
{
    const SymbolRule rule = {(char *)"parse*", 0.6, NAN, false, NAN};
    expect_under(rule, REST "main;parse 40", REST "main;parse 55", "");
    expect_under(rule, REST "main;parse 40", REST "main;parse 80", "parse");
}

static void test_a_rule_for_main_leaves_the_check_on(void **state)
{
    expect_under((SymbolRule){(char *)"m*", NAN, NAN, true, NAN}, REST "main;a 10",
                 REST "main;a 30", "a");
}

static void test_max_share_needs_no_change(void **state)
{
    expect_under((SymbolRule){(char *)"a", NAN, 0.2, false, NAN}, REST "main;a 30",
                 REST "main;a 30", "a");
    expect_under((SymbolRule){(char *)"a", NAN, 0.4, false, NAN}, REST "main;a 30",
                 REST "main;a 30", "");
}

static void test_a_rule_that_matches_nothing_is_pointed_out(void **state)
{
    g_autoptr(Comparison) comparison = compare_under(
        (SymbolRule){(char *)"prase", 0.3, NAN, false, NAN}, REST "main 1", REST "main 1");
    assert_int_equal(comparison->notes->len, 1);
    assert_non_null(strstr(comparison->notes->pdata[0], "\"prase\""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_scenario),
        cmocka_unit_test(test_ignored_growth_counts_nowhere),
        cmocka_unit_test(test_a_wider_tolerance_holds_up_to_its_limit),
        cmocka_unit_test(test_a_rule_for_main_leaves_the_check_on),
        cmocka_unit_test(test_max_share_needs_no_change),
        cmocka_unit_test(test_a_rule_that_matches_nothing_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
