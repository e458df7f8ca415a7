#include "harness/gate/advice.h"

#include "harness/text/line.h"

void suggest_next(WorkloadResult *result, const char *reason, const char *const *words)
{
    GString *command = g_string_new("hotgate");
    for (; *words; words++) {
        g_autofree char *quoted = text_shell_word(*words);
        g_string_append_printf(command, " %s", quoted);
    }
    g_free(result->next_reason);
    g_free(result->next_command);
    result->next_reason = g_strdup(reason);
    result->next_command = g_string_free(command, FALSE);
}

void suggest_update(const Gate *gate, WorkloadResult *result, const char *reason)
{
    const Options *options = gate->options;
    const char *const given[][2] = {{"--from", options->from},
                                    {"--sampler", options->sampling.sampler},
                                    {"--event", options->sampling.event},
                                    {"--symfs", options->symfs},
                                    {"--maps", options->maps}};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "update", result->name, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1])
            g_strv_builder_add_many(builder, given[i][0], given[i][1], NULL);
    /* Rebuilding is finer than a stored baseline, which update might find no reason to change. */
    if (result->comparison && result->comparison->method == METHOD_INTERLEAVED)
        g_strv_builder_add(builder, "--force");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    suggest_next(result, reason, (const char *const *)words);
}

/* The rule that a finding breaks, which no baseline lifts; or NULL. */
static const char *broken_bound(const Finding *finding)
{
    if (finding->over_max_share)
        return "max_share";
    return isfinite(finding->growth.limit) ? "max_exponent" : NULL;
}

/* Returns whether they account for every regression. */
static bool note_broken_bounds(WorkloadResult *result)
{
    const GPtrArray *findings = result->comparison->findings;
    bool only_bounds = true;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->kind != FINDING_REGRESSION)
            continue;
        const char *bound = broken_bound(finding);
        if (bound)
            notes_add(result->notes, "If that is intended, raise `%s` in the workload file.",
                      bound);
        only_bounds = only_bounds && bound;
    }
    return only_bounds;
}

void advise_on_change(const Gate *gate, WorkloadResult *result)
{
    if (result->verdict == VERDICT_REGRESSION && !note_broken_bounds(result))
        suggest_update(gate, result, "Intended?");
    else if (result->verdict == VERDICT_PASS &&
             comparison_has(result->comparison, FINDING_IMPROVEMENT))
        suggest_update(gate, result, "To lock the gain in:");
}

void advise_on_baseline(const Gate *gate, WorkloadResult *result)
{
    const Measurement *base = result->sides[SIDE_BASE];
    const bool own = g_str_equal(base->machine, result->sides[SIDE_NEW]->machine);
    result->against = own ? g_strdup("the stored baseline")
                          : g_strdup_printf("the baseline of %s", base->machine);
    advise_on_change(gate, result);
    if (result->verdict == VERDICT_INCONCLUSIVE && !own)
        suggest_update(gate, result, "For a tight check, store a baseline of the accepted code:");
    if (result->verdict == VERDICT_INCONCLUSIVE && !own && !gate->options->from)
        notes_add(result->notes,
                  "`hotgate check --against REF` makes a tight check with no baseline.");
}
