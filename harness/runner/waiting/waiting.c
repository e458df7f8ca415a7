/* Decides when to look at which threads, and matches what it saw with the waits as they end. */
#include "harness/runner/waiting/waiting.h"

#include "harness/runner/clock.h"
#include "harness/runner/waiting/glimpse.h"
#include "harness/runner/waiting/wait_book.h"

/* The mean pause between looks is a part of the time since a thread last blocked, within limits. */
#define LEAST_PAUSE_NS MILLISECOND
#define MOST_PAUSE_NS (10 * MILLISECOND)
#define CALM_DIVISOR 8
/* Once so much of a run's wall time went to unseen waits, later rounds keep the least pause. */
#define NOTABLE_SHARE 0.003
/* Beyond this allowance, looks take no more than their share of one CPU. */
#define WORK_ALLOWANCE_NS (10 * MILLISECOND)
#define WORK_SHARE 0.05

enum {
    THREADS_PER_LOOK = 64
};

typedef struct {
    Glimpse glimpse; /* GLIMPSE_MISSED until the thread's current wait is seen */
    double spacing_ns;
    bool woke; /* since the last look */
} Watch;

typedef struct {
    GHashTable *books; /* WaitBook, by the Recorder of its subject */
    GRand *random;
    bool eager;
    bool missed_much;

    /* Of the current trial. */
    Trial *trial;
    WaitBook *book;
    GArray *watches;    /* Watch, by ActiveThread.index */
    GArray *candidates; /* ActiveThread */
    LoopTimer timer;
    uint64_t began_at;
    uint64_t looked_at;
    uint64_t blocked_at; /* the start of the latest wait */
    uint64_t work_ns;
    bool denied;
} Waiting;

static void *waiting_open(const Sampling *sampling G_GNUC_UNUSED, const Workload *workload,
                          GError **error G_GNUC_UNUSED)
{
    if (workload->scope != SCOPE_PROCESS)
        return NULL;
    Waiting *waiting = g_new(Waiting, 1);
    *waiting =
        (Waiting){.books = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)wait_book_free),
                  .random = g_rand_new(),
                  .watches = g_array_new(FALSE, TRUE, sizeof(Watch)),
                  .candidates = g_array_new(FALSE, FALSE, sizeof(ActiveThread))};
    return waiting;
}

static void waiting_close(void *state)
{
    Waiting *waiting = state;
    g_hash_table_unref(waiting->books);
    g_rand_free(waiting->random);
    g_array_unref(waiting->watches);
    g_array_unref(waiting->candidates);
    g_free(waiting);
}

static void waiting_begin_round(void *state, uint32_t round G_GNUC_UNUSED)
{
    Waiting *waiting = state;
    waiting->eager = waiting->missed_much;
}

static Watch *watch_of(Waiting *waiting, const ActiveThread *thread)
{
    if (thread->index >= waiting->watches->len)
        g_array_set_size(waiting->watches, thread->index + 1);
    return &g_array_index(waiting->watches, Watch, thread->index);
}

static WaitKind end_wait(void *state, const ActiveThread *thread, uint64_t until)
{
    Waiting *waiting = state;
    Watch *watch = watch_of(waiting, thread);
    const Glimpse glimpse = glimpse_conclude(watch->glimpse, thread->since, until);
    const bool seen =
        glimpse.result != GLIMPSE_MISSED && thread->since <= glimpse.from && glimpse.until <= until;
    /* A glimpse can be of a later wait than this, of which the activity has yet to learn. */
    if (glimpse.from <= until)
        watch->glimpse.result = GLIMPSE_MISSED;
    watch->woke = true;
    waiting->denied |= seen && glimpse.result == GLIMPSE_DENIED;
    waiting->blocked_at = MAX(waiting->blocked_at, thread->since);
    return wait_book_enter(waiting->book, thread, until - thread->since, seen ? &glimpse : NULL,
                           watch->spacing_ns);
}

/* A thread that has just waited may be blocked again by now, which gives brief waits their chance.
 * One that still sits in a wait that was seen costs nothing. */
static void consider(void *state, const ActiveThread *thread)
{
    Waiting *waiting = state;
    Watch *watch = watch_of(waiting, thread);
    const bool blocked = thread->phase == PHASE_BLOCKED;
    if (blocked)
        waiting->blocked_at = MAX(waiting->blocked_at, thread->since);
    if (!blocked || watch->glimpse.from < thread->since)
        watch->glimpse.result = GLIMPSE_MISSED;
    if (watch->glimpse.result == GLIMPSE_MISSED && (blocked || watch->woke))
        g_array_append_val(waiting->candidates, *thread);
    watch->woke = false;
}

static void look_at_candidates(Waiting *waiting, uint64_t gap_ns)
{
    const Trial *trial = waiting->trial;
    GArray *candidates = waiting->candidates;
    const guint count = MIN(candidates->len, (guint)THREADS_PER_LOOK);
    const double spacing_ns = (double)gap_ns * candidates->len / MAX(count, 1);
    for (guint taken = 0; taken < count; taken++) {
        const guint pick = (guint)g_rand_int_range(waiting->random, 0, (gint32)candidates->len);
        const ActiveThread *thread = &g_array_index(candidates, ActiveThread, pick);
        *watch_of(waiting, thread) =
            (Watch){glimpse_take(trial->recorder, thread->pid, thread->tid, !trial->maps_announced),
                    spacing_ns, false};
        g_array_remove_index_fast(candidates, pick);
    }
    g_array_set_size(candidates, 0);
}

/* Random, so that looks do not keep step with the workload. */
static uint64_t next_pause(Waiting *waiting, uint64_t now)
{
    const uint64_t calm_ns = waiting->eager ? 0 : now - MIN(now, waiting->blocked_at);
    const double mean = (double)CLAMP(calm_ns / CALM_DIVISOR, LEAST_PAUSE_NS, MOST_PAUSE_NS);
    const double overdrawn = ((double)waiting->work_ns - WORK_ALLOWANCE_NS) / WORK_SHARE -
                             (double)(now - waiting->began_at);
    return (uint64_t)(CLAMP(overdrawn, mean, 2 * MOST_PAUSE_NS) *
                      g_rand_double_range(waiting->random, 0.5, 1.5));
}

static void look(void *state)
{
    Waiting *waiting = state;
    Trial *trial = waiting->trial;
    trial->catch_up(trial);
    const uint64_t now = clock_now();
    const uint64_t cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    activity_each(trial->activity, consider, waiting);
    look_at_candidates(waiting, now - waiting->looked_at);
    /* A poll must not find delays of wake-ups that are yet to be told. */
    trial->catch_up(trial);
    activity_poll(trial->activity);
    waiting->looked_at = now;
    /* The first look into a binary also loads its tables, which is no reason to look less often. */
    const uint64_t work_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    waiting->work_ns += MIN(work_ns, LEAST_PAUSE_NS);
    loop_postpone(trial->loop, waiting->timer, next_pause(waiting, now));
}

static bool waiting_attach(void *state, Trial *trial, GError **error G_GNUC_UNUSED)
{
    Waiting *waiting = state;
    waiting->trial = trial;
    waiting->book = g_hash_table_lookup(waiting->books, trial->recorder);
    if (!waiting->book) {
        waiting->book = wait_book_new(trial->recorder, trial->profile);
        g_hash_table_insert(waiting->books, trial->recorder, waiting->book);
    }
    wait_book_begin_run(waiting->book);
    g_array_set_size(waiting->watches, 0);
    waiting->began_at = waiting->looked_at = waiting->blocked_at = clock_now();
    waiting->work_ns = 0;
    waiting->denied = false;
    activity_report_waits(trial->activity, end_wait, waiting);
    waiting->timer = loop_every(trial->loop, next_pause(waiting, waiting->began_at), look, waiting);
    return true;
}

static void end_open_wait(void *state, const ActiveThread *thread)
{
    const uint64_t ended_at = ((const Waiting *)state)->trial->outcome.ended_at;
    if (thread->phase == PHASE_BLOCKED && thread->since < ended_at)
        end_wait(state, thread, ended_at);
}

static void waiting_detach(void *state, Trial *trial)
{
    Waiting *waiting = state;
    if (!waiting->trial)
        return;
    activity_each(trial->activity, end_open_wait, waiting);
    const double wall_ns = (double)(trial->outcome.ended_at - trial->outcome.started_at);
    waiting->missed_much |= wait_book_unseen_ns(waiting->book) > NOTABLE_SHARE * wall_ns;
    waiting->trial = NULL;
}

static bool waiting_account(void *state, Trial *trial, Run *run G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    const Waiting *waiting = state;
    wait_book_settle(waiting->book, trial->activity);
    if (waiting->denied)
        profile_note(trial->profile,
                     "Some waits have no stack, since their process may not be read: it changed "
                     "its user or made itself undumpable, or kernel.yama.ptrace_scope forbids it. "
                     "Run as root to see them.");
    return true;
}

const Collector waiting_collector = {
    .open = waiting_open,
    .begin_round = waiting_begin_round,
    .attach = waiting_attach,
    .detach = waiting_detach,
    .account = waiting_account,
    .close = waiting_close,
};
