/* Which threads a tracer holds: how it takes them, and how it lets them go. */
#include "harness/runner/samplers/ptrace/tracer.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/ptrace/obstacles.h"
#include "harness/runner/samplers/ptrace/tracer_state.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <unistd.h>

#define FOLLOW_OPTIONS                                                                             \
    (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |         \
     PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
#define PARTING_PATIENCE_NS SECOND
#define PARTING_STEP_NS (200 * MICROSECOND)

static void tracee_free(void *tracee)
{
    gauge_close(&((Tracee *)tracee)->gauge);
    g_free(tracee);
}

Tracer *tracer_new(Trial *trial, uint64_t period_ns, GHashTable *programs)
{
    Tracer *tracer = g_new(Tracer, 1);
    *tracer = (Tracer){.trial = trial,
                       .period_ns = period_ns,
                       .programs = programs,
                       .tracees = g_hash_table_new_full(NULL, NULL, NULL, tracee_free),
                       .stacks = stacks_new(trial->recorder),
                       .tally = tally_new(trial->recorder, period_ns),
                       .own_gauge = gauge_open(gettid()),
                       .looked_at = clock_now(),
                       .started = trial->attached};
    gauge_read_times(&tracer->own_gauge, &tracer->own);
    return tracer;
}

Tracee *tracer_find(const Tracer *tracer, int32_t tid)
{
    return g_hash_table_lookup(tracer->tracees, GINT_TO_POINTER(tid));
}

void tracee_set_phase(Tracer *tracer, Tracee *tracee, Phase phase)
{
    if (!tracer->started || phase == tracee->phase)
        return;
    Activity *activity = tracer->trial->activity;
    activity_change(activity, tracee->reading.pid, tracee->tid, phase, clock_now());
    if (tracee->phase == PHASE_BLOCKED)
        activity_add_wake_delay(activity, tracee->tid,
                                tracee->reading.queued_ns - tracee->queued_when_blocked_ns);
    tracee->queued_when_blocked_ns = tracee->reading.queued_ns;
    tracee->phase = phase;
}

void tracee_read_status(Tracer *tracer, Tracee *tracee)
{
    Recorder *recorder = tracer->trial->recorder;
    const Reading *reading = &tracee->reading;
    if (gauge_read_status(&tracee->gauge, &tracee->reading) &&
        !g_str_equal(reading->name, recorder_thread_name(recorder, tracee->tid)))
        recorder_rename(recorder, reading->pid, tracee->tid, reading->name);
}

static double own_delay_ns(const Tracee *tracee)
{
    return (double)tracee->timeline.wanted_ns - (double)tracee->timeline.cpu_ns;
}

/* Returns the delay along the line that leads to the thread. */
static double settle_delay(Tracee *tracee)
{
    const double own = own_delay_ns(tracee);
    tracee->inherited_delay_ns = MAX(tracee->inherited_delay_ns, tracee->offspring_delay_ns - own);
    return tracee->inherited_delay_ns + own;
}

static void descend_from(Tracee *tracee, Tracee *maker)
{
    if (!maker)
        return;
    maker->has_offspring = true;
    tracee->maker = maker->tid;
    tracee->inherited_delay_ns = settle_delay(maker);
}

Tracee *tracer_adopt(Tracer *tracer, int32_t tid)
{
    Tracee *tracee = g_new(Tracee, 1);
    *tracee = (Tracee){.tid = tid,
                       .gauge = gauge_open(tid),
                       .phase = PHASE_GONE,

                       .pinned = NO_ID};
    g_hash_table_insert(tracer->tracees, GINT_TO_POINTER(tid), tracee);
    const Reading *reading = &tracee->reading;
    if (tracee->gauge.status < 0 && (errno == EMFILE || errno == ENFILE))
        tracer->trial->abort(tracer->trial,
                             g_error_new(HOTGATE_ERROR, ERROR_SYSTEM,
                                         "the ptrace sampler needs two open files for each thread; "
                                         "raise `ulimit -Hn`"));
    gauge_read_times(&tracee->gauge, &tracee->reading);
    gauge_read_status(&tracee->gauge, &tracee->reading);
    const int32_t maker = reading->pid == tid ? reading->parent : reading->pid;
    descend_from(tracee, tracer_find(tracer, maker));
    recorder_fork(tracer->trial->recorder, maker, maker, reading->pid, tid);
    recorder_rename(tracer->trial->recorder, reading->pid, tid, reading->name);
    timeline_start(&tracee->timeline, reading, tracer->looked_at);
    return tracee;
}

static void add_to_totals(Tracer *tracer, Tracee *tracee)
{
    TraceTotals *totals = &tracer->totals;
    totals->cpu_ns += (double)tracee->timeline.cpu_ns;
    totals->wanted_ns += (double)tracee->timeline.wanted_ns;
    if (!tracee->has_offspring && activity_awaits_others(tracer->trial->activity, tracee->tid)) {
        totals->shared_delay_ns += own_delay_ns(tracee);
        return;
    }
    const double delay = settle_delay(tracee);
    totals->line_delay_ns = MAX(totals->line_delay_ns, delay);
    Tracee *maker = tracer_find(tracer, tracee->maker);
    if (!maker)
        return;
    maker->offspring_delay_ns = MAX(maker->offspring_delay_ns, delay);
    /* One that is awake may be in a delay of its own, which runs beside this and is not yet read.
     */
    if (maker->phase == PHASE_BLOCKED)
        settle_delay(maker);
}

void tracee_forget(Tracer *tracer, Tracee *tracee)
{
    if (!tracee)
        return;
    tracee_set_phase(tracer, tracee, PHASE_GONE);
    add_to_totals(tracer, tracee);
    recorder_exit(tracer->trial->recorder, tracee->reading.pid, tracee->tid);
    stacks_forget(tracer->stacks, tracee->tid);
    g_hash_table_remove(tracer->tracees, GINT_TO_POINTER(tracee->tid));
}

bool tracer_seize(Tracer *tracer, GError **error)
{
    const Trial *trial = tracer->trial;
    const long options = FOLLOW_OPTIONS | (trial->attached ? 0 : PTRACE_O_EXITKILL);
    int refusal = ESRCH;
    /* A thread that is not seized yet may start another. One that is brings its own along. */
    for (bool found = true; found;) {
        found = false;
        g_autoptr(GArray) tids = procfs_ids("/proc/%d/task", trial->pid);
        for (guint i = 0; i < tids->len; i++) {
            const int32_t tid = g_array_index(tids, int32_t, i);
            if (tracer_find(tracer, tid))
                continue;
            if (ptrace(PTRACE_SEIZE, tid, NULL, options) != 0) {
                refusal = errno;
                continue;
            }
            g_strlcpy(tracer->totals.program, tracer_adopt(tracer, tid)->reading.name,
                      sizeof tracer->totals.program);
            found = trial->attached;
        }
    }
    return g_hash_table_size(tracer->tracees) > 0 || obstacle_to_seizing(trial, refusal, error);
}

void tracee_count_pinned(Tracer *tracer, const Tracee *tracee, uint64_t cpu_ns)
{
    if (tracee->pinned != NO_ID)
        tally_count(&tracer->tally, tracee->pinned, cpu_ns,
                    (double)cpu_ns / (double)tracer->period_ns, true);
}

void tracee_close_books(Tracer *tracer, Tracee *tracee)
{
    gauge_read_times(&tracee->gauge, &tracee->reading);
    gauge_read_status(&tracee->gauge, &tracee->reading);
    tracee_count_pinned(tracer, tracee, timeline_weigh(&tracee->timeline, &tracee->reading));
    timeline_resume(&tracee->timeline, &tracee->reading, 0, tracee->reading.at);
    tracee_forget(tracer, tracee);
}

static void serve_while(Tracer *tracer, GHRFunc remains)
{
    const uint64_t end = clock_now() + PARTING_PATIENCE_NS;
    for (tracer_serve(tracer);
         g_hash_table_find(tracer->tracees, remains, NULL) && clock_now() < end;
         tracer_serve(tracer))
        g_usleep(PARTING_STEP_NS / MICROSECOND);
}

static gboolean is_moving_data(void *tid G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const Tracee *tracee = value;
    return tracee->interrupted || (tracee->redo.stage != REDO_NONE && tracee->redo.piece);
}

/* A redo must not be left with our registers, so one that goes on is cut after all. */
static gboolean cut_redo(void *tid G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const Tracee *tracee = value;
    if (tracee->redo.stage != REDO_NONE)
        ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL);
    return tracee->interrupted || tracee->redo.stage != REDO_NONE;
}

static gboolean kill_tracee(void *tid, void *value G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    return kill(GPOINTER_TO_INT(tid), SIGKILL) == 0;
}

TraceTotals tracer_finish(Tracer *tracer)
{
    if (tracer->trial->attached)
        serve_while(tracer, is_moving_data);
    tracer->parting = true;
    serve_while(tracer, tracer->trial->attached ? cut_redo : kill_tracee);
    g_autoptr(GList) left = g_hash_table_get_values(tracer->tracees);
    for (const GList *link = left; link; link = link->next)
        tracee_close_books(tracer, link->data);
    TraceTotals totals = tracer->totals;
    totals.unsampled_ns = tally_finish(&tracer->tally, totals.cpu_ns);
    totals.share_in_calls = tracer->tally.in_calls_ns / MAX(tracer->tally.counted_ns, 1);
    g_hash_table_unref(tracer->tracees);
    stacks_free(tracer->stacks);
    gauge_close(&tracer->own_gauge);
    g_free(tracer);
    return totals;
}
