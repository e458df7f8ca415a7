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
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t wake_delay_ns;
    /* What share of a moment its delays cost, as a weighted mean over its wake-ups. */
    double wake_cost;
    double wake_weight;
    bool awaits_poll;
} Thread;

struct Activity {
    uint32_t cpu_count;
    GPtrArray *threads; /* Thread, in order of birth */
    GHashTable *by_tid; /* the latest Thread of each id */
    GQueue woken;       /* Thread that await a poll */
    uint32_t in_phase[PHASE_GONE + 1];
    uint64_t now;
    double lost_ns;
    double working_ns;    /* time with a running thread, less what of it was lost */
    double marginal_cost; /* of one more queued thread, in the latest substantial moment */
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

static void advance(Activity *activity, uint64_t time)
{
    if (activity->now && time > activity->now) {
        const uint64_t length = time - activity->now;
        const uint32_t queued = activity->in_phase[PHASE_QUEUED];
        const double lost = lost_share(activity, queued);
        activity->lost_ns += lost * (double)length;
        if (activity->in_phase[PHASE_RUNNING])
            activity->working_ns += (1 - lost) * (double)length;
        if (length >= SUBSTANTIAL_NS)
            activity->marginal_cost = lost_share(activity, queued + 1) - lost;
    }
    activity->now = MAX(activity->now, time);
}

static void end_phase(Activity *activity, Thread *thread)
{
    const uint64_t length = activity->now - thread->shown.since;
    activity->in_phase[thread->shown.phase]--;
    if (thread->shown.phase == PHASE_RUNNING) {
        thread->running_ns += length;
    } else if (thread->shown.phase == PHASE_QUEUED) {
        thread->queued_ns += length;
    } else {
        const double weight = (double)MIN(length, LIKELY_DELAY_NS);
        thread->wake_cost += weight * activity->marginal_cost;
        thread->wake_weight += weight;
        if (!thread->awaits_poll)
            g_queue_push_tail(&activity->woken, thread);
        thread->awaits_poll = true;
    }
}

uint64_t activity_change(Activity *activity, int32_t pid, int32_t tid, Phase phase, uint64_t time)
{
    advance(activity, time);
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    const bool was_running = thread && thread->shown.phase == PHASE_RUNNING;
    const uint64_t turn_ns = was_running ? activity->now - thread->shown.since : 0;
    if (thread && thread->shown.phase != PHASE_GONE) {
        end_phase(activity, thread);
    } else {
        thread = g_new0(Thread, 1);
        g_ptr_array_add(activity->threads, thread);
        g_hash_table_insert(activity->by_tid, GINT_TO_POINTER(tid), thread);
    }
    thread->shown = (ActiveThread){pid, tid, phase, activity->now};
    activity->in_phase[phase]++;
    return turn_ns;
}

void activity_each(const Activity *activity, void (*visit)(void *context, const ActiveThread *),
                   void *context)
{
    for (guint i = 0; i < activity->threads->len; i++) {
        const Thread *thread = activity->threads->pdata[i];
        if (thread->shown.phase != PHASE_GONE)
            visit(context, &thread->shown);
    }
}

void activity_set_queued(Activity *activity, int32_t tid, uint64_t queued_ns)
{
    Thread *thread = g_hash_table_lookup(activity->by_tid, GINT_TO_POINTER(tid));
    if (thread)
        thread->wake_delay_ns = queued_ns - MIN(queued_ns, thread->queued_ns);
}

void activity_poll(Activity *activity)
{
    for (uint32_t polled = 0; polled < THREADS_PER_POLL && activity->woken.length > 0;) {
        Thread *thread = g_queue_pop_head(&activity->woken);
        thread->awaits_poll = false;
        if (thread->shown.phase == PHASE_GONE)
            continue;
        const uint64_t queued_ns = procfs_queued_ns(thread->shown.tid);
        if (queued_ns)
            activity_set_queued(activity, thread->shown.tid, queued_ns);
        polled++;
    }
}

double activity_lost_ns(const Activity *activity, double wall_ns, double cpu_ns)
{
    double lost = activity->lost_ns;
    double running = 0;
    for (guint i = 0; i < activity->threads->len; i++) {
        const Thread *thread = activity->threads->pdata[i];
        const double cost = thread->wake_weight > 0 ? thread->wake_cost / thread->wake_weight : 1;
        lost += cost * (double)thread->wake_delay_ns;
        running += (double)thread->running_ns;
    }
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
