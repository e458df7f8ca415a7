/* What the readings of one thread mean: when to sample it, what a sample weighs, and for how long
 * the thread wanted a CPU.
 *
 * A sample stands for a window that begins when the thread was last sampled or seen asleep. It
 * weighs the window's CPU time, so a wait for a CPU counts for nothing. Bursts of work that begin
 * and end between two looks are in no such window. Their time is shared among the samples whose
 * windows had sleep in them, which are the bursts that a look did meet. */
#pragma once

#include "harness/runner/samplers/ptrace/gauge.h"

typedef struct {
    Reading window;        /* at its start */
    Reading settled;       /* the latest reading off a CPU */
    Reading latest;        /* of a look, or at the end of a stop */
    uint64_t asleep_since; /* when a look first found the current sleep; 0 when awake */
    uint64_t open_ns;      /* how much of the window may have been sleep, at the latest look */
    bool window_slept;
    bool woke; /* from the sleep in which it was settled */
    /* Sums up to `settled`. */
    uint64_t cpu_ns;
    uint64_t wanted_ns; /* running, queued, or stopped by us */
} Timeline;

/* For a thread that did not run between `since` and the reading. */
void timeline_start(Timeline *timeline, const Reading *reading, uint64_t since);

/* Whether the times alone show that nothing has happened, so that the status need not be read. */
bool timeline_is_idle(Timeline *timeline, const Reading *reading);

/* Whether to sample it: it is on a CPU, or was when the look was due. */
bool timeline_look(Timeline *timeline, const Reading *reading, uint64_t due_at, uint64_t period_ns);

/* In place of a look that finds a thread asleep whose window must go on: its stack is known. */
void timeline_pause(Timeline *timeline, const Reading *reading);

/* At a stop that a look asked for: the sample's weight, and its claim on the unseen bursts. */
uint64_t timeline_weigh(const Timeline *timeline, const Reading *reading);
uint64_t timeline_claim(const Timeline *timeline, const Reading *reading);

/* At a stop that woke the thread: no earlier than the start of the call that it is in. */
uint64_t timeline_call_began_at(const Timeline *timeline, const Reading *reading);

/* Ends a stop that lasted until `now`, and for at least `noticed_late_ns` before its reading. */
void timeline_resume(Timeline *timeline, const Reading *reading, uint64_t noticed_late_ns,
                     uint64_t now);

/* Begins a window after timeline_resume. */
void timeline_new_window(Timeline *timeline);
