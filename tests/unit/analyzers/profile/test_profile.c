#include "analyzers/profile/profile.h"
#include "tests/support/stacks.h"
#include "tests/support/unit.h"

static void test_equal_content_has_one_id(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    char object[] = "app";
    const SymbolId first = profile_add_symbol(profile, "f", object, NULL);
    object[0] = 'o';
    assert_int_not_equal(profile_add_symbol(profile, "f", object, NULL), first);
    assert_int_equal(profile_add_symbol(profile, "f", "app", ""), first);
    assert_string_equal(profile_symbol(profile, first)->object, "app");

    const StackId stack = add_path(profile, "main;f", 1);
    assert_int_not_equal(add_path_from(profile, (Origin){.thread = "io"}, "main;f", 1), stack);
    assert_int_equal(add_path(profile, "main;f", 2), stack);
    assert_near(profile_stack(profile, stack)->weight, 3, 0);
}

static void test_an_empty_stack_is_unknown(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    assert_int_equal(add_path(profile, "", 1), add_path(profile, SYMBOL_UNKNOWN, 1));
}

static void test_a_stack_has_one_cell_in_each_run(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "f", 1);
    add_path(profile, "f", 2);
    profile_add_run(profile);
    add_path(profile, "f", 4);
    assert_int_equal(profile->cells->len, 2);
    assert_near(g_array_index(profile->cells, Cell, 0).weight, 3, 0);
    assert_near(g_array_index(profile->cells, Cell, 1).weight, 4, 0);
    assert_near(profile_run(profile, 0)->samples, 2, 0);
}

static void test_appending_keeps_runs_notes_and_damage(void **state)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    add_path(profile, "main;f", 2);
    Profile *other = profile_new(NULL, NULL);
    add_path(other, "g", 1);
    profile_add_run(other)->wall_ns = 9;
    const StackId stack = add_path(other, "main;f", 4);
    other->damaged = true;
    profile_note(other, "Cut off.");
    assert_int_equal(stack, 1);
    profile_append(profile, other);
    profile_free(other);

    assert_int_equal(profile->runs->len, 3);
    assert_int_equal(profile->stacks->len, 2);
    assert_near(profile_stack(profile, 0)->weight, 6, 0);
    assert_near(profile_stack(profile, 0)->samples, 2, 0);
    assert_near(profile_run(profile, 2)->wall_ns, 9, 0);
    assert_true(profile->damaged);
    assert_string_equal(profile->notes->pdata[0], "Cut off.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_equal_content_has_one_id),
        cmocka_unit_test(test_an_empty_stack_is_unknown),
        cmocka_unit_test(test_a_stack_has_one_cell_in_each_run),
        cmocka_unit_test(test_appending_keeps_runs_notes_and_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
