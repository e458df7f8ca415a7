/* What must hold of any profile, tried on seeded random ones. */
#include "tests/support/unit.h"

#include "analyzers/formats/folded.h"
#include "analyzers/formats/native.h"
#include "analyzers/formats/pprof.h"
#include "tests/support/profile_text.h"
#include "tests/support/simulation.h"
#include "tests/support/stacks.h"

enum {
    SEEDS = 10
};

static void assert_same_costs(const CostVector *one, const CostVector *other, double slack)
{
    assert_int_equal(one->symbol_count, other->symbol_count);
    assert_near(one->total, other->total, slack);
    for (SymbolId id = 0; id < one->symbol_count; id++) {
        const SymbolCost *cost = cost_named(other, profile_symbol(one->table, id)->name);
        assert_non_null(cost);
        assert_near(cost->self, one->symbols[id].self, slack);
        assert_near(cost->inclusive, one->symbols[id].inclusive, slack);
    }
}

static CostVector *import(const void *bytes, size_t size)
{
    g_autoptr(Profile) profile = try_read_bytes(bytes, size, NULL, NULL);
    assert_true(profile && !profile->damaged);
    return usual_costs(profile);
}

static void test_export_then_import_keeps_every_cost(void **state)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Profile) profile = random_profile(seed, 0);
        g_autoptr(CostVector) costs = usual_costs(profile);
        g_autoptr(GBytes) native = native_encode(profile);
        g_autoptr(CostVector) from_native =
            import(g_bytes_get_data(native, NULL), g_bytes_get_size(native));
        assert_same_costs(costs, from_native, 1e-6);

        /* These two round the mean of the runs, so they are the identity only from there on. */
        g_autoptr(GString) folded = g_string_new(NULL);
        folded_write(costs, folded);
        g_autoptr(CostVector) from_folded = import(folded->str, folded->len);
        assert_same_costs(costs, from_folded, costs->total * 1e-4);
        assert_stacks(from_folded->table, folded->str);

        g_autoptr(GString) pprof = g_string_new(NULL);
        assert_true(pprof_write(from_folded, pprof, NULL));
        g_autoptr(CostVector) from_pprof = import(pprof->str, pprof->len);
        assert_same_costs(from_folded, from_pprof, costs->total * 1e-5);
    }
}

static uint32_t *shuffled_indices(uint32_t count, GRand *random)
{
    uint32_t *indices = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = g_rand_int(random) % (i + 1);
        indices[i] = indices[place];
        indices[place] = i;
    }
    return indices;
}

/* The same runs in another order, with their symbols and stacks met in another order too. */
static Profile *shuffle(const Profile *profile, GRand *random)
{
    Profile *copy = profile_new(profile->event, profile->unit);
    g_autofree uint32_t *runs = shuffled_indices(profile->runs->len, random);
    g_autofree uint32_t *cells = shuffled_indices(profile->cells->len, random);
    for (uint32_t r = 0; r < profile->runs->len; r++) {
        profile_add_run(copy);
        for (uint32_t c = 0; c < profile->cells->len; c++) {
            const Cell *cell = &g_array_index(profile->cells, Cell, cells[c]);
            if (cell->run != runs[r])
                continue;
            const Stack *stack = profile_stack(profile, cell->stack);
            g_autofree FrameId *frames = g_new(FrameId, stack->depth);
            for (uint32_t level = 0; level < stack->depth; level++) {
                const Symbol *symbol =
                    profile_symbol(profile, profile_stack_symbol(profile, stack, level));
                frames[level] = profile_add_named_frame(copy, symbol->name, symbol->object);
            }
            profile_add_weight(copy, profile_add_stack(copy, *stack->origin, frames, stack->depth),
                               cell->weight, stack->samples * cell->weight / stack->weight);
        }
        *profile_run(copy, r) = *profile_run(profile, runs[r]);
    }
    return copy;
}

static Comparison *compare_shuffled(const Profile *base, const Profile *new_side, GRand *random)
{
    g_autoptr(Workload) workload = workload_new("w", NULL);
    g_autoptr(Profile) one = shuffle(base, random);
    g_autoptr(Profile) other = shuffle(new_side, random);
    return compare_once(measurement_new(one, workload, NULL),
                        measurement_new(other, workload, NULL), false, NULL);
}

static void test_the_order_of_runs_and_symbols_does_not_matter(void **state)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Simulation simulation = {.random = random, .runs = 8 + seed, .noise = 0.02};
        g_autoptr(Profile) base =
            simulate_profile(&simulation, "main;a 40, main;b;c 30, main;b 20, main;d;c 10");
        g_autoptr(Profile) slower =
            simulate_profile(&simulation, "main;a 80, main;b;c 30, main;b 20, main;d;c 10");
        g_autoptr(Comparison) one = compare_shuffled(base, slower, random);
        g_autoptr(Comparison) other = compare_shuffled(base, slower, random);
        assert_int_equal(one->verdict, VERDICT_REGRESSION);
        assert_int_equal(other->verdict, VERDICT_REGRESSION);
        assert_near(one->total.low, other->total.low, 1e-9);
        assert_int_equal(one->findings->len, other->findings->len);
        for (guint i = 0; i < one->findings->len; i++) {
            const Finding *left = one->findings->pdata[i];
            const Finding *right = other->findings->pdata[i];
            assert_int_equal(g_strcmp0(left->place.name, right->place.name), 0);
            assert_near(left->cost.low, right->cost.low, 1e-9);
        }

        g_autoptr(Comparison) itself = compare_shuffled(base, base, random);
        assert_int_not_equal(itself->verdict, VERDICT_REGRESSION);
        assert_int_equal(itself->findings->len, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_export_then_import_keeps_every_cost),
        cmocka_unit_test(test_the_order_of_runs_and_symbols_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
