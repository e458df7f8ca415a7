#include "harness/gate/against.h"

#include "analyzers/base/error.h"
#include "harness/compare/scaling.h"
#include "harness/gate/advice.h"
#include "harness/gate/mixups/mixups.h"
#include "harness/suite/checkout.h"
#include "harness/suite/suite.h"
#include "harness/suite/touched.h"

enum {
    SHORT_ID = 7
};

typedef struct {
    const Repository *repository;
    const char *commit;
    bool had_workloads;
} Base;

static void mark_place(Touched *touched, Place *place)
{
    place->touched =
        place->name && touched_function(touched, place->file, place->line, place->name);
}

void mark_touched(const Repository *repository, const char *commit, WorkloadResult *result)
{
    const GPtrArray *findings = result->comparison->findings;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Touched) touched =
        findings->len > 0 ? touched_new(repository, commit, &failure) : NULL;
    if (failure)
        notes_add(result->notes, "Changed functions are not marked: %s", failure->message);
    for (guint i = 0; touched && i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        mark_place(touched, &finding->place);
        for (guint step = 0; step < finding->via->len; step++)
            mark_place(touched, &g_array_index(finding->via, Place, step));
    }
}

bool judge_against_commit(const Gate *gate, const Repository *repository, const char *commit,
                          Examination *examination, WorkloadResult *result, GError **error)
{
    const Workload *workload = examination->workloads[SIDE_NEW];
    g_autofree char *description = git_describe(repository, commit);
    g_autoptr(Checkout) checkout = checkout_open(repository, commit, error);
    examination->base_failed =
        !checkout || !runner_build(gate->runner, workload, checkout->root, error);
    examination->workloads[SIDE_BASE] = workload;
    examination->roots[SIDE_BASE] = checkout ? checkout->root : NULL;
    const Trees trees = {repository, commit, false, gate->started};
    if (examination->base_failed || !examine_trees(&trees, examination, result, error)) {
        if (examination->base_failed)
            g_prefix_error(error, "in the checkout of %s, which holds only committed files%s: ",
                           description, workload->build ? "" : " (the workload has no `build`)");
        return false;
    }
    if (result->comparison)
        mark_touched(repository, commit, result);
    return true;
}

/* A workload with nothing to be compared with must still work. */
static bool admit_new(Examination examination, const char *reason, WorkloadResult *result,
                      GError **error)
{
    examination.workloads[SIDE_BASE] = NULL;
    const bool bounded = scaling_has_limits(examination.workloads[SIDE_NEW]);
    if (!(bounded ? examine(&examination, result, error)
                  : examine_once(&examination, result, error)))
        return false;
    if (result->verdict == VERDICT_REGRESSION)
        return true;
    result->status = STATUS_NEW;
    give_up(result, "New on this branch, so there is nothing to compare it with%s.", reason);
    return true;
}

/* Pipelines and hooks name the base by its id, which need not be said twice. */
static char *describe_base(const char *ref, const char *commit)
{
    return strlen(ref) >= SHORT_ID && g_str_has_prefix(commit, ref)
               ? g_strndup(commit, SHORT_ID)
               : g_strdup_printf("%s at %.*s", ref, SHORT_ID, commit);
}

static bool judge_workload(const Gate *gate, const Workload *workload, WorkloadResult *result,
                           GError **error)
{
    const Base *base = gate->context;
    g_autofree char *path = suite_workload_path(workload->name);
    g_auto(Sampling) sampling = {0};
    bool existed;
    if (!git_has_path(base->repository, base->commit, path, &existed, error) ||
        !gate_get_ready(gate, workload, &gate->options->sampling, &sampling, error))
        return false;
    Examination examination = gate_examination(gate, workload, &sampling);
    /* A project that is just taking up hotgate gets a comparison if its base allows one. */
    if (!existed && base->had_workloads)
        return admit_new(examination, "", result, error);
    g_autoptr(GError) failure = NULL;
    if (judge_against_commit(gate, base->repository, base->commit, &examination, result,
                             &failure)) {
        result->against = describe_base(gate->options->against, base->commit);
        if (result->verdict == VERDICT_REGRESSION)
            notes_add(result->notes,
                      "If that is intended, allow it under `symbols` or `tolerance` in %s.", path);
        if (result->verdict == VERDICT_REGRESSION && !gate->options->reports)
            suggest_next(result, "For the flame graph and the source lines:",
                         WORDS("check", result->name, "--against", gate->options->against,
                               "--report", "report.html"));
        return true;
    }
    if (!existed && examination.base_failed && failure->code == ERROR_WORKLOAD)
        return admit_new(examination, ": the base cannot build or run it", result, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* As when a branch is checked against itself, where a pass would say nothing. */
static void note_if_unchanged(const Gate *gate, const Base *base)
{
    g_autofree char *head = git_resolve(base->repository, "HEAD", NULL);
    if (g_strcmp0(head, base->commit) != 0)
        return;
    g_autofree char *changes = git_ask(
        base->repository,
        WORDS("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"), NULL);
    if (changes && !*changes)
        result_note(gate->result,
                    "No tracked file differs from the merge base of %s and HEAD. To check the last "
                    "commit, use --against HEAD~.",
                    gate->options->against);
}

Verdict check_against(Gate *gate, GError **error)
{
    g_autoptr(Repository) repository = git_open(gate->result->root, error);
    g_autofree char *commit =
        repository ? git_merge_base(repository, gate->options->against, error) : NULL;
    Base base = {repository, commit, false};
    if (!commit || !git_has_workloads(repository, commit, &base.had_workloads, error))
        return VERDICT_ERROR;
    note_if_unchanged(gate, &base);
    gate->context = &base;
    const Verdict verdict = gate_judge_suite(gate, (const char *const *)gate->options->arguments,
                                             judge_workload, error);
    gate->context = NULL;
    return verdict;
}
