#include "tests/support/stacks.h"

StackId add_path_from(Profile *profile, Origin origin, const char *path, double weight)
{
    g_auto(GStrv) names = g_strsplit(path, ";", -1);
    const uint32_t depth = g_strv_length(names);
    g_autofree FrameId *frames = g_new(FrameId, depth + 1);
    for (uint32_t level = 0; level < depth; level++) {
        g_auto(GStrv) parts = g_strsplit(names[depth - 1 - level], "|", 3);
        const SymbolId symbol =
            profile_add_symbol(profile, parts[0], parts[1], parts[1] ? parts[2] : NULL);
        frames[level] = profile_add_frame(profile, (Frame){.symbol = symbol});
    }
    const StackId stack = profile_add_stack(profile, origin, frames, depth);
    profile_add_weight(profile, stack, weight, 1);
    return stack;
}

StackId add_path(Profile *profile, const char *path, double weight)
{
    return add_path_from(profile, (Origin){0}, path, weight);
}

static void add_random_path(Profile *profile, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) path = g_string_new("main");
    for (int depth = g_rand_int_range(random, 0, 12); depth > 0; depth--)
        g_string_append_printf(path, ";f%d_%s", g_rand_int_range(random, 0, 40),
                               g_rand_boolean(random) ? "" : ".cold");
    add_path(profile, path->str, g_rand_double_range(random, 1, 100));
}

Profile *random_profile(uint32_t seed, uint32_t order)
{
    /* Both are prime, so any stride visits each once. */
    enum {
        RUNS = 7,
        STACKS = 53
    };
    Profile *profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    for (uint32_t i = 1; i <= RUNS; i++) {
        const uint32_t run = i * (1 + order % (RUNS - 1)) % RUNS;
        profile_add_run(profile);
        for (uint32_t j = 1; j <= STACKS; j++)
            add_random_path(profile,
                            (seed * RUNS + run) * STACKS + j * (1 + order % (STACKS - 1)) % STACKS);
    }
    return profile;
}

CostVector *usual_costs(const Profile *profile)
{
    return costs_from_profile(profile, &(CostView){0});
}

const SymbolCost *cost_named(const CostVector *costs, const char *name)
{
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        if (g_str_equal(profile_symbol(costs->table, id)->name, name))
            return &costs->symbols[id];
    return NULL;
}
