#include "harness/report/outcome.h"

#include "harness/text/line.h"

static const struct {
    const char *label;
    const char *in_tally;
} OUTCOMES[OUTCOME_COUNT] = {
    [OUTCOME_FAILED] = {"FAIL", "failed"},
    [OUTCOME_ERROR] = {"ERROR", "in error"},
    [OUTCOME_INCONCLUSIVE] = {"INCONCLUSIVE", "inconclusive"},
    [OUTCOME_STORED] = {"STORED", "stored"},
    [OUTCOME_KEPT] = {"KEPT", "kept"},
    [OUTCOME_PASSED] = {"PASS", "passed"},
    [OUTCOME_NEW] = {"NEW", "new"},
    [OUTCOME_SKIPPED] = {"SKIPPED", "skipped"},
};

static const Outcome OUTCOME_OF_VERDICT[] = {
    [VERDICT_PASS] = OUTCOME_PASSED,
    [VERDICT_REGRESSION] = OUTCOME_FAILED,
    [VERDICT_ERROR] = OUTCOME_ERROR,
    [VERDICT_INCONCLUSIVE] = OUTCOME_INCONCLUSIVE,
};

Outcome outcome_of_workload(const WorkloadResult *workload)
{
    if (workload->status != STATUS_JUDGED)
        return workload->status == STATUS_NEW ? OUTCOME_NEW : OUTCOME_SKIPPED;
    if (workload->action != ACTION_NONE && workload->verdict == VERDICT_PASS)
        return workload->action == ACTION_STORED ? OUTCOME_STORED : OUTCOME_KEPT;
    return OUTCOME_OF_VERDICT[workload->verdict];
}

Outcome outcome_of_result(const Result *result)
{
    const Verdict verdict = result_verdict(result);
    if (verdict != VERDICT_PASS)
        return OUTCOME_OF_VERDICT[verdict];
    Outcome outcome = OUTCOME_SKIPPED; /* of a shard with nothing to judge */
    for (guint i = 0; i < result->workloads->len; i++)
        outcome = MIN(outcome, outcome_of_workload(result->workloads->pdata[i]));
    return outcome == OUTCOME_NEW ? OUTCOME_PASSED : outcome;
}

const char *outcome_label(Outcome outcome)
{
    return OUTCOMES[outcome].label;
}

static double failed_growth(const WorkloadResult *workload)
{
    const bool failed = workload->verdict == VERDICT_REGRESSION && workload->comparison;
    return failed ? fmax(workload->comparison->total.change, 0) : 0;
}

static int compare_workloads(const void *left, const void *right)
{
    const WorkloadResult *a = *(WorkloadResult *const *)left;
    const WorkloadResult *b = *(WorkloadResult *const *)right;
    const int order = (int)outcome_of_workload(a) - (int)outcome_of_workload(b);
    if (order != 0)
        return order;
    return (failed_growth(a) < failed_growth(b)) - (failed_growth(a) > failed_growth(b));
}

GPtrArray *outcome_order(const Result *result)
{
    GPtrArray *order = g_ptr_array_new();
    g_ptr_array_extend(order, result->workloads, NULL, NULL);
    g_ptr_array_sort(order, compare_workloads);
    return order;
}

char *outcome_tally(const Result *result)
{
    unsigned counts[OUTCOME_COUNT] = {0};
    for (guint i = 0; i < result->workloads->len; i++)
        counts[outcome_of_workload(result->workloads->pdata[i])]++;
    GString *text = g_string_new(NULL);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (counts[outcome] > 0)
            text_add_part(text, ", ", "%u %s", counts[outcome], OUTCOMES[outcome].in_tally);
    if (counts[OUTCOME_SKIPPED] == result->workloads->len)
        text_add_part(text, ", so ", "nothing was compared");
    if (result->shard > 0)
        text_add_part(text, " ", "in shard %u of %u", result->shard, result->shard_count);
    return g_string_free(text, FALSE);
}
