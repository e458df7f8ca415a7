/* The schedule of a measurement: its steps, and the order of its runs. */
#include "harness/runner/runner.h"

#include "harness/runner/clock.h"
#include "harness/runner/reference.h"
#include "harness/runner/session.h"
#include "harness/runner/step.h"

#include <stdio.h>
#include <unistd.h>

/* A first run that lasts this long has warmed itself up, and is too dear to throw away. */
#define LONG_RUN_NS (2 * SECOND)
#define PROGRESS_INTERVAL_NS (100 * MILLISECOND)

enum {
    REFERENCE_TIME_DIVISOR = 10, /* the reference work takes at most this fraction of the time */
    PROGRESS_LABEL_CHARACTERS = 40,
};

typedef struct {
    Runner *runner;
    const Plan *plan;
    Session *session;
    uint64_t started_at;
    uint64_t rounds_ns; /* spent on rounds, warm-up included */
    uint32_t rounds_begun;
    uint32_t first_subject; /* of the latest round */

    Reference *reference; /* NULL when not asked for */
    ReferenceTimes reference_times;
    uint64_t reference_spent_ns;

    bool on_terminal;
    uint64_t progress_shown_at;
} Schedule;

static uint32_t rounds_kept(const Schedule *schedule)
{
    return schedule->plan->subjects->profile->runs->len;
}

static void show_progress(Schedule *schedule)
{
    const uint64_t now = clock_now();
    if (!schedule->on_terminal || now - schedule->progress_shown_at < PROGRESS_INTERVAL_NS)
        return;
    schedule->progress_shown_at = now;
    char label[4 * PROGRESS_LABEL_CHARACTERS + 1];
    g_autofree char *valid =
        g_utf8_make_valid(schedule->plan->label ? schedule->plan->label : "", -1);
    for (char *at = g_utf8_strncpy(label, valid, PROGRESS_LABEL_CHARACTERS); *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    fprintf(stderr, "\r%s: run %u, %.1f s\033[K", label,
            rounds_kept(schedule) * schedule->plan->subject_count + 1,
            (double)(now - schedule->started_at) / 1e9);
}

static bool blame(Subject *subject, const Runner *runner)
{
    subject->failed = !runner->interruption;
    return false;
}

static bool run_subject(Schedule *schedule, uint32_t index, uint32_t size, uint64_t keep_from_ns,
                        GError **error)
{
    Runner *runner = schedule->runner;
    Subject *subject = &schedule->plan->subjects[index];
    const Workload sized = workload_at_size(subject->workload, size);
    const bool succeeded = step_run(runner, STEP_PREPARE, &sized, subject->root, error) &&
                           session_run(schedule->session, index, size, keep_from_ns, error);
    if (subject->workload->prepare)
        supervisor_sweep(runner->lanes[LANE_STEPS]);
    return succeeded || blame(subject, runner);
}

static bool reference_is_due(const Schedule *schedule)
{
    return schedule->reference && schedule->reference_spent_ns * REFERENCE_TIME_DIVISOR <=
                                      clock_now() - schedule->started_at;
}

static void measure_reference(Schedule *schedule)
{
    const uint64_t start = clock_now();
    schedule->reference_times = reference_measure(schedule->reference);
    schedule->reference_spent_ns += clock_now() - start;
}

/* Whatever is decided here holds for the whole round, so that both subjects are treated alike. */
static bool run_round(Schedule *schedule, uint64_t keep_from_ns, GError **error)
{
    const Plan *plan = schedule->plan;
    const uint64_t start = clock_now();
    const uint32_t round = rounds_kept(schedule);
    const bool with_reference = reference_is_due(schedule);
    schedule->first_subject = round % 2 ? schedule->first_subject + 1 : g_random_boolean();
    show_progress(schedule);
    session_begin_round(schedule->session, schedule->rounds_begun++);

    /* The largest size opens the first round, since it decides whether that is kept. */
    const uint32_t sizes = workload_size_count(plan->subjects->workload);
    const uint32_t first = keep_from_ns > 0 ? sizes - 1 : g_random_int() % sizes;
    for (uint32_t turn = 0; turn < sizes * plan->subject_count; turn++) {
        const uint32_t index = (schedule->first_subject + turn) % plan->subject_count;
        const uint32_t size = (first + turn / plan->subject_count) % sizes;
        if (!run_subject(schedule, index, size, keep_from_ns, error))
            return false;
        if (size + 1 < sizes)
            continue;
        const Profile *profile = plan->subjects[index].profile;
        const bool kept = profile->runs->len > round;
        keep_from_ns = kept ? 0 : UINT64_MAX;
        if (kept && with_reference)
            measure_reference(schedule);
        if (kept) {
            profile_run(profile, round)->reference_ns = schedule->reference_times.speed_ns;
            profile_run(profile, round)->shared_ns = schedule->reference_times.shared_ns;
        }
    }
    schedule->rounds_ns += clock_now() - start;
    return true;
}

static bool wants_more(const Schedule *schedule)
{
    const Progress progress = {
        .rounds = rounds_kept(schedule),
        .seconds = (double)(clock_now() - schedule->started_at) / 1e9,
        .round_seconds = (double)schedule->rounds_ns / schedule->rounds_begun / 1e9,
    };
    return progress.rounds == 0 || schedule->plan->wants_more(schedule->plan->context, &progress);
}

static bool run_rounds(Runner *runner, const Plan *plan, Session *session, GError **error)
{
    const bool timed = !plan->subjects->profile->exact;
    g_autoptr(Reference) reference = plan->reference && timed ? reference_new() : NULL;
    Schedule schedule = {.runner = runner,
                         .plan = plan,
                         .session = session,
                         .started_at = clock_now(),
                         .reference = reference,
                         .on_terminal =
                             isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
    bool succeeded = run_round(&schedule, plan->warm_up && timed ? LONG_RUN_NS : 0, error);
    while (succeeded && wants_more(&schedule))
        succeeded = run_round(&schedule, 0, error);
    if (schedule.progress_shown_at)
        fputs("\r\033[K", stderr);
    return succeeded;
}

/* `setup` and `teardown` run once, or for each size where they mention it. A failure ends `setup`,
 * but no size goes without its `teardown`. */
static bool run_bracket(Runner *runner, StepKind kind, const Subject *subject, GError **error)
{
    const Workload *workload = subject->workload;
    const uint32_t sizes = workload_size_count(workload);
    const bool each =
        workload_mentions_size(kind == STEP_SETUP ? workload->setup : workload->teardown);
    bool succeeded = true;
    for (uint32_t size = each ? 0 : sizes - 1; size < sizes && (succeeded || kind == STEP_TEARDOWN);
         size++) {
        const Workload sized = workload_at_size(workload, size);
        succeeded &= step_run(runner, kind, &sized, subject->root, succeeded ? error : NULL);
    }
    return succeeded;
}

/* Runs every one of the first `count` subjects' teardowns. Their errors follow an earlier one. */
static bool tear_down(Runner *runner, const Plan *plan, uint32_t count, bool succeeded,
                      GError **error)
{
    while (count-- > 0) {
        Subject *subject = &plan->subjects[count];
        g_autoptr(GError) failure = NULL;
        if (run_bracket(runner, STEP_TEARDOWN, subject, &failure))
            continue;
        if (succeeded) {
            succeeded = blame(subject, runner);
            g_propagate_error(error, g_steal_pointer(&failure));
        } else if (error && *error) {
            g_autofree char *first = (*error)->message;
            (*error)->message = g_strdup_printf("%s\nthen %s", first, failure->message);
        }
    }
    supervisor_sweep(runner->lanes[LANE_SETUP]);
    return succeeded;
}

bool runner_measure(Runner *runner, const Plan *plan, GError **error)
{
    g_autoptr(Session) session =
        session_open(runner, plan->sampling, plan->subjects, plan->subject_count, error);
    if (!session || !runner_may_continue(runner, error))
        return false;
    runner_catch_signals(runner);
    bool succeeded = true;
    uint32_t begun = 0;
    while (succeeded && begun < plan->subject_count) {
        Subject *subject = &plan->subjects[begun++];
        succeeded = run_bracket(runner, STEP_SETUP, subject, error) || blame(subject, runner);
    }
    succeeded = succeeded && run_rounds(runner, plan, session, error);
    succeeded = tear_down(runner, plan, begun, succeeded, error);
    runner_release_signals(runner);
    return succeeded && runner_may_continue(runner, error);
}

bool runner_attach(Runner *runner, Subject *subject, const Sampling *sampling, int32_t pid,
                   double seconds, GError **error)
{
    g_autoptr(Session) session = session_open(runner, sampling, subject, 1, error);
    if (!session)
        return false;
    session_begin_round(session, 0);
    runner_catch_signals(runner);
    const bool succeeded = session_watch(session, pid, seconds, error);
    runner_release_signals(runner);
    return succeeded;
}
