#include "harness/runner/activity.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

/* Shorter moments are the gaps between two threads' turns on one CPU. */
#define SUBSTANTIAL_NS (20 * MICROSECOND)
/* About a time slice: only so much of a blocked spell is likely to be delay after the wake-up. */
#define LIKELY_DELAY_NS (4 * MILLISECOND)

enum {
    THREADS_PER_POLL = 32
};

typedef struct {
    ActiveThread shown;
    GList link; /* in Activity.alive */
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t wake_delay_ns;
    double share_mark; /* Activity.queued_share_ns when its phase began */
    /* What it lost beside running threads, in the queue and after its wake-up, and has yet to prove
     * by running. */
    double queue_claim_ns;
    double wake_claim_ns;
    /* The length of single delays after wake-ups is unknown. These sum, over all wake-ups, how long
     * the delay could be, and what that would cost with no thread running and with some. */
    double wake_span_ns;
    double idle_wake_cost_ns;
    double busy_wake_cost_ns;
    double asked_span_ns; /* the part of wake_span_ns that wake_delay_ns covers */
    uint64_t asked_at;    /* of the latest poll, which knew of all that ended before */
    bool awaits_poll;
} Thread;

struct Activity {
    uint32_t cpu_count;
    GPtrArray *threads; /* Thread, in order of birth */
    GHashTable *by_tid; /* the latest Thread of each id */
    GQueue alive;
    WaitListener listener;
    void *listener_context;
    GQueue woken; /* Thread that await a poll */
    uint32_t in_phase[PHASE_GONE + 1];
    uint64_t now;
    double lost_ns;
    double queued_share_ns; /* what a thread that was always queued would have claimed */
    double idle_ns;         /* with no thread known to want a CPU */
    double working_ns;      /* time with a running thread, less what of it was lost */
    double marginal_cost;   /* of one more queued thread, in the latest substantial moment */
};

Activity *activity_new(uint32_t cpu_count)
{
    Activity *activity = g_new0(Activity, 1);
    activity->cpu_count = MAX(cpu_count, 1);
    activity->threads = g_ptr_array_new_with_free_func(g_free);
    activity->by_tid = g_hash_table_new(NULL, NULL);
    return activity;
}

void activity_free(Activity *activity)
{
    if (!activity)
        return;
    g_queue_clear(&activity->woken);
    g_hash_table_unref(activity->by_tid);
    g_ptr_array_unref(activity->threads);
    g_free(activity);
}

static double lost_share(const Activity *activity, uint32_t queued)
{
    const uint32_t running = activity->in_phase[PHASE_RUNNING];
    const uint32_t could_run = MIN(running + queued, activity->cpu_count);
    return could_run > running ? 1 - (double)running / could_run : 0;
}

static void pass_time(Activity *activity, uint64_t length)
{
    const uint32_t queued = activity->in_phase[PHASE_QUEUED];
    const double lost = lost_share(activity, queued);
    if (activity->in_phase[PHASE_RUNNING]) {
        activity->working_ns += (1 - lost) * (double)length;
        activity->queued_share_ns += lost * (double)length / MAX(queued, 1);
    } else if (queued) {
        activity->lost_ns += (double)length;
    } else {
        activity->idle_ns += (double)length;
    }
    if (length >= SUBSTANTIAL_NS)
        activity->marginal_cost = lost_share(activity, queued + 1) - lost;
}

static double prove(double *claim_ns, uint64_t running_ns)
{
    const double proven = MIN(*claim_ns, (double)running_ns);
    *claim_ns -= proven;
    return proven;
}

double activity_wake_span(uint64_t blocked_ns)
{
    return (double)MIN(blocked_ns, LIKELY_DELAY_NS);
}

static void wake(Activity *activity, Thread *thread, uint64_t blocked_ns)
{
    const double span = activity_wake_span(blocked_ns);
    const bool was_idle = activity->marginal_cost >= 1;
    thread->wake_span_ns += span;
    thread->idle_wake_cost_ns += was_idle ? span : 0;
    thread->wake_claim_ns = was_idle ? 0 : span * activity->marginal_cost;
    thread->queue_claim_ns = 0;
    if (!thread->awaits_poll)
        g_queue_push_tail(&activity->woken, thread);
    thread->awaits_poll = true;
}

static void end_phase(Activity *activity, Thread *thread)
{
    const uint64_t length = activity->now - thread->shown.since;
    activity->in_phase[thread->shown.phase]--;
    if (thread->shown.phase == PHASE_RUNNING) {
        thread->running_ns += length;
        activity->lost_ns += prove(&thread->queue_claim_ns, length);
        thread->busy_wake_cost_ns += prove(&thread->wake_claim_ns, length);
    } else if (thread->shown.phase == PHASE_QUEUED) {
        thread->queued_ns += length;
        if (activity->now < thread->asked_at)
            thread->wake_delay_ns -= MIN(thread->wake_delay_ns, length);
        thread->queue_claim_ns += activity->queued_share_ns - thread->share_mark;
    } else {
        wake(activity, thread, length);
        if (activity->listener)
            activity->listener(activity->listener_context, &thread->shown, activity->now);
    }
}

uint64_t activity_change(Activity *activity, int32_t pid, int32_t tid, Phase phase, uint64_t time)
{
    if (activity->now && time > activity->now)
        pass_time(activity, time - activity->now);
    activity->now = MAX(activity->now, time);
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    const bool was_running = thread && thread->shown.phase == PHASE_RUNNING;
    const uint64_t turn_ns = was_running ? activity->now - thread->shown.since : 0;
    if (thread && thread->shown.phase != PHASE_GONE) {
        end_phase(activity, thread);
    } else {
        thread = g_new0(Thread, 1);
        thread->shown.index = activity->threads->len;
        thread->link.data = thread;
        g_queue_push_tail_link(&activity->alive, &thread->link);
        g_ptr_array_add(activity->threads, thread);
        g_hash_table_insert(activity->by_tid, GINT_TO_POINTER(tid), thread);
    }
    thread->shown = (ActiveThread){pid, tid, thread->shown.index, phase, activity->now};
    if (phase == PHASE_GONE)
        g_queue_unlink(&activity->alive, &thread->link);
    thread->share_mark = activity->queued_share_ns;
    activity->in_phase[phase]++;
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

void activity_set_queued(Activity *activity, int32_t tid, uint64_t queued_ns)
{
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    if (!thread)
        return;
    thread->wake_delay_ns = queued_ns - MIN(queued_ns, thread->queued_ns);
    thread->asked_span_ns = thread->wake_span_ns;
}

void activity_add_wake_delay(Activity *activity, int32_t tid, uint64_t delay_ns)
{
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    thread->wake_delay_ns += delay_ns;
    thread->asked_span_ns = thread->wake_span_ns;
    thread->awaits_poll = false;
    g_queue_remove(&activity->woken, thread);
}

void activity_poll(Activity *activity)
{
    for (uint32_t polled = 0; polled < THREADS_PER_POLL && activity->woken.length > 0;) {
        Thread *thread = g_queue_pop_head(&activity->woken);
        thread->awaits_poll = false;
        if (thread->shown.phase == PHASE_GONE)
            continue;
        const uint64_t queued_ns = procfs_queued_ns(thread->shown.tid);
        if (queued_ns) {
            activity_set_queued(activity, thread->shown.tid, queued_ns);
            thread->asked_at = clock_now();
        }
        polled++;
    }
}

/* For the wake-ups of threads that ended before they could be asked. */
static double usual_delay_per_span(const Activity *activity)
{
    double delay = 0;
    double span = 0;
    for (guint i = 0; i < activity->threads->len; i++) {
        const Thread *thread = activity->threads->pdata[i];
        delay += (double)thread->wake_delay_ns;
        span += thread->asked_span_ns;
    }
    return span > 0 ? MIN(delay / span, 1) : 0;
}

static double all_wake_delay(const Thread *thread, double usual_per_span)
{
    return (double)thread->wake_delay_ns +
           usual_per_span * (thread->wake_span_ns - thread->asked_span_ns);
}

double *activity_delays_per_span(const Activity *activity)
{
    const double usual = usual_delay_per_span(activity);
    double *delays = g_new0(double, activity->threads->len + 1);
    for (guint i = 0; i < activity->threads->len; i++) {
        const Thread *thread = activity->threads->pdata[i];
        if (thread->wake_span_ns > 0)
            delays[i] = all_wake_delay(thread, usual) / thread->wake_span_ns;
    }
    return delays;
}

double activity_lost_ns(const Activity *activity, double wall_ns, double cpu_ns)
{
    double lost = activity->lost_ns;
    const double usual = usual_delay_per_span(activity);
    double lost_while_idle = 0;
    double running = 0;
    for (guint i = 0; i < activity->threads->len; i++) {
        const Thread *thread = activity->threads->pdata[i];
        const double delay = all_wake_delay(thread, usual);
        running += (double)thread->running_ns;
        if (thread->wake_span_ns > 0) {
            lost += delay * thread->busy_wake_cost_ns / thread->wake_span_ns;
            lost_while_idle += delay * thread->idle_wake_cost_ns / thread->wake_span_ns;
        } else {
            lost += delay; /* it never blocked, so this was before its exec was announced */
        }
    }
    lost += MIN(lost_while_idle, activity->idle_ns);
    if (running > cpu_ns)
        lost += activity->working_ns * (1 - cpu_ns / running);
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
