#include "tests/support/simulation.h"

#include "harness/suite/measurement_json.h"
#include "harness/text/texts.h"

#include <stdlib.h>

static const double PERIOD_NS = 1e5;

static double normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static double poisson(GRand *random, double mean)
{
    if (mean > 30)
        return fmax(0, round(mean + sqrt(mean) * normal(random)));
    int count = -1;
    for (double left = mean; left >= 0; count++)
        left += log(1 - g_rand_double(random));
    return count;
}

static FrameId parse_frame(Profile *profile, const char *text)
{
    const bool inlined = *text == '+';
    g_auto(GStrv) placed = g_regex_split_simple(":(?=\\d)", text + inlined, 0, 0);
    g_auto(GStrv) named = g_strsplit(placed[0], "@", 2);
    const SymbolId symbol =
        profile_add_symbol(profile, named[0], named[1] ? named[1] : "app", NULL);
    return profile_add_frame(profile,
                             (Frame){.symbol = symbol,
                                     .file = placed[1] ? "app.c" : NULL,
                                     .line = placed[1] ? (uint32_t)strtoul(placed[1], NULL, 10) : 0,
                                     .inlined = inlined});
}

static StackId parse_stack(Profile *profile, const char *text, double *milliseconds)
{
    const bool waits = *text == '~';
    g_auto(GStrv) words = g_strsplit(text + waits, " ", 2);
    g_auto(GStrv) names = g_strsplit(words[0], ";", -1);
    const uint32_t depth = g_strv_length(names);
    g_autofree FrameId *frames = g_new(FrameId, depth);
    for (uint32_t level = 0; level < depth; level++)
        frames[level] = parse_frame(profile, names[depth - 1 - level]);
    *milliseconds = g_ascii_strtod(words[1], NULL);
    return profile_add_stack(profile, (Origin){.state = waits ? STATE_WAITING : STATE_RUNNING},
                             frames, depth);
}

static void add_run(const Simulation *simulation, Profile *profile, const StackId *stacks,
                    const double *milliseconds, guint count)
{
    const double slowness = simulation->slowness > 0 ? simulation->slowness : 1;
    const bool disturbed =
        simulation->disturbed > 0 && g_rand_double(simulation->random) < simulation->disturbed;
    const double mood = (disturbed ? simulation->disturbance : 1) * slowness *
                        exp(simulation->noise * normal(simulation->random));
    Run *run = profile_add_run(profile);
    double waited = 0;
    for (guint i = 0; i < count; i++) {
        const Stack *stack = profile_stack(profile, stacks[i]);
        const char *leaf = profile_symbol(profile, profile_stack_symbol(profile, stack, 0))->name;
        const double swing = simulation->swing > 0 && g_str_has_prefix(leaf, "cached")
                                 ? exp(simulation->swing * normal(simulation->random))
                                 : 1;
        const double cost = 1e6 * milliseconds[i] * swing;
        if (stack->origin->state == STATE_WAITING) {
            profile_add_weight(profile, stacks[i], cost, 0);
            /* Only the main thread's waits hold the run up. */
            const SymbolId first = profile_stack_symbol(profile, stack, stack->depth - 1);
            waited += g_str_equal(profile_symbol(profile, first)->name, "main") ? cost : 0;
            continue;
        }
        const double samples = simulation->exact
                                   ? cost / PERIOD_NS
                                   : poisson(simulation->random, cost * mood / PERIOD_NS);
        if (samples > 0)
            profile_add_weight(profile, stacks[i], samples * PERIOD_NS, samples);
        run->user_ns += cost * mood;
    }
    run->queued_ns = simulation->queued * run->user_ns;
    run->wall_ns = run->user_ns + waited + run->queued_ns;
    run->system_ns = simulation->system * run->user_ns;
    run->user_ns -= run->system_ns;
    run->peak_bytes = simulation->peak_mebibytes * 1024 * 1024;
    run->reference_ns = 15e6 * slowness * exp(simulation->noise * normal(simulation->random));
    run->shared_ns = 5e6 * (1 + simulation->crowding);
    run->lost = simulation->lost * run->samples;
}

Profile *simulate_profile(const Simulation *simulation, const char *program)
{
    Profile *profile = simulation->exact ? profile_new("instructions", UNIT_COUNT)
                                         : profile_new("cpu-clock", UNIT_NANOSECONDS);
    profile->exact = simulation->exact;
    g_auto(GStrv) lines = g_strsplit(program, ", ", -1);
    const guint count = g_strv_length(lines);
    g_autofree StackId *stacks = g_new(StackId, count);
    g_autofree double *milliseconds = g_new(double, count);
    for (guint i = 0; i < count; i++)
        stacks[i] = parse_stack(profile, lines[i], &milliseconds[i]);
    for (uint32_t run = 0; run < simulation->runs; run++)
        add_run(simulation, profile, stacks, milliseconds, count);
    return profile;
}

Measurement *simulate(const Simulation *simulation, const char *program)
{
    g_autoptr(Profile) profile = simulate_profile(simulation, program);
    g_autoptr(Workload) workload = workload_new("simulated", WORDS("simulated"));
    const Sampling sampling = {.sampler = (char *)"perf", .event = (char *)profile->event};
    Measurement *measurement = measurement_new(profile, workload, &sampling);
    g_free(measurement->machine);
    measurement->machine = g_strdup(simulation->machine ? simulation->machine : "here");
    return measurement;
}

Measurement *as_stored(Measurement *measurement)
{
    g_autoptr(json_t) json = measurement_to_json(measurement, NULL, BASELINE_LIMITS);
    measurement_free(measurement);
    return measurement_from_json(json, NULL);
}

Comparison *compare_once(Measurement *base, Measurement *new_side, bool paired,
                         const Policy *policy)
{
    const Question question = {.base = base,
                               .new_side = new_side,
                               .policy = policy ? *policy : POLICY_UNSET,
                               .alpha = 1e-4,
                               .paired = paired};
    Comparison *comparison = compare(&question, NULL);
    measurement_free(base);
    measurement_free(new_side);
    return comparison;
}

char *names_of(const Comparison *comparison, FindingKind kind)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->kind == kind)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   finding->place.name ? finding->place.name : "*");
    }
    return g_string_free(names, FALSE);
}
