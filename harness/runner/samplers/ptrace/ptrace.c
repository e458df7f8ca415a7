/* The ptrace sampler's collector: its settings, its timer, and the totals of each run. */
#include "harness/runner/samplers/ptrace/ptrace.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/samplers/ptrace/obstacles.h"
#include "harness/runner/samplers/ptrace/tracer.h"
#include "harness/runner/samplers/weights.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define EVENT "cpu-clock"
#define SHORTEST_SLICE_NS (100 * MICROSECOND)

enum {
    USUAL_RATE_HZ = 4000,
    MOST_RATE_HZ = 10000,
};

typedef struct {
    uint64_t period_ns;
    int timer;
    int child_signals;
    GHashTable *programs;

    /* Of the current trial. */
    Tracer *tracer;
    uint64_t due_at;
    TraceTotals totals;
} Ptrace;

bool ptrace_choose(const Workload *workload, const Sampling *wish, Sampling *chosen, GError **error)
{
    const char *event = wish->event ? wish->event : EVENT;
    if (!g_str_equal(event, EVENT) && !g_str_equal(event, EVENT_WALL))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the ptrace sampler cannot sample %s; use the default event, " EVENT, event);
    if (workload->scope == SCOPE_SYSTEM)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the ptrace sampler cannot see the whole system; that needs the perf sampler");
    if (!obstacle_check_machine(error))
        return false;
    chosen->event = g_strdup(event);
    chosen->rate_hz = MIN(wish->rate_hz ? wish->rate_hz : USUAL_RATE_HZ, MOST_RATE_HZ);
    return true;
}

static sigset_t mask_child_signal(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(how, &signals, NULL);
    return signals;
}

/* From Linux 6.12, a thread with a short slice gets a busy CPU as soon as it wakes. Otherwise it
 * may have to wait until the workload sleeps, and would not see its work. 0 is the default. */
static void set_own_slice(uint64_t slice_ns)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = slice_ns;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void ptrace_close(void *state)
{
    Ptrace *self = state;
    close(self->timer);
    close(self->child_signals);
    mask_child_signal(SIG_UNBLOCK);
    g_hash_table_unref(self->programs);
    g_free(self);
}

static void *ptrace_open(const Sampling *sampling, const Workload *workload G_GNUC_UNUSED,
                         GError **error)
{
    const sigset_t signals = mask_child_signal(SIG_BLOCK);
    Ptrace *self = g_new(Ptrace, 1);
    *self = (Ptrace){.period_ns = SECOND / sampling->rate_hz,
                     .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                     .child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                     .programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (self->timer >= 0 && self->child_signals >= 0)
        return self;
    (void)FAIL(error, ERROR_SYSTEM, "cannot start the ptrace sampler: %s; check `ulimit -n`",
               g_strerror(errno));
    ptrace_close(self);
    return NULL;
}

/* A random pause keeps the looks out of step with any rhythm of the workload's. */
static void plan_look(Ptrace *self)
{
    const uint64_t pause = (uint64_t)(g_random_double_range(0.5, 1.5) * (double)self->period_ns);
    const struct itimerspec once = {.it_value = {(time_t)(pause / SECOND), (long)(pause % SECOND)}};
    self->due_at = clock_now() + pause;
    timerfd_settime(self->timer, 0, &once, NULL);
}

static void on_timer(void *state)
{
    Ptrace *self = state;
    tracer_look(self->tracer, self->due_at);
    plan_look(self);
    tracer_serve(self->tracer);
}

static void on_child_signal(void *state)
{
    Ptrace *self = state;
    struct signalfd_siginfo signal;
    if (read(self->child_signals, &signal, sizeof signal) > 0)
        tracer_serve(self->tracer);
}

static bool ptrace_attach(void *state, Trial *trial, GError **error)
{
    Ptrace *self = state;
    g_hash_table_remove_all(self->programs);
    self->tracer = tracer_new(trial, self->period_ns, self->programs);
    set_own_slice(SHORTEST_SLICE_NS);
    loop_watch(trial->loop, self->timer, on_timer, self);
    loop_watch(trial->loop, self->child_signals, on_child_signal, self);
    plan_look(self);
    return tracer_seize(self->tracer, error);
}

static void ptrace_detach(void *state, Trial *trial G_GNUC_UNUSED)
{
    Ptrace *self = state;
    if (self->tracer)
        self->totals = tracer_finish(g_steal_pointer(&self->tracer));
    set_own_slice(0);
}

static char *ptrace_explain(void *state, const char *report)
{
    return obstacle_behind_failure(report, ((Ptrace *)state)->programs);
}

/* The kernel tells no parent of an attached process's time, nor of a child's that nobody awaits. */
static void complete_cpu_time(const TraceTotals *totals, Run *run)
{
    const double missing = totals->cpu_ns - run->user_ns - run->system_ns;
    if (missing <= 0)
        return;
    run->system_ns += missing * totals->share_in_calls;
    run->user_ns += missing * (1 - totals->share_in_calls);
}

/* The wall time in which threads wanted a CPU, less what their work takes on an idle machine. With
 * one thread at a time, that is exactly its time in the queue and in our stops. It cannot exceed
 * the delays that threads pass on to the run's end. */
static double lost_ns(const TraceTotals *totals, const Trial *trial, const Run *run)
{
    const bool was_seen = totals->busy_ns > 0;
    const double wanting = was_seen ? totals->wanting_ns / totals->busy_ns : 1;
    const double servable = was_seen ? totals->servable_ns / totals->busy_ns : 1;
    const double cpu_ns = run->user_ns + run->system_ns;
    const double in_exec = (double)(MAX(totals->exec_resumed_at, trial->outcome.started_at) -
                                    trial->outcome.started_at);
    const double in_threads = MIN(totals->wanted_ns / wanting - cpu_ns / servable,
                                  totals->line_delay_ns + totals->shared_delay_ns);
    const double lost = in_exec + in_threads + (double)trial->outcome.noticed_late_ns;
    return MAX(0, MIN(lost, run->wall_ns - cpu_ns / trial->cpu_count));
}

static bool ptrace_account(void *state, Trial *trial, Run *run, GError **error G_GNUC_UNUSED)
{
    const TraceTotals *totals = &((Ptrace *)state)->totals;
    complete_cpu_time(totals, run);
    g_autoptr(Ledger) ledger = ledger_new();
    /* The tracer's sums lack the first exec, and the start of each further thread. */
    const double all = run->user_ns + run->system_ns;
    const double sampled = totals->cpu_ns - totals->unsampled_ns;
    weights_settle(trial->profile, (WeightSplit){.sampled = sampled, .unsampled = all - sampled},
                   ledger, totals->program);
    run->queued_ns = lost_ns(totals, trial, run);
    return true;
}

const Collector ptrace_collector = {
    .open = ptrace_open,
    .attach = ptrace_attach,
    .detach = ptrace_detach,
    .explain = ptrace_explain,
    .account = ptrace_account,
    .close = ptrace_close,
};
