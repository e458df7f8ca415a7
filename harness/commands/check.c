/* hotgate check: compares workloads with their baselines. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/compare/method.h"
#include "harness/compare/scaling.h"
#include "harness/gate/advice.h"
#include "harness/gate/against.h"
#include "harness/gate/baselines.h"
#include "harness/suite/baseline.h"
#include "harness/suite/machine.h"

static bool has_baseline(const Gate *gate, const Baselines *baselines, WorkloadResult *result)
{
    if (baselines->usable->len > 0)
        return true;
    give_up(result, baselines->outdated ? "The workload does different work than when its baseline "
                                          "was stored, so the two cannot be compared."
                                        : "There is no baseline to compare with.");
    suggest_update(gate, result, baselines->outdated ? "Intended?" : "To store one:");
    return false;
}

/* Of several machines' baselines, one that counts the same kind of thing. */
static Measurement *take_comparable(Baselines *baselines, const Measurement *like)
{
    guint best = 0;
    for (guint i = baselines->usable->len; i-- > 0;) {
        Method method;
        g_autofree char *obstacle =
            method_choose(baselines->usable->pdata[i], like, false, &method);
        best = obstacle ? best : i;
    }
    return g_ptr_array_steal_index(baselines->usable, best);
}

static bool judge_file(const Gate *gate, const Workload *workload, WorkloadResult *result,
                       GError **error)
{
    const Measurement *imported = result->sides[SIDE_NEW] =
        import_measurement(gate->options->from, workload, gate->options, error);
    g_auto(Baselines) baselines = {0};
    if (!imported || !baselines_load(gate, workload, imported->machine, &baselines, error))
        return false;
    if (!has_baseline(gate, &baselines, result))
        return true;
    result->sides[SIDE_BASE] = take_comparable(&baselines, imported);
    const Question question = question_about(result, workload, gate->options, gate->alpha);
    answer(&question, result);
    advise_on_baseline(gate, result);
    return true;
}

/* The commit that last accepted the workload's cost, on any machine. */
static char *accepted_commit(const Repository *repository, const Workload *workload,
                             const Baselines *baselines, GError **error)
{
    g_autofree char *newest = NULL;
    for (guint i = 0; i < baselines->usable->len; i++) {
        const Measurement *baseline = baselines->usable->pdata[i];
        g_autofree char *path = baseline_path(workload->name, baseline->machine);
        g_autofree char *commit = git_last_change(repository, path, error);
        g_autofree char *later =
            commit ? git_ask(repository, WORDS("rev-list", "-1", "--date-order", commit, newest),
                             error)
                   : NULL;
        if (!later)
            return NULL;
        g_free(newest);
        newest = g_steal_pointer(&later);
    }
    return g_steal_pointer(&newest);
}

/* False with no error when the accepted state cannot be rebuilt; a note then says why. */
static bool judge_by_rebuilding(const Gate *gate, Examination examination,
                                const Baselines *baselines, WorkloadResult *result, GError **error)
{
    const Workload *workload = examination.workloads[SIDE_NEW];
    g_autoptr(GError) failure = NULL;
    if (!workload->build)
        (void)FAIL(&failure, ERROR_UNAVAILABLE, "the workload has no `build`");
    g_autoptr(Repository) repository = failure ? NULL : git_open(gate->root, &failure);
    g_autofree char *commit =
        failure ? NULL : accepted_commit(repository, workload, baselines, &failure);
    if (commit && judge_against_commit(gate, repository, commit, &examination, result, &failure)) {
        result->against = g_strdup_printf("commit %.7s, rebuilt", commit);
        notes_add(result->notes, "This machine has no baseline, so the commit that last changed "
                                 "another's was rebuilt and run in turn with the work tree.");
        advise_on_change(gate, result);
        return true;
    }
    if (failure->code == ERROR_INTERRUPTED || (commit && !examination.base_failed))
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        notes_add(result->notes,
                  "This machine has no baseline, and the commit of another's cannot be rebuilt: "
                  "%.*s",
                  (int)strcspn(failure->message, "\n"), failure->message);
    return false;
}

/* A `max_exponent` needs no baseline, but it does not excuse one that is out of date. */
static bool judge_limits(const Gate *gate, Examination examination, const Baselines *baselines,
                         WorkloadResult *result, GError **error)
{
    if (!runner_build(gate->runner, examination.workloads[SIDE_NEW], gate->root, error) ||
        !examine(&examination, result, error))
        return false;
    if (result->verdict != VERDICT_REGRESSION && baselines->outdated) {
        has_baseline(gate, baselines, result);
        return true;
    }
    result->against = g_strdup("max_exponent alone");
    if (result->verdict == VERDICT_REGRESSION)
        advise_on_change(gate, result);
    else
        suggest_update(gate, result,
                       "There is no baseline, so no cost was compared. To store one:");
    return true;
}

static bool judge_live(const Gate *gate, const Workload *workload, WorkloadResult *result,
                       GError **error)
{
    g_auto(Sampling) sampling = {0};
    if (!runner_choose_sampling(gate->runner, workload, &gate->options->sampling, &sampling, error))
        return false;
    g_autofree char *machine = machine_name(&sampling);
    g_auto(Baselines) baselines = {0};
    if (!baselines_load(gate, workload, machine, &baselines, error))
        return false;
    if (baselines.usable->len == 0 && scaling_has_limits(workload))
        return judge_limits(gate, gate_examination(gate, workload, &sampling), &baselines, result,
                            error);
    if (!has_baseline(gate, &baselines, result))
        return true;
    guint index = baselines_adopt(gate, workload, &baselines, &sampling);
    const bool foreign = index == baselines.usable->len;
    if (foreign)
        index = baselines_closest(gate, workload, &baselines, &sampling);
    if (!runner_build(gate->runner, workload, gate->root, error))
        return false;

    Examination examination = gate_examination(gate, workload, &sampling);
    if (foreign) {
        const bool rebuilt = judge_by_rebuilding(gate, examination, &baselines, result, error);
        if (rebuilt || *error)
            return rebuilt;
    }
    result->sides[SIDE_BASE] = g_ptr_array_steal_index(baselines.usable, index);
    if (!examine(&examination, result, error))
        return false;
    advise_on_baseline(gate, result);
    return true;
}

Verdict command_check(const Options *options, Runner *runner, GError **error)
{
    if (options->from && (options->against || g_strv_length(options->arguments) != 1)) {
        (void)FAIL(error, ERROR_INPUT,
                   "--from takes the name of one workload, and no --against: hotgate check NAME "
                   "--from FILE");
        return VERDICT_ERROR;
    }
    g_autoptr(Result) result = gate_open(options, error);
    Gate gate = {.options = options, .runner = runner, .result = result};
    if (!result)
        return VERDICT_ERROR;
    if (options->against)
        return check_against(&gate, error);
    return gate_judge_suite(&gate, (const char *const *)options->arguments,
                            options->from ? judge_file : judge_live, error);
}
