/* hotgate update: stores baselines. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/compare/method.h"
#include "harness/gate/advice.h"
#include "harness/gate/baselines.h"
#include "harness/report/result_peek.h"
#include "harness/suite/baseline.h"
#include "harness/suite/machine.h"

/* Checks pass whatever moved, so only a move of this share of the run is worth a new file. */
static const double NOTABLE_MOVE = 0.05;

static bool has_news(const Comparison *comparison)
{
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->kind != FINDING_MOVED ||
            fabs(finding->new_share - finding->base_share) > NOTABLE_MOVE)
            return true;
    }
    return false;
}

/* An old baseline whose slow runs are gone, or that neighbours may have slowed, would blunt every
 * later check. */
static bool is_worse_than_now(Question question)
{
    const Measurement *old = question.base;
    question.base = question.new_side;
    question.new_side = old;
    question.interim = true;
    g_autoptr(Comparison) backwards = compare(&question, NULL);
    return backwards->verdict == VERDICT_REGRESSION || backwards->swayed;
}

/* Returns whether the baseline differs, beyond noise, from the measurement. */
static bool compare_with_baseline(const Gate *gate, const Workload *workload,
                                  WorkloadResult *result)
{
    const Measurement *old = result->sides[SIDE_BASE];
    const Measurement *measured = result->sides[SIDE_NEW];
    if (g_strcmp0(old->work_hash, measured->work_hash) != 0) {
        notes_add(result->notes, "The old baseline was of different work.");
        g_clear_pointer(&result->sides[SIDE_BASE], measurement_free);
        return true;
    }
    Question question = question_about(result, workload, gate->options, gate->alpha);
    /* A bound on a share or an exponent is not a change, and no baseline lifts it. */
    g_autoptr(GArray) rules = question.policy.rules ? g_array_copy(question.policy.rules) : NULL;
    for (guint i = 0; rules && i < rules->len; i++) {
        g_array_index(rules, SymbolRule, i).max_share = NAN;
        g_array_index(rules, SymbolRule, i).max_exponent = NAN;
    }
    question.policy.rules = rules;
    answer(&question, result);
    result->against = g_strdup("the old baseline");
    g_clear_pointer(&result->comparison->reason, g_free);
    return result->verdict != VERDICT_PASS || has_news(result->comparison) ||
           result->comparison->swayed || result->comparison->levelled ||
           old->sampling.rate_hz != measured->sampling.rate_hz || is_worse_than_now(question);
}

static bool accept_measurement(const Gate *gate, const Workload *workload, WorkloadResult *result,
                               GError **error)
{
    const Measurement *measured = result->sides[SIDE_NEW];
    g_autofree char *flaw = method_baseline_flaw(measured);
    if (flaw) {
        give_up(result, "No baseline was stored, because the profile %s", flaw);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    result->sides[SIDE_BASE] =
        baseline_load(gate->root, workload->name, measured->machine, &failure);
    if (failure && failure->code != ERROR_UNAVAILABLE && !gate->options->force)
        return FAIL(error, ERROR_INPUT, "%s (--force replaces it)", failure->message);

    const bool differs = !result->sides[SIDE_BASE] || compare_with_baseline(gate, workload, result);
    const bool stores = differs || gate->options->force;
    if (stores && !baseline_store(gate->root, workload->name, measured, error))
        return false;
    g_autofree char *path = baseline_path(workload->name, measured->machine);
    result->verdict = VERDICT_PASS;
    result->action = stores ? ACTION_STORED : ACTION_KEPT;
    result->message = g_strdup_printf(
        stores ? "Wrote %s"
               : "Nothing changed beyond noise, so %s stays as it is; --force rewrites it.",
        path);
    return true;
}

static bool update_live(const Gate *gate, const Workload *workload, WorkloadResult *result,
                        GError **error)
{
    g_auto(Sampling) sampling = {0};
    if (!gate_get_ready(gate, workload, &gate->options->sampling, &sampling, error))
        return false;
    /* What is renewed is the baseline that a check would use. A damaged one is dealt with later. */
    g_autofree char *machine = machine_name(&sampling);
    g_auto(Baselines) baselines = {0};
    if (baselines_load(gate, workload, machine, &baselines, NULL))
        baselines_adopt(gate, workload, &baselines, &sampling);
    const Examination examination = gate_examination(gate, workload, &sampling);
    return examine_for_baseline(&examination, result, error) &&
           accept_measurement(gate, workload, result, error);
}

static bool update_from_profile(const Gate *gate, const Workload *workload, WorkloadResult *result,
                                GError **error)
{
    result->sides[SIDE_NEW] =
        import_measurement(gate->options->from, workload, gate->options, error);
    return result->sides[SIDE_NEW] && accept_measurement(gate, workload, result, error);
}

static bool update_from_result(const Gate *gate, const Workload *workload, WorkloadResult *result,
                               GError **error)
{
    const Result *saved = gate->context;
    for (guint i = 0; i < saved->workloads->len && !result->sides[SIDE_NEW]; i++) {
        WorkloadResult *entry = saved->workloads->pdata[i];
        if (g_str_equal(entry->name, workload->name) && entry->verdict != VERDICT_ERROR)
            result->sides[SIDE_NEW] = g_steal_pointer(&entry->sides[SIDE_NEW]);
    }
    g_autofree char *hash = workload_hash(workload);
    if (!result->sides[SIDE_NEW])
        give_up(result, "The saved result holds no measurement of this workload.");
    else if (g_strcmp0(result->sides[SIDE_NEW]->work_hash, hash) != 0)
        give_up(result, "The saved result is of different work than this workload does now.");
    else if (!accept_measurement(gate, workload, result, error))
        return false;
    /* A check stops as soon as it is sure, which may be too soon for a baseline. */
    if (result->verdict == VERDICT_INCONCLUSIVE)
        suggest_next(result, "To measure afresh, on the machine that is to use it:",
                     WORDS("update", result->name));
    return true;
}

static Verdict update_saved(Gate *gate, Result *saved, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < saved->workloads->len; i++) {
        const WorkloadResult *entry = saved->workloads->pdata[i];
        if (entry->status == STATUS_JUDGED)
            g_ptr_array_add(names, entry->name);
    }
    g_ptr_array_add(names, NULL);
    gate->context = saved;
    char **named = gate->options->arguments;
    return gate_judge_suite(gate, (const char *const *)(*named ? named : (char **)names->pdata),
                            update_from_result, error);
}

static Verdict update(const Options *options, Runner *runner, GError **error)
{
    g_autoptr(Result) result = gate_open(options, error);
    Gate gate = {.options = options, .runner = runner, .result = result};
    const char *const *names = (const char *const *)options->arguments;
    if (!result)
        return VERDICT_ERROR;
    if (!options->from)
        return gate_judge_suite(&gate, names, update_live, error);

    /* A stream can be read only once, so it cannot be tried as a result first. */
    const bool one_name = g_strv_length(options->arguments) == 1;
    if (one_name &&
        !(g_str_equal(options->from, "-") ? result_is_on_input()
                                          : g_file_test(options->from, G_FILE_TEST_IS_REGULAR)))
        return gate_judge_suite(&gate, names, update_from_profile, error);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Result) saved = result_load(options->from, &failure);
    if (saved)
        return update_saved(&gate, saved, error);
    if (failure->code != ERROR_UNAVAILABLE)
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (one_name)
        return gate_judge_suite(&gate, names, update_from_profile, error);
    else
        (void)FAIL(error, ERROR_INPUT,
                   "%s is no saved result, and a profile is of one workload: hotgate update NAME "
                   "--from FILE",
                   g_str_equal(options->from, "-") ? "the input" : options->from);
    return VERDICT_ERROR;
}

Verdict command_update(const Options *options, Runner *runner, GError **error)
{
    char standard_input[] = "-";
    Options settled = *options;
    if (options->from && move_pipe_to_input(options->from))
        settled.from = standard_input;
    return update(&settled, runner, error);
}
