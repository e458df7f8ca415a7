#include "harness/gate/examination.h"

#include "harness/compare/looks.h"
#include "harness/compare/method.h"
#include "harness/gate/mixups/servers.h"

enum {
    MOST_BASELINE_ROUNDS = 30 /* past the budget, while the evidence is thin */
};

typedef struct {
    const Examination *examination;
    WorkloadResult *result;
    Subject subjects[SIDE_COUNT];
    Side first; /* the first side that is run */
    Looks looks;
    double alpha;     /* of the latest look */
    Servers *servers; /* NULL unless two trees each have a `setup` */
} Sitting;

Question question_about(const WorkloadResult *result, const Workload *workload,
                        const Options *options, double alpha)
{
    return (Question){.base = result->sides[SIDE_BASE],
                      .new_side = result->sides[SIDE_NEW],
                      .policy = policy_overridden(&workload->policy, &options->tolerances),
                      .alpha = alpha,
                      .whole_system = workload->scope == SCOPE_SYSTEM,
                      .focused = workload->focus != NULL,
                      .narrowed = workload->scope == SCOPE_PROCESS &&
                                  (workload->processes || workload->threads)};
}

static void take_notes(WorkloadResult *result, Side side)
{
    const GPtrArray *notes = result->sides[side]->running->table->notes;
    for (guint i = 0; i < notes->len; i++)
        notes_add(result->notes, "%s", (const char *)notes->pdata[i]);
}

void answer(const Question *question, WorkloadResult *result)
{
    comparison_free(result->comparison);
    result->comparison = compare(question, NULL);
    result->verdict = result->comparison->verdict;
    if (question->base)
        take_notes(result, SIDE_BASE);
    take_notes(result, SIDE_NEW);
}

void give_up(WorkloadResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(result->message);
    result->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    result->verdict = VERDICT_INCONCLUSIVE;
    g_clear_pointer(&result->comparison, comparison_free);
}

static void reduce(const Sitting *sitting)
{
    for (Side side = sitting->first; side < SIDE_COUNT; side++) {
        measurement_free(sitting->result->sides[side]);
        sitting->result->sides[side] =
            measurement_new(sitting->subjects[side].profile, sitting->subjects[side].workload,
                            sitting->examination->sampling);
        measurement_add_sizes(sitting->result->sides[side], sitting->subjects[side].smaller,
                              sitting->subjects[side].workload);
    }
}

static Question latest_question(const Sitting *sitting)
{
    const Examination *examination = sitting->examination;
    Question question = question_about(sitting->result, examination->workloads[SIDE_NEW],
                                       examination->options, sitting->alpha);
    question.paired = sitting->first == SIDE_BASE;
    question.unspent = looks_unspent(&sitting->looks, sitting->result->seconds);
    return question;
}

static void follow_servers(Sitting *sitting)
{
    const Examination *examination = sitting->examination;
    if (sitting->servers)
        servers_count_round(sitting->servers);
    else if (sitting->first == SIDE_BASE && examination->workloads[SIDE_NEW]->setup)
        sitting->servers = servers_find(examination->roots);
}

static void doubt_shared_server(const Sitting *sitting)
{
    Comparison *comparison = sitting->result->comparison;
    if (comparison->verdict != VERDICT_PASS || !sitting->servers ||
        !servers_were_shared(sitting->servers, &comparison->wall))
        return;
    sitting->result->verdict = comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->reason = g_strdup(
        "Only one side's `setup` left a server that did any work, so it seems to have answered "
        "both. Give each its own address, such as a socket in its folder, or start the server "
        "within `command`.");
}

static bool is_undecided(void *context, const Progress *progress)
{
    Sitting *sitting = context;
    follow_servers(sitting);
    sitting->result->seconds = progress->seconds;
    const bool exact = sitting->subjects[SIDE_NEW].profile->exact;
    sitting->alpha = exact ? sitting->looks.alpha
                           : looks_due(&sitting->looks, progress->rounds, progress->seconds,
                                       progress->round_seconds);
    if (sitting->alpha <= 0)
        return true;
    reduce(sitting);
    if (exact || sitting->looks.last)
        return false;
    Question question = latest_question(sitting);
    question.interim = true;
    Outlook outlook;
    comparison_free(compare(&question, &outlook));
    const bool usual = looks_go_on(&sitting->looks, outlook, progress->seconds);
    const Examination *examination = sitting->examination;
    return examination->goes_on ? examination->goes_on(examination->context, &question, usual)
                                : usual;
}

static bool is_thin(void *context, const Progress *progress)
{
    Sitting *sitting = context;
    const Looks *looks = &sitting->looks;
    sitting->result->seconds = progress->seconds;
    const double ahead = progress->seconds + progress->round_seconds;
    const bool exact = sitting->subjects[SIDE_NEW].profile->exact;
    const bool within = looks->rounds ? progress->rounds < looks->rounds : ahead <= looks->seconds;
    if (!exact && (within || progress->rounds < FEWEST_ROUNDS))
        return true;
    const bool may_go_on =
        progress->rounds < MOST_BASELINE_ROUNDS || (!looks->rounds && ahead <= looks->most_seconds);
    if (may_go_on && progress->seconds < sitting->looks.next && sitting->result->sides[SIDE_NEW])
        return true;
    sitting->looks.next = 1.2 * progress->seconds;
    reduce(sitting);
    const Measurement *measured = sitting->result->sides[SIDE_NEW];
    g_autofree char *flaw = measured ? method_baseline_flaw(measured) : NULL;
    return flaw && may_go_on && !exact && measured->running->total > 0;
}

static bool never(void *context G_GNUC_UNUSED, const Progress *progress G_GNUC_UNUSED)
{
    return false;
}

static void sitting_clear(Sitting *sitting)
{
    servers_free(sitting->servers);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        profile_free(sitting->subjects[side].profile);
        g_clear_pointer(&sitting->subjects[side].smaller, g_ptr_array_unref);
        g_clear_pointer(&sitting->subjects[side].executed, g_ptr_array_unref);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sitting, sitting_clear)

static bool sit(Sitting *sitting, bool (*wants_more)(void *, const Progress *), GError **error)
{
    const Examination *examination = sitting->examination;
    const Options *options = examination->options;
    sitting->looks = looks_plan(options->seconds, options->runs, examination->alpha);
    sitting->first = examination->workloads[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
    for (Side side = sitting->first; side < SIDE_COUNT; side++)
        sitting->subjects[side] =
            (Subject){.workload = examination->workloads[side], .root = examination->roots[side]};
    const Plan plan = {.label = sitting->result->name,
                       .subjects = &sitting->subjects[sitting->first],
                       .subject_count = SIDE_COUNT - sitting->first,
                       .sampling = examination->sampling,
                       .warm_up = wants_more != never,
                       .reference = examination->reference,
                       .wants_more = wants_more,
                       .context = sitting};
    if (runner_measure(examination->runner, &plan, error))
        return true;
    /* What was measured of a workload that failed must not become a baseline. */
    for (Side side = sitting->first; side < SIDE_COUNT; side++)
        g_clear_pointer(&sitting->result->sides[side], measurement_free);
    return false;
}

bool examine(Examination *examination, WorkloadResult *result, GError **error)
{
    g_auto(Sitting) sitting = {.examination = examination, .result = result};
    const bool measured = sit(&sitting, is_undecided, error);
    examination->base_failed = sitting.subjects[SIDE_BASE].failed;
    if (!measured)
        return false;
    for (Side side = 0; examination->executed && side < SIDE_COUNT; side++)
        if (sitting.subjects[side].executed)
            g_ptr_array_extend_and_steal(examination->executed[side],
                                         g_steal_pointer(&sitting.subjects[side].executed));
    const Question question = latest_question(&sitting);
    answer(&question, result);
    doubt_shared_server(&sitting);
    return true;
}

bool examine_for_baseline(const Examination *examination, WorkloadResult *result, GError **error)
{
    g_auto(Sitting) sitting = {.examination = examination, .result = result};
    if (!sit(&sitting, is_thin, error))
        return false;
    take_notes(result, SIDE_NEW);
    return true;
}

bool examine_once(const Examination *examination, WorkloadResult *result, GError **error)
{
    g_auto(Sitting) sitting = {.examination = examination, .result = result};
    return sit(&sitting, never, error);
}

Measurement *import_measurement(const char *path, const Workload *workload, const Options *options,
                                GError **error)
{
    const ReadOptions reading = {options->sampling.event, options->symfs, options->maps, NULL};
    g_autoptr(Profile) profile = formats_read_runs(path, &reading, error);
    return profile ? measurement_new(profile, workload, NULL) : NULL;
}

Workload *workload_from_options(const char *name, const char *const *command,
                                const Options *options)
{
    Workload *workload = workload_new(name, command);
    workload->focus = g_strdupv(options->focus);
    workload->processes = g_strdupv(options->processes);
    workload->threads = g_strdupv(options->threads);
    return workload;
}
