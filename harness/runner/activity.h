/* The threads of one run, and how much of its wall time they lost to waiting for a CPU. */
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

typedef struct {
    uint32_t account;  /* a small number of the listener's choice: see activity_delay_ns */
    bool timed;        /* it was a sleep, which no other thread ends */
    uint64_t asked_ns; /* the length that the sleep asked for; 0 where not known */
} WaitKind;

/* Told when a thread's PHASE_BLOCKED ends, before the thread changes. */
typedef WaitKind (*WaitListener)(void *context, const ActiveThread *thread, uint64_t until);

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

/* Whether most of a thread's waiting so far was of a kind that another thread ends. */
bool activity_awaits_others(const Activity *activity, int32_t tid);

/* All the time that a thread has spent queued, as the kernel counts it. Beyond the time in
 * PHASE_QUEUED, it reveals the delays after wake-ups. */
void activity_set_queued(Activity *activity, int32_t tid, uint64_t queued_ns);

/* In place of that, for a sampler that knows the delays and not the time in PHASE_QUEUED. */
void activity_add_wake_delay(Activity *activity, int32_t tid, uint64_t delay_ns);

/* Sets the queued time from /proc for a bounded number of threads that have woken since they were
 * asked or their delay was added. */
void activity_poll(Activity *activity);

/* Where a poll finds how much of the first thread's queued time preceded the run. */
void activity_discount(Activity *activity, const volatile uint64_t *queued_before_ns);

/* The next two are for when the run has ended and all queued times are set. */

/* The part of an account's waits that came after the wake-up. */
double activity_delay_ns(Activity *activity, uint32_t account);

/* `cpu_ns` is the CPU time that the kernel accounted, which leaves out what a hypervisor took. */
double activity_lost_ns(Activity *activity, double wall_ns, double cpu_ns);

/* The CPU time in which the threads but the first are expected to meet no timer, since each starts
 * a period of its own and leaves its last one unfinished. */
double activity_unfinished_ns(const Activity *activity, double period_ns);
