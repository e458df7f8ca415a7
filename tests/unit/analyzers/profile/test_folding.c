#include "tests/support/unit.h"

#include "analyzers/profile/costs.h"
#include "analyzers/profile/folding.h"
#include "tests/support/profile_text.h"

static void add(Profile *profile, const char *name, const char *object, double weight)
{
    const FrameId frame = profile_add_named_frame(profile, name, object);
    profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, &frame, 1), weight, 1);
}

static void test_unnamed_code_takes_its_objects_name(void **state)
{
    g_autoptr(Profile) profile = profile_new("", UNIT_SAMPLES);
    add(profile, SYMBOL_UNKNOWN, "/usr/lib/libz.so.1.2.13", 1);
    add(profile, "[libz.so.1]", "libz.so.1", 2);
    add(profile, SYMBOL_UNKNOWN, "[kernel.kallsyms]", 4);
    add(profile, SYMBOL_UNKNOWN, NULL, 8);
    g_autoptr(CostVector) folded = costs_from_profile(profile, &(CostView){0});
    assert_int_equal(folded->symbol_count, 3);
    assert_stacks(folded->table, "[kernel] 4\n[libz.so] 3\n[unknown] 8\n");

    g_autoptr(CostVector) exact = costs_from_profile(profile, &(CostView){.exact_names = true});
    assert_int_equal(exact->symbol_count, 4);
    assert_string_equal(profile_symbol(exact->table, 0)->name, SYMBOL_UNKNOWN);
}

static void test_patterns_take_names_that_are_not_utf8(void **state)
{
    assert_false(name_matches("*a?b", "caf\xe9"));
    assert_true(name_matches("*f\xe9", "caf\xe9(int)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_patterns_take_names_that_are_not_utf8),
        cmocka_unit_test(test_unnamed_code_takes_its_objects_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
