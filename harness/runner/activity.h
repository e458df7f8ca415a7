/* The threads of one run, and how much of its wall time they lost to waiting for a CPU.
 *
 * While R threads run and Q more could, a quiet machine with C CPUs would run min(R + Q, C), so the
 * share 1 - R / min(R + Q, C) of that moment is lost. Time in which nothing could run, such as a
 * sleep or a wait for a lock, is never lost. A thread that waited beside running ones has lost no
 * more than it then runs before it blocks: one that only finds a lock taken had nothing to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Activity Activity;

typedef enum {
    PHASE_BLOCKED, /* or woken and not yet running, which the kernel does not announce */
    PHASE_QUEUED,  /* new, or preempted */
    PHASE_RUNNING,
    PHASE_GONE,
} Phase;

typedef struct {
    int32_t pid;
    int32_t tid;
    uint32_t index; /* in order of birth; unlike an id, it is never used again */
    Phase phase;
    uint64_t since;
} ActiveThread;

/* Told when a thread's PHASE_BLOCKED ends, before the thread changes. */
typedef void (*WaitListener)(void *context, const ActiveThread *thread, uint64_t until);

Activity *activity_new(uint32_t cpu_count);
void activity_free(Activity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Activity, activity_free)

/* In order of time. A thread comes to be when it is first named. Returns the length of the
 * turn on a CPU that the change ends, or 0. */
uint64_t activity_change(Activity *activity, int32_t pid, int32_t tid, Phase phase, uint64_t time);

void activity_report_waits(Activity *activity, WaitListener listener, void *context);

/* Visits the threads that are not gone. */
void activity_each(const Activity *activity, void (*visit)(void *context, const ActiveThread *),
                   void *context);

/* All the time that a thread has spent queued, as the kernel counts it. Beyond the time in
 * PHASE_QUEUED, it reveals the delays after wake-ups. */
void activity_set_queued(Activity *activity, int32_t tid, uint64_t queued_ns);

/* In place of that, for a sampler that knows the delays and not the time in PHASE_QUEUED. */
void activity_add_wake_delay(Activity *activity, int32_t tid, uint64_t delay_ns);

/* Sets the queued time from /proc for a bounded number of threads that have woken since they were
 * asked or their delay was added. */
void activity_poll(Activity *activity);

/* How much of a blocked spell could be delay after the wake-up. */
double activity_wake_span(uint64_t blocked_ns);

/* How much of those spans was, by ActiveThread.index. Free it with g_free. */
double *activity_delays_per_span(const Activity *activity);

/* `cpu_ns` is the CPU time that the kernel accounted, which leaves out what a hypervisor took. */
double activity_lost_ns(const Activity *activity, double wall_ns, double cpu_ns);

/* The CPU time in which the threads but the first are expected to meet no timer, since each starts
 * a period of its own and leaves its last one unfinished. */
double activity_unfinished_ns(const Activity *activity, double period_ns);
