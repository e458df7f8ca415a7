/* How much sooner a run would have ended if other processes had left it the CPUs.
 *
 * Each thread has a lag: how far it is behind its twin on a quiet machine. While R threads run and
 * Q more could, such a machine with C CPUs would run min(R + Q, C), and the queued threads fall
 * behind by what that would gain. A thread that another one starts or wakes takes over that one's
 * lag; after a sleep it keeps its own. The run has lost the lag of the thread that ends it. */
#pragma once

#include "harness/runner/activity.h"

typedef struct CriticalPath CriticalPath;

/* A thread enters a phase. Here PHASE_BLOCKED ends with the wake-up. */
typedef struct {
    uint64_t time;
    uint32_t thread;       /* an ActiveThread.index */
    uint8_t phase;         /* a Phase */
    bool timed;            /* it ends a wait that no other thread can end */
    bool in_first_process; /* whose end is the run's */
} PhaseChange;

CriticalPath *critical_path_new(uint32_t cpu_count);
void critical_path_free(CriticalPath *path);

/* In order of time; a change that comes too late takes place now. */
void critical_path_follow(CriticalPath *path, const PhaseChange *change);

/* `stolen_share` is the part of all threads' time on a CPU that a hypervisor took. */
double critical_path_lost_ns(const CriticalPath *path, double stolen_share);
