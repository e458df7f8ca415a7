/* The kernel announces when a thread gets a CPU, but not when it was woken. That is worked out from
 * its total time in the queue, so changes wait in a log before the critical path follows them. */
#include "harness/runner/activity.h"

#include "harness/runner/clock.h"
#include "harness/runner/critical_path.h"
#include "harness/runner/procfs.h"

/* About a time slice: only so much of a blocked spell is likely to be delay after the wake-up. */
#define LIKELY_DELAY_NS (4 * MILLISECOND)
/* By default, the kernel lets a timer expire this much later than it was asked to. */
#define TIMER_SLACK_NS (50 * MICROSECOND)

enum {
    THREADS_PER_POLL = 32,
    MOST_LOGGED = 1 << 16,
};

/* The end of a blocked spell, of which an unknown part was delay. */
typedef struct {
    uint64_t length_ns;
    /* For when the thread ends before it can be asked. */
    uint64_t evident_ns;  /* the delay, where the moment of the wake-up is evident; else 0 */
    uint64_t alone_ns;    /* since the last thread that could have woken it ran; else 0 */
    uint64_t wakeable_ns; /* since threads that could have woken it began to run */
    uint32_t logged;      /* the place in the log that is kept for the wake-up */
    uint32_t account;
} Wake;

typedef struct {
    ActiveThread shown;
    GList link;    /* in Activity.alive */
    GArray *wakes; /* Wake; NULL where there is none */
    uint64_t running_ns;
    uint64_t blocked_ns;
    uint64_t slept_ns;   /* of that */
    double explained_ns; /* the part of its time in the queue that has been put somewhere */
    bool awaits_poll;
} Thread;

struct Activity {
    uint32_t cpu_count;
    GPtrArray *threads; /* Thread, in order of birth */
    GHashTable *by_tid; /* the latest Thread of each id */
    GQueue alive;
    GQueue woken; /* Thread that await a poll */
    uint64_t now;
    uint32_t running;
    uint64_t last_ran_at;
    uint64_t busy_since; /* the last moment at which none ran and one began to */
    bool told_of_delays; /* so polls have nothing to add */
    bool outlived;       /* the first thread has ended, and the others of its process live on */
    GArray *log;         /* PhaseChange */
    CriticalPath *path;
    WaitListener listener;
    void *listener_context;
    GArray *delays; /* double, by the listener's account */
    const volatile uint64_t *queued_before_ns;
    double unplaced_ns; /* the first thread's time in the queue that no change shows */
    /* Over the wake-ups whose delays are known. */
    double known_delay_ns;
    double known_span_ns;
    double longest_delay_ns;
};

static void thread_free(void *pointer)
{
    Thread *thread = pointer;
    g_clear_pointer(&thread->wakes, g_array_unref);
    g_free(thread);
}

Activity *activity_new(uint32_t cpu_count)
{
    Activity *activity = g_new0(Activity, 1);
    activity->cpu_count = MAX(cpu_count, 1);
    activity->threads = g_ptr_array_new_with_free_func(thread_free);
    activity->by_tid = g_hash_table_new(NULL, NULL);
    activity->log = g_array_new(FALSE, FALSE, sizeof(PhaseChange));
    activity->path = critical_path_new(activity->cpu_count);
    activity->delays = g_array_new(FALSE, TRUE, sizeof(double));
    return activity;
}

void activity_free(Activity *activity)
{
    if (!activity)
        return;
    g_queue_clear(&activity->woken);
    g_hash_table_unref(activity->by_tid);
    g_ptr_array_unref(activity->threads);
    g_array_unref(activity->log);
    critical_path_free(activity->path);
    g_array_unref(activity->delays);
    g_free(activity);
}

/* The sum of the thread's open spells, each cut to `most_ns`. */
static double open_span(const Thread *thread, uint64_t most_ns)
{
    double span = 0;
    for (guint i = 0; thread->wakes && i < thread->wakes->len; i++)
        span += (double)MIN(g_array_index(thread->wakes, Wake, i).length_ns, most_ns);
    return span;
}

static void move_wake(Activity *activity, Thread *thread, const Wake *wake, double delay_ns)
{
    g_array_index(activity->log, PhaseChange, wake->logged).time -= (uint64_t)delay_ns;
    g_array_index(activity->delays, double, wake->account) += delay_ns;
    thread->explained_ns += delay_ns;
}

/* Shares a delay among the open spells, first their likely parts. Returns how much of it fits. */
static double place_delay(Activity *activity, Thread *thread, double delay_ns)
{
    const double likely = open_span(thread, LIKELY_DELAY_NS);
    const double rest = open_span(thread, UINT64_MAX) - likely;
    const double placed = MIN(delay_ns, likely + rest);
    const double of_likely = placed < likely ? placed / likely : 1;
    const double of_rest = placed > likely ? (placed - likely) / rest : 0;
    for (guint i = 0; thread->wakes && i < thread->wakes->len; i++) {
        const Wake *wake = &g_array_index(thread->wakes, Wake, i);
        const double span = (double)MIN(wake->length_ns, LIKELY_DELAY_NS);
        const double delay = of_likely * span + of_rest * ((double)wake->length_ns - span);
        move_wake(activity, thread, wake, delay);
        activity->longest_delay_ns = MAX(activity->longest_delay_ns, delay);
    }
    g_clear_pointer(&thread->wakes, g_array_unref);
    return placed;
}

static int compare_times(const void *left, const void *right)
{
    const uint64_t a = ((const PhaseChange *)left)->time;
    const uint64_t b = ((const PhaseChange *)right)->time;
    return (a > b) - (a < b);
}

/* A thread that was not asked is taken to have fared like those that were, and no worse. */
static double guess_delay(const Activity *activity, const Wake *wake)
{
    if (wake->evident_ns)
        return (double)wake->evident_ns;
    const double usual = MIN(activity->known_delay_ns / MAX(activity->known_span_ns, 1), 1);
    const double guess = MAX(usual * (double)MIN(wake->length_ns, LIKELY_DELAY_NS),
                             MIN((double)wake->alone_ns, activity->longest_delay_ns));
    return MIN(guess, (double)wake->wakeable_ns);
}

static void empty_log(Activity *activity)
{
    for (guint i = 0; i < activity->threads->len; i++) {
        Thread *thread = activity->threads->pdata[i];
        for (guint each = 0; thread->wakes && each < thread->wakes->len; each++) {
            const Wake *wake = &g_array_index(thread->wakes, Wake, each);
            move_wake(activity, thread, wake, guess_delay(activity, wake));
        }
        g_clear_pointer(&thread->wakes, g_array_unref);
    }
    g_array_sort(activity->log, compare_times); /* it is stable */
    for (guint i = 0; i < activity->log->len; i++)
        critical_path_follow(activity->path, &g_array_index(activity->log, PhaseChange, i));
    g_array_set_size(activity->log, 0);
}

static void log_change(Activity *activity, const Thread *thread, Phase phase, bool timed)
{
    const Thread *first = activity->threads->pdata[0];
    const PhaseChange change = {activity->now, thread->shown.index, (uint8_t)phase, timed,
                                thread->shown.pid == first->shown.pid};
    g_array_append_val(activity->log, change);
}

static void await_poll(Activity *activity, Thread *thread)
{
    if (!thread->awaits_poll)
        g_queue_push_tail(&activity->woken, thread);
    thread->awaits_poll = true;
}

/* Whether the thread is one of those that the end of the first process kills. */
static bool is_doomed(const Activity *activity, const Thread *thread)
{
    const ActiveThread *first = &((const Thread *)activity->threads->pdata[0])->shown;
    return first->phase == PHASE_GONE && first->pid == thread->shown.pid && !activity->outlived;
}

static Wake describe_wake(const Activity *activity, const Thread *thread, WaitKind kind)
{
    const uint64_t length = activity->now - thread->shown.since;
    Wake wake = {.length_ns = length, .logged = activity->log->len, .account = kind.account};
    wake.wakeable_ns = kind.timed ? length : activity->now - activity->busy_since;
    if (is_doomed(activity, thread))
        wake.evident_ns =
            MIN(length, activity->now - ((const Thread *)activity->threads->pdata[0])->shown.since);
    else if (kind.asked_ns)
        wake.evident_ns = MAX(length - MIN(length, kind.asked_ns + TIMER_SLACK_NS), 1);
    else if (!kind.timed && activity->running == 0 && activity->last_ran_at > thread->shown.since)
        wake.alone_ns = activity->now - activity->last_ran_at;
    return wake;
}

static void end_wait(Activity *activity, Thread *thread)
{
    const WaitKind kind = activity->listener ? activity->listener(activity->listener_context,
                                                                  &thread->shown, activity->now)
                                             : (WaitKind){0};
    if (kind.account >= activity->delays->len)
        g_array_set_size(activity->delays, kind.account + 1);
    if (!thread->wakes)
        thread->wakes = g_array_new(FALSE, FALSE, sizeof(Wake));
    const Wake wake = describe_wake(activity, thread, kind);
    g_array_append_val(thread->wakes, wake);
    thread->blocked_ns += wake.length_ns;
    thread->slept_ns += kind.timed ? wake.length_ns : 0;
    log_change(activity, thread, PHASE_QUEUED, kind.timed);
    await_poll(activity, thread);
}

/* Returns the length of the turn on a CPU that it was, or 0. */
static uint64_t end_phase(Activity *activity, Thread *thread)
{
    const uint64_t length = activity->now - thread->shown.since;
    if (thread->shown.phase == PHASE_RUNNING) {
        thread->running_ns += length;
        activity->running--;
        activity->last_ran_at = activity->now;
        return length;
    }
    if (thread->shown.phase == PHASE_QUEUED)
        thread->explained_ns += (double)length;
    else
        end_wait(activity, thread);
    return 0;
}

static Thread *add_thread(Activity *activity, int32_t tid)
{
    Thread *thread = g_new0(Thread, 1);
    thread->shown.index = activity->threads->len;
    thread->link.data = thread;
    g_queue_push_tail_link(&activity->alive, &thread->link);
    g_ptr_array_add(activity->threads, thread);
    g_hash_table_insert(activity->by_tid, GINT_TO_POINTER(tid), thread);
    /* It may have been queued in its exec, before that was announced. */
    if (thread->shown.index == 0)
        await_poll(activity, thread);
    return thread;
}

uint64_t activity_change(Activity *activity, int32_t pid, int32_t tid, Phase phase, uint64_t time)
{
    if (activity->log->len >= MOST_LOGGED)
        empty_log(activity);
    activity->now = MAX(activity->now, time);
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    uint64_t turn_ns = 0;
    if (thread && thread->shown.phase != PHASE_GONE)
        turn_ns = end_phase(activity, thread);
    else
        thread = add_thread(activity, tid);
    thread->shown = (ActiveThread){pid, tid, thread->shown.index, phase, activity->now};
    if (phase == PHASE_RUNNING && activity->running++ == 0)
        activity->busy_since = activity->now;
    if (phase == PHASE_GONE)
        g_queue_unlink(&activity->alive, &thread->link);
    log_change(activity, thread, phase, false);
    return turn_ns;
}

void activity_report_waits(Activity *activity, WaitListener listener, void *context)
{
    activity->listener = listener;
    activity->listener_context = context;
}

void activity_each(const Activity *activity, void (*visit)(void *context, const ActiveThread *),
                   void *context)
{
    for (const GList *link = activity->alive.head; link; link = link->next)
        visit(context, &((const Thread *)link->data)->shown);
}

bool activity_awaits_others(const Activity *activity, int32_t tid)
{
    const Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    return thread && thread->slept_ns < thread->blocked_ns / 2;
}

void activity_set_queued(Activity *activity, int32_t tid, uint64_t queued_ns)
{
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    if (!thread)
        return;
    const double delay = MAX(0, (double)queued_ns - thread->explained_ns);
    activity->known_span_ns += open_span(thread, LIKELY_DELAY_NS);
    const double placed = place_delay(activity, thread, delay);
    activity->known_delay_ns += placed;
    thread->explained_ns += delay - placed;
    if (thread->shown.index == 0)
        activity->unplaced_ns += delay - placed;
}

void activity_discount(Activity *activity, const volatile uint64_t *queued_before_ns)
{
    activity->queued_before_ns = queued_before_ns;
}

/* A first thread may end alone. A killed one would not sleep on. */
static void look_for_survivor(Activity *activity)
{
    const GList *link = activity->alive.head;
    if (!link || link->data == activity->threads->pdata[0])
        return;
    while (link && !is_doomed(activity, link->data))
        link = link->next;
    if (link)
        activity->outlived = procfs_state(((const Thread *)link->data)->shown.tid) == 'S';
}

void activity_add_wake_delay(Activity *activity, int32_t tid, uint64_t delay_ns)
{
    activity->told_of_delays = true;
    place_delay(activity, g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid)),
                (double)delay_ns);
}

void activity_poll(Activity *activity)
{
    if (activity->told_of_delays)
        return;
    look_for_survivor(activity);
    for (uint32_t polled = 0; polled < THREADS_PER_POLL && activity->woken.length > 0; polled++) {
        Thread *thread = g_queue_pop_head(&activity->woken);
        thread->awaits_poll = false;
        /* One that is gone may still be there to ask, until it is reaped. */
        uint64_t queued_ns = procfs_queued_ns(thread->shown.tid);
        if (!queued_ns)
            continue;
        if (thread->shown.index == 0 && activity->queued_before_ns)
            queued_ns -= MIN(queued_ns, *activity->queued_before_ns);
        activity_set_queued(activity, thread->shown.tid, queued_ns);
    }
}

double activity_delay_ns(Activity *activity, uint32_t account)
{
    if (activity->log->len > 0)
        empty_log(activity);
    return account < activity->delays->len ? g_array_index(activity->delays, double, account) : 0;
}

double activity_lost_ns(Activity *activity, double wall_ns, double cpu_ns)
{
    empty_log(activity);
    double running = 0;
    for (guint i = 0; i < activity->threads->len; i++)
        running += (double)((const Thread *)activity->threads->pdata[i])->running_ns;
    const double stolen_share = running > cpu_ns ? 1 - cpu_ns / running : 0;
    const double lost = activity->unplaced_ns + critical_path_lost_ns(activity->path, stolen_share);
    return MAX(0, MIN(lost, wall_ns - cpu_ns / activity->cpu_count));
}

double activity_unfinished_ns(const Activity *activity, double period_ns)
{
    double unfinished = 0;
    for (guint i = 1; i < activity->threads->len; i++) {
        const double running = (double)((const Thread *)activity->threads->pdata[i])->running_ns;
        unfinished += running < period_ns ? running : period_ns / 2;
    }
    return unfinished;
}
