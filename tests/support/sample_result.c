#include "tests/support/sample_result.h"

static FrameId add_frame(Profile *profile, const char *name, const char *file, uint32_t line)
{
    const SymbolId symbol = profile_add_symbol(profile, name, "alloc", file);
    return profile_add_frame(profile, (Frame){.file = file, .symbol = symbol, .line = line});
}

static Measurement *measure(const char *symbol, const char *caller, double cost)
{
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    const FrameId frames[] = {add_frame(profile, symbol, "src/rbtree.c", 88),
                              add_frame(profile, caller, "src/alloc.c", 141),
                              add_frame(profile, "main", "src/main.c", 9)};
    for (int run = 0; run < 24; run++) {
        profile_add_run(profile)->wall_ns = cost + 41e6;
        profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, frames, 3), cost, 50);
        profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, frames + 2, 1), 38e6,
                           50);
    }
    Measurement *measurement = g_new0(Measurement, 1);
    measurement->machine = g_strdup("test-machine");
    measurement->sampling = (Sampling){g_strdup("perf"), g_strdup("cpu-clock"), 4000, false};
    measurement->running = costs_from_profile(profile, &(CostView){.exact_names = true});
    return measurement;
}

WorkloadResult *sample_regression(Result *result, const char *name, const char *symbol,
                                  const char *caller)
{
    WorkloadResult *workload = result_add_workload(result, name);
    workload->verdict = VERDICT_REGRESSION;
    workload->seconds = 4.1;
    workload->next_reason = g_strdup("Intended?");
    workload->next_command = g_strconcat("hotgate update ", name, NULL);
    workload->sides[SIDE_BASE] = measure(symbol, caller, 2e6);
    workload->sides[SIDE_NEW] = measure(symbol, caller, 120e6);

    Comparison *comparison = workload->comparison = comparison_new();
    comparison->verdict = VERDICT_REGRESSION;
    comparison->unit = g_strdup(UNIT_NANOSECONDS);
    comparison->total = (Change){40e6, 158e6, 2.95, 2.9, 3};
    Finding *finding = comparison_add_finding(comparison, FINDING_REGRESSION, METRIC_CPU);
    finding->place = (Place){g_strdup(symbol), g_strdup("src/rbtree.c"), 88, false};
    finding->object = g_strdup("alloc");
    finding->cost = (Change){2e6, 120e6, 59, 54, 73};
    finding->base_share = 0.05;
    finding->new_share = 0.76;
    finding->via_share = 0.98;
    const Place via[] = {{g_strdup(caller), g_strdup("src/alloc.c"), 141, true},
                         {g_strdup("main"), NULL, 0, false}};
    g_array_append_vals(finding->via, via, G_N_ELEMENTS(via));

    g_autoptr(Pairing) pairing = workload_result_pairing(workload, STATE_RUNNING);
    for (PairId pair = 0; pair < pairing->count; pair++)
        if (g_str_equal(pairing->pairs[pair].symbol->name, symbol))
            finding->pair = pair;
    const SymbolChange change = {finding->pair, finding->cost, finding->cost};
    g_array_append_val(comparison->symbols, change);
    return workload;
}

Result *sample_hostile(void)
{
    Result *result = result_new();
    result_note(result, "%s", HOSTILE);
    WorkloadResult *workload = sample_regression(result, HOSTILE, HOSTILE, HOSTILE "2");
    workload->against = g_strdup(HOSTILE);
    g_ptr_array_add(workload->notes, g_strdup(HOSTILE));
    Finding *finding = workload->comparison->findings->pdata[0];
    finding->detail = g_strdup(HOSTILE);
    g_array_index(finding->via, Place, 1).file = g_strdup(HOSTILE);

    WorkloadResult *broken = result_add_workload(result, "broken");
    broken->verdict = VERDICT_ERROR;
    broken->message = g_strdup(HOSTILE "\n```\n  ::add-mask::x\n" HOSTILE);
    return result;
}

char *sample_render(ReportWriter *write, const Result *result)
{
    GString *out = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    write(out, result, &plain);
    return g_string_free(out, FALSE);
}

unsigned count_occurrences(const char *text, const char *part)
{
    unsigned count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}
