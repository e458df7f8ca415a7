#include "harness/history/bisection.h"

#include "analyzers/base/error.h"
#include "harness/gate/against.h"
#include "harness/history/builds.h"
#include "harness/history/suspects.h"
#include "harness/history/trail.h"
#include "harness/suite/suite.h"
#include "harness/text/line.h"

#include <stdio.h>

/* Whoever bisects has seen a regression, which may be one that the gate tolerates. */
static const Policy FINE_TOLERANCES = {
    .total = 0.01, .symbol = 0.02, .floor = 0.005, .memory = 0.05};
static const double MOST_OF_THE_GAP = 0.7;

enum {
    MOST_SEARCHES = 3,
    MOST_LISTED = 30,
};

typedef struct {
    Runner *runner;
    const Policy *given; /* the command line's tolerances */
    Options options;     /* a shallow copy, with the tolerances that found the regression */
    Sampling sampling;
    Repository *repository;
    Workload *workload;
    Builds *builds;
    char *good;
    char *bad;
    Trail *trail;
    Result *answer; /* of GOOD against BAD, until a commit is confirmed against its parent */
    double seconds;
} Bisection;

typedef bool GoesOn(void *context, const Question *question, bool usual);

static void bisection_clear(Bisection *bisection)
{
    result_free(bisection->answer);
    trail_free(bisection->trail);
    g_free(bisection->good);
    g_free(bisection->bad);
    builds_free(bisection->builds);
    workload_free(bisection->workload);
    git_free(bisection->repository);
    sampling_clear(&bisection->sampling);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

static WorkloadResult *outcome_of(const Result *result)
{
    return result->workloads->pdata[0];
}

static Question question_of(const Bisection *bisection, const Result *result)
{
    Question question = question_about(outcome_of(result), bisection->workload, &bisection->options,
                                       FALSE_ALARM_RATE);
    question.paired = true;
    return question;
}

G_GNUC_PRINTF(3, 4)
static void tell(const Bisection *bisection, const char *commit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *news = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *description = git_describe(bisection->repository, commit);
    g_autofree char *line = g_strdup_printf("%s %s", description, news);
    g_autofree char *safe = text_safe(line);
    fprintf(stderr, "%s\n", safe);
}

/* `base_failed` may be NULL. */
static Result *compare_commits(Bisection *bisection, const char *base, const char *commit,
                               GoesOn *goes_on, bool *base_failed, GError **error)
{
    g_autoptr(Result) result = result_new();
    WorkloadResult *outcome = result_add_workload(result, bisection->workload->name);
    Examination examination = {.runner = bisection->runner,
                               .options = &bisection->options,
                               .sampling = &bisection->sampling,
                               .alpha = FALSE_ALARM_RATE,
                               .goes_on = goes_on,
                               .context = bisection->trail};
    const bool examined =
        builds_examine(bisection->builds, base, commit, &examination, outcome, error);
    bisection->seconds += outcome->seconds;
    if (base_failed)
        *base_failed = examination.base_failed;
    if (!examined)
        return NULL;
    result->root = g_strdup(builds_root(bisection->builds, commit));
    outcome->against = g_strdup_printf("%.7s", base);
    return g_steal_pointer(&result);
}

static bool is_broken(const GError *failure)
{
    return g_error_matches(failure, HOTGATE_ERROR, ERROR_WORKLOAD);
}

static bool pass_on(GError **failure, GError **error)
{
    g_propagate_error(error, g_steal_pointer(failure));
    return false;
}

static bool compare_ends(Bisection *bisection, GError **error)
{
    bisection->answer =
        compare_commits(bisection, bisection->good, bisection->bad, NULL, NULL, error);
    if (!bisection->answer)
        return false;
    if (outcome_of(bisection->answer)->verdict != VERDICT_PASS)
        return true;
    tell(bisection, bisection->bad, "is within the tolerances; looking for a smaller regression");
    bisection->options.tolerances = policy_overridden(&FINE_TOLERANCES, bisection->given);
    g_autoptr(Result) finer =
        compare_commits(bisection, bisection->good, bisection->bad, NULL, NULL, error);
    if (!finer)
        return false;
    if (outcome_of(finer)->verdict == VERDICT_REGRESSION) {
        result_free(bisection->answer);
        bisection->answer = g_steal_pointer(&finer);
    }
    return true;
}

static bool step_is_unclear(void *trail, const Question *question, bool usual G_GNUC_UNUSED)
{
    return trail_likeness(trail, question) == LIKENESS_UNCLEAR;
}

/* `skip` receives why, where the likeness is unclear. */
static bool take_step(Bisection *bisection, const char *commit, Likeness *likeness,
                      const char **skip, GError **error)
{
    bool base_failed;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Result) result = compare_commits(bisection, bisection->good, commit, step_is_unclear,
                                               &base_failed, &failure);
    *likeness = LIKENESS_UNCLEAR;
    *skip = result ? "stayed unclear; raise --time" : "does not build or run";
    if (!result && (base_failed || !is_broken(failure)))
        return pass_on(&failure, error);
    if (result && !outcome_of(result)->comparison) {
        *skip = "did not run a program of its own";
    } else if (result) {
        const Question question = question_of(bisection, result);
        *likeness = trail_likeness(bisection->trail, &question);
    }
    if (*likeness == LIKENESS_UNCLEAR)
        tell(bisection, commit, "is skipped: it %s", *skip);
    else
        tell(bisection, commit, "is %s (%.1f s)", *likeness == LIKENESS_BAD ? "bad" : "good",
             outcome_of(result)->seconds);
    return true;
}

/* The suspects that are left when none can be tried. */
static char **search(Bisection *bisection, Suspects *suspects, GError **error)
{
    for (;;) {
        const char *next;
        g_auto(GStrv) left = suspects_list(suspects, &next, error);
        if (!left || !next)
            return g_steal_pointer(&left);
        Likeness likeness;
        const char *skip;
        if (!take_step(bisection, next, &likeness, &skip, error))
            return NULL;
        if (likeness == LIKENESS_UNCLEAR)
            suspects_skip(suspects, next, skip);
        else
            suspects_mark(suspects, next, likeness == LIKENESS_BAD);
    }
}

static void conclude(const Bisection *bisection, char *message)
{
    WorkloadResult *outcome = outcome_of(bisection->answer);
    g_free(outcome->message);
    outcome->message = message;
}

static void conclude_ambiguous(const Bisection *bisection, const Suspects *suspects)
{
    char **left = bisection->answer->candidates;
    GString *message = g_string_new(NULL);
    g_string_printf(message,
                    "Skipped commits hide the answer. The first bad commit is one of these %u:",
                    g_strv_length(left));
    for (guint i = 0; left[i] && i < MOST_LISTED; i++) {
        g_autofree char *description = git_describe(bisection->repository, left[i]);
        const char *reason = suspects_skip_reason(suspects, left[i]);
        g_string_append_printf(message, "\n%s %s", description, reason ? reason : "is bad");
    }
    if (g_strv_length(left) > MOST_LISTED)
        g_string_append(message, "\n… and more; --format json lists them all");
    conclude(bisection, g_string_free(message, FALSE));
}

static bool has_regressed(const Comparison *comparison, const char *name)
{
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->kind == FINDING_REGRESSION && g_strcmp0(finding->place.name, name) == 0)
            return true;
    }
    return false;
}

/* Only one cost is followed, and the answer must not pass for the cause of all. */
static void note_another(const Trail *trail, const Comparison *ends, WorkloadResult *found)
{
    /* Between levelled ends the total is followed, which holds every other cost. */
    for (guint i = 0; !ends->levelled && i < ends->findings->len; i++) {
        const Finding *finding = ends->findings->pdata[i];
        const char *name = finding->place.name;
        if (finding->kind != FINDING_REGRESSION || !name ||
            g_str_equal(name, trail_subject(trail)) || has_regressed(found->comparison, name))
            continue;
        notes_add(found->notes,
                  "%s grew too between the two ends, and was not followed. To follow it, ignore %s "
                  "under `symbols` and bisect again.",
                  name, trail_subject(trail));
        return;
    }
}

/* Takes the result of the commit against `base`. */
static void conclude_found(Bisection *bisection, Result *result, const char *base)
{
    result->candidates = g_steal_pointer(&bisection->answer->candidates);
    result->commit = g_strdup(result->candidates[0]);
    g_autoptr(Result) ends = bisection->answer;
    bisection->answer = result;

    WorkloadResult *outcome = outcome_of(result);
    const Question question = question_of(bisection, result);
    trail_add_finding(bisection->trail, &question, outcome->comparison);
    outcome->verdict = VERDICT_REGRESSION;
    g_autoptr(Repository) checkout = git_open(result->root, NULL);
    if (checkout)
        mark_touched(checkout, base, outcome);
    g_autofree char *description = git_describe(bisection->repository, result->commit);
    conclude(bisection, g_strdup_printf("The first bad commit is %s.", description));

    const Estimate part = trail_part(bisection->trail, &question);
    const double doubt = bisection->trail->gap.error / bisection->trail->gap.value;
    if (estimate_bound(part, 0.99) < MOST_OF_THE_GAP - 2 * doubt)
        notes_add(outcome->notes,
                  "It brings about %.0f%% of the growth of %s. Other commits bring the rest: "
                  "bisect before and after it.",
                  100 * part.value, trail_subject(bisection->trail));
    note_another(bisection->trail, outcome_of(ends)->comparison, outcome);
}

static bool is_unconfirmed(void *trail, const Question *question, bool usual)
{
    const Likeness likeness = likeness_to_parent(trail_part(trail, question));
    return likeness == LIKENESS_UNCLEAR || (likeness == LIKENESS_BAD && usual);
}

/* Where its parent does not work, or it has none, GOOD stands in. */
static bool confirm(Bisection *bisection, const char *commit, GError **error)
{
    g_autofree char *revision = g_strconcat(commit, "^", NULL);
    g_autofree char *parent = git_resolve(bisection->repository, revision, NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Result) result =
        parent ? compare_commits(bisection, parent, commit, is_unconfirmed, NULL, &failure) : NULL;
    if (failure && !is_broken(failure))
        return pass_on(&failure, error);
    const char *base = result ? parent : bisection->good;
    if (!result)
        result = compare_commits(bisection, base, commit, is_unconfirmed, NULL, error);
    if (!result)
        return false;
    if (base != parent)
        notes_add(outcome_of(result)->notes,
                  "It has no parent that builds and runs, so it is compared with the good commit.");
    const Question question = question_of(bisection, result);
    if (outcome_of(result)->comparison &&
        likeness_to_parent(trail_part(bisection->trail, &question)) == LIKENESS_BAD) {
        conclude_found(bisection, g_steal_pointer(&result), base);
        return true;
    }
    /* A commit that only renames a function looks like the one that brought it. */
    const bool renamed = trail_learn(bisection->trail, &question);
    tell(bisection, commit, renamed ? "only moves the cost" : "is not worse than its parent");
    return true;
}

/* Where GOOD is on another branch, it may have mended what both inherited. */
static bool check_fork(Bisection *bisection, bool *inherited, GError **error)
{
    g_autofree char *fork =
        git_ask(bisection->repository, WORDS("merge-base", bisection->good, bisection->bad), NULL);
    Likeness likeness = LIKENESS_GOOD;
    const char *skip;
    if (fork && !g_str_equal(fork, bisection->good) &&
        !take_step(bisection, fork, &likeness, &skip, error))
        return false;
    *inherited = likeness == LIKENESS_BAD;
    if (*inherited)
        conclude(bisection, g_strdup_printf("The two commits part at %.7s, which is bad already. "
                                            "Name a good commit from before it.",
                                            fork));
    return true;
}

static bool find_culprit(Bisection *bisection, GError **error)
{
    for (int attempt = 0; attempt < MOST_SEARCHES; attempt++) {
        g_autoptr(Suspects) suspects =
            suspects_new(bisection->repository, bisection->good, bisection->bad);
        char **left = bisection->answer->candidates = search(bisection, suspects, error);
        if (!left)
            return false;
        if (g_strv_length(left) != 1) {
            conclude_ambiguous(bisection, suspects);
            return true;
        }
        if (!confirm(bisection, left[0], error))
            return false;
        if (bisection->answer->commit)
            return true;
        g_clear_pointer(&bisection->answer->candidates, g_strfreev);
    }
    conclude(bisection,
             g_strdup_printf("No one commit could be shown to be worse than its parent: %s may "
                             "have grown little by little. Raise --time, or narrow the range.",
                             trail_subject(bisection->trail)));
    return true;
}

static bool bisect(Bisection *bisection, GError **error)
{
    if (!compare_ends(bisection, error))
        return false;
    const WorkloadResult *ends = outcome_of(bisection->answer);
    if (ends->verdict == VERDICT_PASS)
        conclude(bisection, g_strdup_printf("%.7s is not worse than %.7s, so there is nothing to "
                                            "bisect.",
                                            bisection->bad, bisection->good));
    if (ends->verdict != VERDICT_REGRESSION)
        return true;
    const Question question = question_of(bisection, bisection->answer);
    bisection->trail = trail_new(&question, ends->comparison);
    if (!bisection->trail) {
        conclude(bisection, g_strdup("No cost surely grew between the two commits, so there is "
                                     "none to follow."));
        return true;
    }
    tell(bisection, bisection->bad, "is bad (%.1f s); following %s", ends->seconds,
         trail_subject(bisection->trail));
    bool inherited;
    return check_fork(bisection, &inherited, error) &&
           (inherited || find_culprit(bisection, error));
}

static bool resolve_range(Bisection *bisection, char *const *refs, GError **error)
{
    const Repository *repository = bisection->repository;
    bisection->good = git_resolve(repository, refs[0], error);
    bisection->bad = bisection->good ? git_resolve(repository, refs[1], error) : NULL;
    if (!bisection->bad)
        return false;
    if (g_str_equal(bisection->good, bisection->bad))
        return FAIL(error, ERROR_INPUT, "'%s' and '%s' are the same commit", refs[0], refs[1]);
    g_autofree char *fork =
        git_ask(repository, WORDS("merge-base", bisection->good, bisection->bad), NULL);
    if (!fork)
        return FAIL(error, ERROR_INPUT,
                    "'%s' and '%s' have no commit in common; in a shallow clone, run: "
                    "git fetch --unshallow",
                    refs[0], refs[1]);
    return !g_str_equal(fork, bisection->bad) ||
           FAIL(error, ERROR_INPUT, "'%s' comes after '%s'; name the good commit first", refs[0],
                refs[1]);
}

static bool prepare(Bisection *bisection, const char *root, GError **error)
{
    char *const *words = bisection->options.arguments;
    g_auto(GStrv) names = suite_select(root, WORDS(words[2]), error);
    bisection->workload = names ? suite_load(root, names[0], error) : NULL;
    bisection->repository = bisection->workload ? git_open(root, error) : NULL;
    if (!bisection->repository)
        return false;
    bisection->builds = builds_new(bisection->runner, bisection->repository, bisection->workload);
    return resolve_range(bisection, words, error) &&
           runner_check_requirements(bisection->runner, bisection->workload, root, error) &&
           runner_choose_sampling(bisection->runner, bisection->workload,
                                  &bisection->options.sampling, &bisection->sampling, error);
}

Result *bisection_run(const Options *options, Runner *runner, const char *root, GError **error)
{
    g_auto(Bisection) bisection = {
        .runner = runner, .given = &options->tolerances, .options = *options};
    if (!prepare(&bisection, root, error) || !bisect(&bisection, error))
        return NULL;
    if (!bisection.answer->candidates)
        bisection.answer->candidates = g_new0(char *, 1);
    outcome_of(bisection.answer)->seconds = bisection.seconds;
    return g_steal_pointer(&bisection.answer);
}
