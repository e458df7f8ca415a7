#include "harness/runner/session.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/kernel_cache.h"
#include "harness/runner/operations.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/sampler.h"
#include "harness/runner/step.h"

#include <sched.h>
#include <unistd.h>

#define EXIT_CHECK_NS (50 * MILLISECOND)

typedef struct {
    const Collector *hooks;
    void *state;
} OpenCollector;

struct Session {
    Runner *runner;
    Subject *subjects;
    GPtrArray *recorders; /* one for each size of each subject */
    uint32_t size_count;
    OpenCollector collectors[MOST_COLLECTORS + 1]; /* up to one with no hooks */
    int32_t own_pids[LANE_COUNT + 2];
    uint32_t cpu_count;
};

typedef struct {
    Trial trial; /* first, so that the trial's callbacks can find the rest */
    Session *session;
    Step step;
    GError *abort_reason;
} Attempt;

static uint32_t usable_cpu_count(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (uint32_t)CPU_COUNT(&cpus)
                                                         : g_get_num_processors();
}

static Profile *profile_at(const Session *session, uint32_t subject, uint32_t size)
{
    const Subject *owner = &session->subjects[subject];
    return size + 1 < session->size_count ? owner->smaller->pdata[size] : owner->profile;
}

static bool open_collectors(Session *session, const Sampling *sampling, GError **error)
{
    const Sampler *sampler = sampler_find(sampling->sampler, error);
    if (!sampler)
        return false;
    for (guint index = 0; index < session->recorders->len; index++)
        profile_at(session, index / session->size_count, index % session->size_count)->exact =
            sampler->exact;
    OpenCollector *next = session->collectors;
    for (uint32_t i = 0; i < MOST_COLLECTORS && sampler->collectors[i]; i++) {
        GError *failure = NULL;
        void *state = sampler->collectors[i]->open(sampling, session->subjects->workload, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            return false;
        }
        if (state)
            *next++ = (OpenCollector){sampler->collectors[i], state};
    }
    return true;
}

Session *session_open(Runner *runner, const Sampling *sampling, Subject *subjects,
                      uint32_t subject_count, GError **error)
{
    g_autoptr(Session) session = g_new0(Session, 1);
    session->runner = runner;
    session->subjects = subjects;
    session->size_count = workload_size_count(subjects->workload);
    session->cpu_count = usable_cpu_count();
    session->own_pids[0] = getpid();
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        session->own_pids[lane + 1] = supervisor_pid(runner->lanes[lane]);
    if (!runner->binaries) {
        runner->binaries = binary_store_new(true, NULL);
        if (sampling->kernel_visible)
            runner->kernel_table_name = kernel_cache_load(runner->binaries);
    }
    session->recorders = g_ptr_array_new_with_free_func((GDestroyNotify)recorder_free);
    for (Subject *subject = subjects; subject < subjects + subject_count; subject++) {
        subject->profile = profile_new(sampling->event, sampler_unit(sampling->event));
        subject->executed = g_ptr_array_new_with_free_func(g_free);
        subject->failed = false;
        subject->smaller = session->size_count > 1
                               ? g_ptr_array_new_with_free_func((GDestroyNotify)profile_free)
                               : NULL;
        for (uint32_t size = 0; size + 1 < session->size_count; size++) {
            Profile *profile = profile_new(sampling->event, sampler_unit(sampling->event));
            g_ptr_array_add(subject->smaller, profile);
            g_ptr_array_add(session->recorders, recorder_new(runner->binaries, profile));
        }
        g_ptr_array_add(session->recorders, recorder_new(runner->binaries, subject->profile));
    }
    return open_collectors(session, sampling, error) ? g_steal_pointer(&session) : NULL;
}

void session_close(Session *session)
{
    if (!session)
        return;
    for (const OpenCollector *each = session->collectors; each->hooks; each++)
        each->hooks->close(each->state);
    for (guint index = 0; index < session->recorders->len; index++) {
        const guint subject = index / session->size_count;
        const GPtrArray *paths = recorder_code_paths(session->recorders->pdata[index]);
        for (guint i = 0; i < paths->len; i++)
            g_ptr_array_add(session->subjects[subject].executed, g_strdup(paths->pdata[i]));
    }
    g_ptr_array_unref(session->recorders);
    g_free(session);
}

void session_begin_round(Session *session, uint32_t round)
{
    for (const OpenCollector *each = session->collectors; each->hooks; each++)
        if (each->hooks->begin_round)
            each->hooks->begin_round(each->state, round);
}

static void catch_up(Trial *trial)
{
    for (const OpenCollector *each = ((Attempt *)trial)->session->collectors; each->hooks; each++)
        if (each->hooks->catch_up)
            each->hooks->catch_up(each->state, trial);
}

static void abort_trial(Trial *trial, GError *error)
{
    Attempt *attempt = (Attempt *)trial;
    if (attempt->abort_reason)
        g_error_free(error);
    else
        attempt->abort_reason = error;
    if (trial->attached)
        loop_quit(trial->loop);
    else
        step_abort(&attempt->step);
}

static Attempt attempt_begin(Session *session, uint32_t subject, uint32_t size)
{
    Recorder *recorder = session->recorders->pdata[subject * session->size_count + size];
    const Subject *owner = &session->subjects[subject];
    recorder_forget_processes(recorder);
    return (Attempt){.session = session,
                     .trial = {.workload = owner->workload,
                               .root = owner->root,
                               .profile = profile_at(session, subject, size),
                               .recorder = recorder,
                               .own_pids = session->own_pids,
                               .supervisor = session->runner->lanes[LANE_COMMAND],
                               .cpu_count = session->cpu_count,
                               .loop = loop_new(),
                               .activity = activity_new(session->cpu_count),
                               .catch_up = catch_up,
                               .abort = abort_trial}};
}

static void attempt_clear(Attempt *attempt)
{
    loop_free(attempt->trial.loop);
    activity_free(attempt->trial.activity);
    g_strfreev(attempt->trial.command);
    g_clear_error(&attempt->abort_reason);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static bool attach_collectors(Attempt *attempt, GError **error)
{
    for (const OpenCollector *each = attempt->session->collectors; each->hooks; each++)
        if (each->hooks->attach && !each->hooks->attach(each->state, &attempt->trial, error))
            return false;
    return true;
}

/* A collector's reason to abort replaces the error, which would only tell of the kill. */
static bool detach_collectors(Attempt *attempt, GError **error)
{
    for (const OpenCollector *each = attempt->session->collectors; each->hooks; each++)
        if (each->hooks->detach)
            each->hooks->detach(each->state, &attempt->trial);
    if (!attempt->abort_reason)
        return true;
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&attempt->abort_reason));
    return false;
}

static bool keep_run(Attempt *attempt, double operations, GError **error)
{
    Trial *trial = &attempt->trial;
    const Outcome *outcome = &trial->outcome;
    Run *run = profile_add_run(trial->profile);
    run->wall_ns = (double)(outcome->ended_at - outcome->started_at);
    run->user_ns = (double)outcome->user_ns;
    run->system_ns = (double)outcome->system_ns;
    run->queued_ns = MIN((double)(outcome->queued_ns + outcome->noticed_late_ns), run->wall_ns);
    run->peak_bytes = (double)outcome->peak_bytes;
    run->operations = operations;
    run->size = trial->workload->size;
    recorder_flush(trial->recorder);
    for (const OpenCollector *each = attempt->session->collectors; each->hooks; each++)
        if (each->hooks->account && !each->hooks->account(each->state, trial, run, error))
            return false;
    return true;
}

static void explain_failure(const Session *session, GError *failure)
{
    for (const OpenCollector *each = session->collectors; each->hooks; each++) {
        g_autofree char *cause =
            each->hooks->explain ? each->hooks->explain(each->state, failure->message) : NULL;
        g_autofree char *report = cause ? failure->message : NULL;
        if (cause)
            failure->message = g_strdup_printf("%s\n%s", report, cause);
    }
}

static bool run_command(Attempt *attempt, GError **error)
{
    Trial *trial = &attempt->trial;
    trial->command = workload_expand_all(trial->workload, trial->workload->command);
    for (const OpenCollector *each = attempt->session->collectors; each->hooks; each++)
        if (each->hooks->rewrite && !each->hooks->rewrite(each->state, trial, error))
            return false;

    Step *step = &attempt->step;
    *step = (Step){.runner = attempt->session->runner,
                   .kind = STEP_COMMAND,
                   .workload = trial->workload,
                   .root = trial->root,
                   .command = (const char *const *)trial->command,
                   .loop = trial->loop};
    if (!step_hold(step, error))
        return false;
    trial->pid = step->pid;
    activity_discount(trial->activity, supervisor_queued_before_exec(trial->supervisor));
    if (!attach_collectors(attempt, error)) {
        step_cancel(step);
        return false;
    }
    const bool succeeded = step_finish(step, trial->lead_in_ns, error);
    trial->outcome = step->outcome;
    if (error && g_error_matches(*error, HOTGATE_ERROR, ERROR_WORKLOAD))
        explain_failure(attempt->session, *error);
    return succeeded;
}

static bool count_operations(const Step *step, double *count, GError **error)
{
    if (!step->workload->operations)
        return true;
    const Supervisor *supervisor = step->runner->lanes[LANE_COMMAND];
    if (supervisor_output_length(supervisor) > SUPERVISOR_OUTPUT_BYTES) {
        g_autofree char *what =
            g_strdup_printf("printed more than the %d MiB in which \"operations\" can be counted; "
                            "send the rest to /dev/null, or through grep",
                            SUPERVISOR_OUTPUT_BYTES >> 20);
        return step_fail(step, what, error);
    }
    g_autoptr(GString) output = supervisor_output(supervisor, SUPERVISOR_OUTPUT_BYTES);
    g_autoptr(GError) failure = NULL;
    return operations_count(step->workload->operations, output, count, &failure) ||
           step_fail(step, failure->message, error);
}

bool session_run(Session *session, uint32_t subject, uint32_t size, uint64_t keep_from_ns,
                 GError **error)
{
    const Workload sized = workload_at_size(session->subjects[subject].workload, size);
    g_auto(Attempt) attempt = attempt_begin(session, subject, size);
    attempt.trial.workload = &sized;
    const bool succeeded = run_command(&attempt, error);
    double operations = 0;
    if (!detach_collectors(&attempt, error) || !succeeded ||
        !count_operations(&attempt.step, &operations, error))
        return false;
    if (attempt.trial.outcome.ended_at - attempt.trial.outcome.started_at >= keep_from_ns)
        return keep_run(&attempt, operations, error);
    recorder_discard(attempt.trial.recorder);
    return true;
}

static void stop_watching(void *context)
{
    loop_quit(((Trial *)context)->loop);
}

static void stop_if_gone(void *context)
{
    if (procfs_has_ended(((Trial *)context)->pid))
        stop_watching(context);
}

typedef struct {
    Attempt *attempt;
    double seconds;
    GError **error;
    bool succeeded;
} Vigil;

static void *watch(void *context)
{
    Vigil *vigil = context;
    Attempt *attempt = vigil->attempt;
    Trial *trial = &attempt->trial;
    const bool attached = attach_collectors(attempt, vigil->error);
    if (attached) {
        if (vigil->seconds > 0)
            loop_every(trial->loop, (uint64_t)(MIN(vigil->seconds, 1e9) * 1e9), stop_watching,
                       trial);
        loop_every(trial->loop, EXIT_CHECK_NS, stop_if_gone, trial);
        loop_watch(trial->loop, attempt->session->runner->signals, stop_watching, trial);
        trial->outcome.started_at = clock_now();
        loop_run(trial->loop);
        trial->outcome.ended_at = clock_now();
    }
    vigil->succeeded = detach_collectors(attempt, vigil->error) && attached;
    return NULL;
}

bool session_watch(Session *session, int32_t pid, double seconds, GError **error)
{
    g_auto(Attempt) attempt = attempt_begin(session, 0, 0);
    attempt.trial.pid = pid;
    attempt.trial.attached = true;
    /* In a thread of its own, since only a tracer's end frees its tracees without waking them. */
    Vigil vigil = {&attempt, seconds, error, false};
    GThread *thread = g_thread_try_new("watch", watch, &vigil, error);
    if (thread)
        g_thread_join(thread);
    return vigil.succeeded && keep_run(&attempt, 0, error);
}
