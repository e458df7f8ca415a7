#include "analyzers/profile/pairing.h"
#include "tests/support/stacks.h"
#include "tests/support/unit.h"

/* Each of the space-separated symbols costs its place in the list, counting from 1. */
static CostVector *costs_of(const char *symbols)
{
    g_autoptr(Profile) profile = profile_new(NULL, NULL);
    g_auto(GStrv) names = g_strsplit(symbols, " ", -1);
    for (int i = 0; names[i]; i++)
        add_path(profile, names[i], i + 1);
    return usual_costs(profile);
}

/* `expected` has, for each symbol of the base, its partner's place or 0; "!" if it changed object.
 */
static void assert_pairs(const char *base_symbols, const char *new_symbols, const char *expected)
{
    g_autoptr(CostVector) base = costs_of(base_symbols);
    g_autoptr(CostVector) new_costs = costs_of(new_symbols);
    g_autoptr(Pairing) pairing = pairing_new(base, new_costs);
    g_autoptr(GString) found = g_string_new(NULL);
    for (SymbolId id = 0; id < base->symbol_count; id++) {
        const PairId pair = pairing->of_symbol[SIDE_BASE][id];
        g_string_append_printf(found, "%.0f%s", pairing_cost(pairing, pair, SIDE_NEW, false),
                               pairing->pairs[pair].changed_object ? "!" : "");
    }
    assert_string_equal(found->str, expected);
}

static void test_names_pair_whatever_their_program_is_called(void **state)
{
    assert_pairs("f|old g.isra.0|old gone|old", "fresh|new g|new f|new", "320");
    assert_pairs("[old]|old", "f|libc.so [new]|new", "2");
}

static void test_objects_and_files_settle_collisions(void **state)
{
    assert_pairs("f|liba.so f|libb.so", "f|libb.so f|liba.so", "21");
    assert_pairs("f|app|x/a.c f|app|x/b.c", "f|app|y/b.c f|app|y/a.c", "21");
    assert_pairs("f|old f|libb.so main|old", "f|libb.so f|new main|new", "213");
    assert_pairs("f|app|a.c f|app|b.c", "f|app|c.c", "01");
}

static void test_a_move_to_another_object_is_marked(void **state)
{
    assert_pairs("f|app main|app", "f|libf.so main|app", "1!2");
}

static void test_the_order_of_symbols_does_not_matter(void **state)
{
    for (uint32_t seed = 1; seed <= 5; seed++) {
        g_autoptr(Profile) profile = random_profile(seed, 0);
        g_autoptr(Profile) shuffled = random_profile(seed, seed);
        g_autoptr(CostVector) base = usual_costs(profile);
        g_autoptr(CostVector) new_costs = usual_costs(shuffled);
        g_autoptr(Pairing) pairing = pairing_new(base, new_costs);
        assert_int_equal(pairing->count, base->symbol_count);
        for (PairId pair = 0; pair < pairing->count; pair++)
            assert_near(pairing_cost(pairing, pair, SIDE_NEW, true),
                        pairing_cost(pairing, pair, SIDE_BASE, true), 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_pair_whatever_their_program_is_called),
        cmocka_unit_test(test_objects_and_files_settle_collisions),
        cmocka_unit_test(test_a_move_to_another_object_is_marked),
        cmocka_unit_test(test_the_order_of_symbols_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
