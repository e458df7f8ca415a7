#include "harness/runner/samplers/ptrace/tracer.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/ptrace/obstacles.h"
#include "harness/runner/samplers/ptrace/stacks.h"
#include "harness/runner/samplers/ptrace/tally.h"
#include "harness/runner/samplers/ptrace/timeline.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLLOW_OPTIONS                                                                             \
    (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |         \
     PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
#define CALL_STOP (SIGTRAP | 0x80)
#define LATE_NS (100 * MICROSECOND)
#define PARTING_PATIENCE_NS SECOND
#define PARTING_STEP_NS (200 * MICROSECOND)

typedef struct {
    int32_t tid;
    Gauge gauge;
    Reading reading; /* the latest */
    Timeline timeline;
    Redo redo;
    Phase phase; /* never PHASE_QUEUED, whose ends no look can time */
    uint64_t queued_when_blocked_ns;
    /* The stack of a redo or an exit, which gets all the thread's time until that is over. */
    TraceId pinned;
    bool interrupted;
    bool caught_late; /* the look had to wait until the thread left its CPU */
    bool exiting;
    bool listening; /* in a stop for job control */
} Tracee;

struct Tracer {
    Trial *trial;
    uint64_t period_ns;
    GHashTable *programs;
    GHashTable *tracees; /* by tid */
    Stacks *stacks;
    Tally tally;
    Gauge own_gauge;
    Reading own;
    uint64_t called_at; /* about when the stops in hand began: before our own wait for a CPU */
    uint64_t looked_at;
    bool started; /* the command is past its exec */
    bool parting;
    TraceTotals totals;
};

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

static Tracee *find(const Tracer *tracer, int32_t tid)
{
    return g_hash_table_lookup(tracer->tracees, GINT_TO_POINTER(tid));
}

static void set_phase(Tracer *tracer, Tracee *tracee, Phase phase)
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

static void read_status(Tracer *tracer, Tracee *tracee)
{
    Recorder *recorder = tracer->trial->recorder;
    const Reading *reading = &tracee->reading;
    if (gauge_read_status(&tracee->gauge, &tracee->reading) &&
        !g_str_equal(reading->name, recorder_thread_name(recorder, tracee->tid)))
        recorder_rename(recorder, reading->pid, tracee->tid, reading->name);
}

static Tracee *adopt(Tracer *tracer, int32_t tid)
{
    Tracee *tracee = g_new(Tracee, 1);
    *tracee = (Tracee){.tid = tid, .gauge = gauge_open(tid), .phase = PHASE_GONE, .pinned = NO_ID};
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
    recorder_fork(tracer->trial->recorder, maker, maker, reading->pid, tid);
    recorder_rename(tracer->trial->recorder, reading->pid, tid, reading->name);
    timeline_start(&tracee->timeline, reading, tracer->looked_at);
    return tracee;
}

static void forget(Tracer *tracer, Tracee *tracee)
{
    if (!tracee)
        return;
    tracer->totals.cpu_ns += (double)tracee->timeline.cpu_ns;
    tracer->totals.wanted_ns += (double)tracee->timeline.wanted_ns;
    set_phase(tracer, tracee, PHASE_GONE);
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
            if (find(tracer, tid))
                continue;
            if (ptrace(PTRACE_SEIZE, tid, NULL, options) != 0) {
                refusal = errno;
                continue;
            }
            g_strlcpy(tracer->totals.program, adopt(tracer, tid)->reading.name,
                      sizeof tracer->totals.program);
            found = trial->attached;
        }
    }
    return g_hash_table_size(tracer->tracees) > 0 || obstacle_to_seizing(trial, refusal, error);
}

static void count_pinned(Tracer *tracer, const Tracee *tracee, uint64_t cpu_ns)
{
    if (tracee->pinned != NO_ID)
        tally_count(&tracer->tally, tracee->pinned, cpu_ns,
                    (double)cpu_ns / (double)tracer->period_ns, true);
}

/* Only the first thread's id survives an exec, whichever thread made it. */
static Tracee *follow_exec(Tracer *tracer, Tracee *tracee)
{
    Trial *trial = tracer->trial;
    const int32_t pid = tracee->tid;
    unsigned long former = 0;
    if (ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former) == 0 && (int32_t)former != pid) {
        forget(tracer, find(tracer, (int32_t)former));
        forget(tracer, tracee);
        tracee = adopt(tracer, pid);
    }
    gauge_read_times(&tracee->gauge, &tracee->reading);
    gauge_read_status(&tracee->gauge, &tracee->reading);
    recorder_exec(trial->recorder, pid, tracee->reading.name);
    stacks_forget(tracer->stacks, pid);
    g_autofree char *maps = procfs_maps(pid);
    recorder_set_maps(trial->recorder, pid, maps ? maps : ""); /* so that it counts as executed */

    GError *obstacle = NULL;
    if (!obstacle_check_program(&tracee->reading, tracer->programs, &obstacle))
        trial->abort(trial, obstacle);
    if (!tracer->started) {
        tracer->started = true;
        gauge_read_times(&tracee->gauge, &tracee->reading);
        tracer->totals.exec_resumed_at = tracer->looked_at = tracee->reading.at;
        timeline_start(&tracee->timeline, &tracee->reading, tracee->reading.at);
        g_strlcpy(tracer->totals.program, tracee->reading.name, sizeof tracer->totals.program);
    }
    return tracee;
}

static void mend_call(const Tracer *tracer, Tracee *tracee, int signal, int event, CpuState *state)
{
    Redo *redo = &tracee->redo;
    if (signal == CALL_STOP) {
        redo_advance(redo, tracee->tid, state);
        if (tracer->parting && redo->stage == REDO_NONE && redo->cut_again)
            redo_leave_to_kernel(tracee->tid, &redo->own);
        return;
    }
    redo_cancel(redo, tracee->tid, state);
    /* The kernel drops an ignored signal at once, but wakes a traced thread for it. */
    const bool is_ignored = !event && tracee->reading.ignored_signals >> (signal - 1) & 1;
    const bool is_trap = event == PTRACE_EVENT_STOP && signal == SIGTRAP;
    if ((is_ignored || is_trap) && tracer->parting)
        redo_leave_to_kernel(tracee->tid, state);
    else if (is_ignored || is_trap)
        redo_begin(redo, tracee->tid, state,
                   tracee->interrupted
                       ? tracee->reading.at
                       : timeline_call_began_at(&tracee->timeline, &tracee->reading));
    else if (event == PTRACE_EVENT_STOP)
        redo_forbid(tracee->tid, state);
    redo->cut_again = false;
}

/* These calls are brief, but they run the scheduler, so they are where a late look finds a thread.
 * Its time is left to the next sample. */
static bool is_misleading(const Tracee *tracee, const CpuState *state)
{
    const int64_t call = state->call;
    return tracee->caught_late && (call == SYS_clock_gettime || call == SYS_getrusage ||
                                   call == SYS_times || call == SYS_futex);
}

/* Any kind of stop answers an interruption. Returns whether the thread's window is used up. */
static bool take_sample(Tracer *tracer, Tracee *tracee, const CpuState *state)
{
    const bool pins = tracee->exiting || tracee->redo.stage != REDO_NONE;
    const bool was_pinned = tracee->pinned != NO_ID;
    const uint64_t weight = timeline_weigh(&tracee->timeline, &tracee->reading);
    if (was_pinned) {
        count_pinned(tracer, tracee, weight);
    } else if (tracer->started &&
               (pins || (tracee->interrupted && !is_misleading(tracee, state)))) {
        if (tracee->exiting && tracee->tid == tracee->reading.pid)
            stacks_forget(tracer->stacks, tracee->tid); /* to learn of all that it loaded */
        tracee->pinned = stacks_capture(tracer->stacks, tracee->reading.pid, tracee->tid, state);
        if (tracee->interrupted) {
            tally_count(&tracer->tally, tracee->pinned, weight, 1, state->call >= 0);
            tally_claim(&tracer->tally, tracee->pinned,
                        timeline_claim(&tracee->timeline, &tracee->reading));
        }
    }
    const bool used = tracee->pinned != NO_ID;
    tracee->pinned = pins ? tracee->pinned : NO_ID;
    return used;
}

static void serve_stop(Tracer *tracer, Tracee *tracee, int status)
{
    const int signal = status & 0xff;
    const int event = status >> 8;
    /* The kernel refuses requests under a thread's new id until its exec has been waited for. */
    if (event == PTRACE_EVENT_EXEC)
        waitid(P_PID, (id_t)tracee->tid, &(siginfo_t){0}, WSTOPPED | __WALL | WNOHANG);
    CpuState state;
    /* This comes first, as it waits until the thread is off its CPU and its counters stand. */
    if (!cpu_state_read(tracee->tid, &state))
        return;
    if (event == PTRACE_EVENT_EXEC)
        tracee = follow_exec(tracer, tracee);
    gauge_read_times(&tracee->gauge, &tracee->reading);
    read_status(tracer, tracee);
    mend_call(tracer, tracee, signal, event, &state);
    tracee->exiting = event == PTRACE_EVENT_EXIT;
    const bool sampled = take_sample(tracer, tracee, &state);
    tracee->interrupted = false;

    timeline_resume(&tracee->timeline, &tracee->reading, tracee->reading.at - tracer->called_at,
                    clock_now());
    if (sampled)
        timeline_new_window(&tracee->timeline);
    set_phase(tracer, tracee, PHASE_RUNNING);
    const long passed_on = event || signal == CALL_STOP ? 0 : signal;
    tracee->listening = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    if (tracee->listening)
        ptrace(PTRACE_LISTEN, tracee->tid, NULL, NULL);
    else
        ptrace(tracee->redo.stage == REDO_NONE ? PTRACE_CONT : PTRACE_SYSCALL, tracee->tid, NULL,
               passed_on);
}

static void close_books(Tracer *tracer, Tracee *tracee)
{
    gauge_read_times(&tracee->gauge, &tracee->reading);
    gauge_read_status(&tracee->gauge, &tracee->reading);
    count_pinned(tracer, tracee, timeline_weigh(&tracee->timeline, &tracee->reading));
    timeline_resume(&tracee->timeline, &tracee->reading, 0, tracee->reading.at);
    forget(tracer, tracee);
}

/* An ended thread is only peeked at, so that its times can still be read. To reap it then hands it
 * to its real parent, with its status and usage. */
static bool serve_one(Tracer *tracer)
{
    siginfo_t news = {0};
    if (waitid(P_ALL, 0, &news, WEXITED | WNOWAIT | __WALL | __WNOTHREAD | WNOHANG) != 0 ||
        !news.si_pid)
        return false;
    Tracee *tracee = find(tracer, news.si_pid);
    if (news.si_code == CLD_TRAPPED || news.si_code == CLD_STOPPED) {
        serve_stop(tracer, tracee ? tracee : adopt(tracer, news.si_pid), news.si_status);
        return true;
    }
    if (tracee)
        close_books(tracer, tracee);
    waitpid(news.si_pid, NULL, __WALL | WNOHANG);
    return true;
}

void tracer_serve(Tracer *tracer)
{
    const uint64_t queued_before = tracer->own.queued_ns;
    gauge_read_times(&tracer->own_gauge, &tracer->own);
    tracer->called_at = tracer->own.at - (tracer->own.queued_ns - queued_before);
    /* Threads that stop without end must not keep the loop from its timeout. */
    for (guint turns = 2 * g_hash_table_size(tracer->tracees) + 2; turns > 0 && serve_one(tracer);
         turns--)
        ;
}

static Phase look_at(Tracer *tracer, Tracee *tracee, uint64_t due_at)
{
    Timeline *timeline = &tracee->timeline;
    Reading *reading = &tracee->reading;
    if (!gauge_read_times(&tracee->gauge, reading) || timeline_is_idle(timeline, reading))
        return tracee->phase;
    /* It must get on with its work, however high the rate and however slow we are. */
    if (!timeline->window_slept && reading->at - timeline->window.at < tracer->period_ns / 4)
        return tracee->phase;
    read_status(tracer, tracee);
    if (reading->state == 'Z') {
        timeline_pause(timeline, reading);
        return PHASE_GONE;
    }
    if (reading->state == 't' && !tracee->listening)
        return PHASE_RUNNING;
    tracee->redo.cut_again &= reading->state == 'R';
    if (tracee->interrupted || tracee->pinned != NO_ID) {
        if (reading->state == 'R')
            return PHASE_RUNNING;
        timeline_pause(timeline, reading);
        return PHASE_BLOCKED;
    }
    if (!timeline_look(timeline, reading, due_at, tracer->period_ns))
        return timeline->asleep_since ? PHASE_BLOCKED : PHASE_RUNNING;
    tracee->caught_late = !reading_is_on_cpu(reading) && reading->at > due_at + LATE_NS;
    tracee->interrupted = ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL) == 0;
    return PHASE_RUNNING;
}

void tracer_look(Tracer *tracer, uint64_t due_at)
{
    if (!tracer->started)
        return;
    const uint64_t now = clock_now();
    uint32_t wanting = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tracer->tracees);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Tracee *tracee = value;
        const uint64_t turns = tracee->reading.turns;
        const Phase phase = look_at(tracer, tracee, due_at);
        /* If it has run since the last look, it may now wait for something else. */
        if (phase == PHASE_BLOCKED && tracee->reading.turns != turns)
            set_phase(tracer, tracee, PHASE_RUNNING);
        wanting += phase == PHASE_RUNNING;
        set_phase(tracer, tracee, phase);
    }
    const double length = (double)(now - tracer->looked_at);
    tracer->totals.busy_ns += wanting ? length : 0;
    tracer->totals.wanting_ns += wanting * length;
    tracer->totals.servable_ns += MIN(wanting, tracer->trial->cpu_count) * length;
    tracer->looked_at = now;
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
        close_books(tracer, link->data);
    TraceTotals totals = tracer->totals;
    totals.unsampled_ns = tally_finish(&tracer->tally, totals.cpu_ns);
    totals.share_in_calls = tracer->tally.in_calls_ns / MAX(tracer->tally.counted_ns, 1);
    g_hash_table_unref(tracer->tracees);
    stacks_free(tracer->stacks);
    gauge_close(&tracer->own_gauge);
    g_free(tracer);
    return totals;
}
