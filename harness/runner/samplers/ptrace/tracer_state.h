/* The inside of a tracer, for its three files. */
#pragma once

#include "harness/runner/samplers/ptrace/stacks.h"
#include "harness/runner/samplers/ptrace/tally.h"
#include "harness/runner/samplers/ptrace/timeline.h"
#include "harness/runner/samplers/ptrace/tracer.h"

typedef struct {
    int32_t tid;
    Gauge gauge;
    Reading reading; /* the latest */
    Timeline timeline;
    Redo redo;
    Phase phase; /* never PHASE_QUEUED, whose ends no look can time */
    uint64_t queued_when_blocked_ns;
    int32_t maker; /* the process that started it */
    bool has_offspring;
    double inherited_delay_ns; /* see TraceTotals.line_delay_ns */
    double offspring_delay_ns; /* the worst of those that have ended */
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

/* NULL for a thread that is not held. */
Tracee *tracer_find(const Tracer *tracer, int32_t tid);
Tracee *tracer_adopt(Tracer *tracer, int32_t tid);

void tracee_set_phase(Tracer *tracer, Tracee *tracee, Phase phase);

/* Also tells the recorder of a new name. */
void tracee_read_status(Tracer *tracer, Tracee *tracee);
void tracee_count_pinned(Tracer *tracer, const Tracee *tracee, uint64_t cpu_ns);

/* Both add the thread to the totals and free it. The first reads its times once more; the second
 * accepts NULL. */
void tracee_close_books(Tracer *tracer, Tracee *tracee);
void tracee_forget(Tracer *tracer, Tracee *tracee);
