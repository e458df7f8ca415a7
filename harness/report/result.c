#include "harness/report/result.h"

static void workload_result_free(void *data)
{
    WorkloadResult *workload = data;
    g_free(workload->name);
    g_free(workload->message);
    g_free(workload->against);
    g_free(workload->next_reason);
    g_free(workload->next_command);
    g_ptr_array_unref(workload->notes);
    comparison_free(workload->comparison);
    for (Side side = 0; side < SIDE_COUNT; side++)
        measurement_free(workload->sides[side]);
    g_free(workload);
}

Result *result_new(void)
{
    Result *result = g_new0(Result, 1);
    result->workloads = g_ptr_array_new_with_free_func(workload_result_free);
    result->notes = g_ptr_array_new_with_free_func(g_free);
    return result;
}

void result_free(Result *result)
{
    if (!result)
        return;
    g_ptr_array_unref(result->workloads);
    g_ptr_array_unref(result->notes);
    g_free(result->root);
    g_strfreev(result->candidates);
    g_free(result->commit);
    g_free(result);
}

WorkloadResult *result_add_workload(Result *result, const char *name)
{
    WorkloadResult *workload = g_new0(WorkloadResult, 1);
    workload->name = g_strdup(name);
    workload->verdict = VERDICT_INCONCLUSIVE;
    workload->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(result->workloads, workload);
    return workload;
}

const CostVector *workload_result_costs(const WorkloadResult *workload, Side side,
                                        ThreadState state)
{
    const Measurement *measurement = workload->sides[side];
    if (!measurement)
        return NULL;
    return state == STATE_RUNNING ? measurement->running : measurement->waiting;
}

Pairing *workload_result_pairing(const WorkloadResult *workload, ThreadState state)
{
    const CostVector *base = workload_result_costs(workload, SIDE_BASE, state);
    const CostVector *new_costs = workload_result_costs(workload, SIDE_NEW, state);
    return base && new_costs ? pairing_new(base, new_costs) : NULL;
}

Verdict workload_result_verdict(const WorkloadResult *workload)
{
    if (workload->status == STATUS_JUDGED)
        return workload->verdict;
    return workload->status == STATUS_NEW ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

Verdict result_verdict(const Result *result)
{
    static const Verdict worst_first[] = {VERDICT_REGRESSION, VERDICT_ERROR, VERDICT_INCONCLUSIVE,
                                          VERDICT_PASS};
    for (size_t rank = 0; rank < G_N_ELEMENTS(worst_first); rank++) {
        for (guint i = 0; i < result->workloads->len; i++) {
            const WorkloadResult *workload = result->workloads->pdata[i];
            if (workload->status != STATUS_SKIPPED &&
                workload_result_verdict(workload) == worst_first[rank])
                return worst_first[rank];
        }
    }
    return result->shard_count > 1 ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}
