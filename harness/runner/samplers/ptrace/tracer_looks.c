/* How a tracer tells which threads are working, and so which to stop. */
#include "harness/runner/clock.h"
#include "harness/runner/samplers/ptrace/tracer_state.h"

#include <sys/ptrace.h>

#define LATE_NS (100 * MICROSECOND)

static Phase look_at(Tracer *tracer, Tracee *tracee, uint64_t due_at)
{
    Timeline *timeline = &tracee->timeline;
    Reading *reading = &tracee->reading;
    if (!gauge_read_times(&tracee->gauge, reading) || timeline_is_idle(timeline, reading))
        return tracee->phase;
    /* It must get on with its work, however high the rate and however slow we are. */
    if (!timeline->window_slept && reading->at - timeline->window.at < tracer->period_ns / 4)
        return tracee->phase;
    tracee_read_status(tracer, tracee);
    if (reading->state == 'Z') {
        timeline_pause(timeline, reading);
        return PHASE_GONE;
    }
    if (reading->state == 't' && !tracee->listening)
        return PHASE_RUNNING;
    tracee->redo.cut_again &= reading->state == 'R';
    if (tracee->interrupted || tracee->pinned != NO_ID) {
        if (reading->state == 'R')
            return PHASE_RUNNING;
        timeline_pause(timeline, reading);
        return PHASE_BLOCKED;
    }
    if (!timeline_look(timeline, reading, due_at, tracer->period_ns))
        return timeline->asleep_since ? PHASE_BLOCKED : PHASE_RUNNING;
    tracee->caught_late = !reading_is_on_cpu(reading) && reading->at > due_at + LATE_NS;
    tracee->interrupted = ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL) == 0;
    return PHASE_RUNNING;
}

void tracer_look(Tracer *tracer, uint64_t due_at)
{
    if (!tracer->started)
        return;
    const uint64_t now = clock_now();
    uint32_t wanting = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tracer->tracees);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Tracee *tracee = value;
        const uint64_t turns = tracee->reading.turns;
        const Phase phase = look_at(tracer, tracee, due_at);
        /* If it has run since the last look, it may now wait for something else. */
        if (phase == PHASE_BLOCKED && tracee->reading.turns != turns)
            tracee_set_phase(tracer, tracee, PHASE_RUNNING);
        wanting += phase == PHASE_RUNNING;
        tracee_set_phase(tracer, tracee, phase);
    }
    const double length = (double)(now - tracer->looked_at);
    tracer->totals.busy_ns += wanting ? length : 0;
    tracer->totals.wanting_ns += wanting * length;
    tracer->totals.servable_ns += MIN(wanting, tracer->trial->cpu_count) * length;
    tracer->looked_at = now;
}
