#include "harness/runner/critical_path.h"

#include "harness/runner/clock.h"

/* The kernel does not say who woke a thread. It is taken to be one that ran then or, as the moment
 * is an estimate, shortly before: within a part of the wait, between these limits. */
#define LEAST_SLACK_NS (50 * MICROSECOND)
#define MOST_SLACK_NS (20 * MILLISECOND)
#define SLACK_DIVISOR 8
/* A thread that runs for longer after the first has ended is not just being killed with it. */
#define DYING_NS MILLISECOND

typedef struct {
    double lag_ns;
    double running_ns; /* along the path that led here */
} Course;

typedef struct {
    Course course; /* when its phase began */
    uint64_t since;
    double queue_mark;
    uint64_t late_running_ns;
    Phase phase;
    bool born;
} Strand;

struct CriticalPath {
    uint32_t cpu_count;
    GArray *strands; /* Strand, by thread */
    GArray *running; /* uint32_t: threads, in the order in which they got their CPUs */
    uint32_t queued;
    uint64_t now;
    double queue_lag_ns; /* of a thread that was always queued */
    double stalled_ns;   /* with threads queued and none running */

    /* Of the thread that last left a CPU. */
    Course left;
    uint64_t left_at;
    bool left_for_good;

    bool ended;
    Course end;
    double stalled_at_end_ns;
};

CriticalPath *critical_path_new(uint32_t cpu_count)
{
    CriticalPath *path = g_new(CriticalPath, 1);
    *path = (CriticalPath){.cpu_count = cpu_count,
                           .strands = g_array_new(FALSE, TRUE, sizeof(Strand)),
                           .running = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return path;
}

void critical_path_free(CriticalPath *path)
{
    if (!path)
        return;
    g_array_unref(path->strands);
    g_array_unref(path->running);
    g_free(path);
}

static void pass_time(CriticalPath *path, double length)
{
    const uint32_t running = path->running->len;
    const uint32_t willing = running + path->queued;
    const uint32_t could_run = MIN(willing, path->cpu_count);
    if (could_run > running)
        path->queue_lag_ns += length * (1 - (double)running / could_run) * willing / path->queued;
    if (running == 0 && willing > 0)
        path->stalled_ns += length;
}

static Course course_now(const CriticalPath *path, const Strand *strand)
{
    Course course = strand->course;
    if (strand->phase == PHASE_RUNNING)
        course.running_ns += (double)(path->now - strand->since);
    else if (strand->phase == PHASE_QUEUED)
        course.lag_ns += path->queue_lag_ns - strand->queue_mark;
    return course;
}

/* Of the thread that got its CPU last, or where none runs, of the one that left its CPU last. */
static Course latest_course(const CriticalPath *path)
{
    const GArray *running = path->running;
    if (running->len == 0)
        return path->left;
    const uint32_t latest = g_array_index(running, uint32_t, running->len - 1);
    return course_now(path, &g_array_index(path->strands, Strand, latest));
}

static bool find_waker(const CriticalPath *path, uint64_t waited_ns, Course *waker)
{
    const uint64_t slack = MIN(LEAST_SLACK_NS + waited_ns / SLACK_DIVISOR, MOST_SLACK_NS);
    const uint64_t age = path->now - path->left_at;
    const bool recent = age <= MIN(slack, waited_ns);
    /* An exit is announced before the work that precedes the parent's wake-up. */
    *waker = path->left_for_good && recent ? path->left : latest_course(path);
    return path->running->len > 0 || recent || (path->left_for_good && age <= waited_ns);
}

/* Where the waker lags by more than the wait, the twin would not have waited at all. */
static void wake(const CriticalPath *path, Strand *strand)
{
    const uint64_t waited_ns = path->now - strand->since;
    Course waker;
    if (!find_waker(path, waited_ns, &waker))
        return;
    if (waker.lag_ns <= strand->course.lag_ns + (double)waited_ns)
        strand->course = waker;
    else
        strand->course.lag_ns += (double)waited_ns;
}

static void leave_cpu(CriticalPath *path, Strand *strand, const PhaseChange *change)
{
    for (guint i = 0; i < path->running->len; i++)
        if (g_array_index(path->running, uint32_t, i) == change->thread)
            g_array_remove_index(path->running, i);
    path->left = strand->course;
    path->left_at = path->now;
    path->left_for_good = change->phase == PHASE_GONE;
    if (path->ended)
        strand->late_running_ns += path->now - strand->since;
}

static void end_thread(CriticalPath *path, const Strand *strand, const PhaseChange *change)
{
    if (change->thread == 0 || strand->late_running_ns > DYING_NS) {
        path->ended = true;
        path->end = strand->course;
    } else if (path->ended) {
        path->end.lag_ns += path->stalled_ns - path->stalled_at_end_ns;
    }
    path->stalled_at_end_ns = path->stalled_ns;
}

void critical_path_follow(CriticalPath *path, const PhaseChange *change)
{
    if (change->time > path->now) {
        pass_time(path, (double)(change->time - path->now));
        path->now = change->time;
    }
    if (change->thread >= path->strands->len)
        g_array_set_size(path->strands, change->thread + 1);
    Strand *strand = &g_array_index(path->strands, Strand, change->thread);
    strand->course = course_now(path, strand);
    if (!strand->born)
        strand->course = latest_course(path);
    else if (strand->phase == PHASE_RUNNING)
        leave_cpu(path, strand, change);
    else if (strand->phase == PHASE_QUEUED)
        path->queued--;
    else if (!change->timed)
        wake(path, strand);

    strand->born = true;
    strand->phase = change->phase;
    strand->since = path->now;
    strand->queue_mark = path->queue_lag_ns;
    if (change->phase == PHASE_RUNNING)
        g_array_append_val(path->running, change->thread);
    else if (change->phase == PHASE_QUEUED)
        path->queued++;
    else if (change->phase == PHASE_GONE && change->in_first_process)
        end_thread(path, strand, change);
}

double critical_path_lost_ns(const CriticalPath *path, double stolen_share)
{
    if (path->strands->len == 0)
        return 0;
    const Course end =
        path->ended ? path->end : course_now(path, &g_array_index(path->strands, Strand, 0));
    return end.lag_ns + stolen_share * end.running_ns;
}
