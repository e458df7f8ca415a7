#include "harness/gate/gate.h"

#include "analyzers/base/error.h"
#include "harness/suite/baseline.h"
#include "harness/suite/suite.h"

static ReportRequest report_request(const Options *options)
{
    return (ReportRequest){options->format, (const char *const *)options->reports};
}

bool gate_check_reports(const Options *options, GError **error)
{
    const ReportRequest request = report_request(options);
    return report_validate(&request, error);
}

Verdict gate_deliver(const Result *result, const Options *options, GError **error)
{
    const ReportRequest request = report_request(options);
    return report_deliver(result, &request, error) ? result_verdict(result) : VERDICT_ERROR;
}

Result *gate_open(const Options *options, GError **error)
{
    char *root = gate_check_reports(options, error) ? suite_find_root(error) : NULL;
    if (!root)
        return NULL;
    Result *result = result_new();
    result->root = root;
    result->shard = options->shard;
    result->shard_count = options->shard_count;
    return result;
}

bool record_failure(WorkloadResult *result, const GError *failure, GError **error)
{
    if (g_error_matches(failure, HOTGATE_ERROR, ERROR_INTERRUPTED))
        return FAIL(error, ERROR_INTERRUPTED, "%s", failure->message);
    give_up(result, "%s", failure->message);
    result->verdict = VERDICT_ERROR;
    return true;
}

bool gate_get_ready(const Gate *gate, const Workload *workload, const Sampling *wish,
                    Sampling *sampling, GError **error)
{
    return runner_choose_sampling(gate->runner, workload, wish, sampling, error) &&
           runner_build(gate->runner, workload, gate->root, error);
}

Examination gate_examination(const Gate *gate, const Workload *workload, const Sampling *sampling)
{
    return (Examination){.runner = gate->runner,
                         .options = gate->options,
                         .sampling = sampling,
                         .alpha = gate->alpha,
                         .reference = true,
                         .workloads = {[SIDE_NEW] = workload},
                         .roots = {[SIDE_NEW] = gate->root}};
}

static bool judge_one(const Gate *gate, WorkloadResult *result, Judge *judge, GError **error)
{
    g_autoptr(Workload) workload = suite_load(gate->root, result->name, error);
    if (!workload)
        return false;
    g_autoptr(GError) unmet = NULL;
    if (gate->options->from ||
        runner_check_requirements(gate->runner, workload, gate->root, &unmet))
        return judge(gate, workload, result, error);
    if (!g_error_matches(unmet, HOTGATE_ERROR, ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&unmet));
        return false;
    }
    result->status = STATUS_SKIPPED;
    give_up(result, "%s", unmet->message);
    return true;
}

static void note_orphans(const Gate *gate)
{
    g_auto(GStrv) orphans = baseline_orphans(gate->root);
    for (char **name = orphans; *name; name++)
        result_note(gate->result,
                    BASELINES_FOLDER
                    "/%s has no workload any more. If that is intended, delete it.",
                    *name);
}

Verdict gate_judge_suite(Gate *gate, const char *const *names, Judge *judge, GError **error)
{
    const Options *options = gate->options;
    gate->root = gate->result->root;
    gate->started = g_get_real_time();
    g_auto(GStrv) selected = suite_select(gate->root, names, error);
    if (!selected)
        return VERDICT_ERROR;
    /* Shards make one verdict, so they share the chance of a false alarm too. */
    gate->alpha = FALSE_ALARM_RATE / g_strv_length(selected);
    for (uint32_t i = 0; selected[i]; i++) {
        if (options->shard > 0 && i % options->shard_count != options->shard - 1)
            continue;
        WorkloadResult *result = result_add_workload(gate->result, selected[i]);
        g_autoptr(GError) failure = NULL;
        if (!judge_one(gate, result, judge, &failure) && !record_failure(result, failure, error))
            return VERDICT_ERROR;
    }
    note_orphans(gate);
    return gate_deliver(gate->result, options, error);
}
