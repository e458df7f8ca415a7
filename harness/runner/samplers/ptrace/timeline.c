#include "harness/runner/samplers/ptrace/timeline.h"

#include "harness/runner/clock.h"

/* What switches and interrupts may leave unaccounted between two readings. */
#define SLACK_NS (20 * MICROSECOND)

enum {
    MOST_PERIODS_OF_SLEEP = 2, /* in a claim, however late the look */
    MOST_PERIODS_UNSAMPLED = 16,
};

static uint64_t excess(uint64_t value, uint64_t base)
{
    return value - MIN(value, base);
}

void timeline_start(Timeline *timeline, const Reading *reading, uint64_t since)
{
    *timeline = (Timeline){.window = *reading, .settled = *reading, .window_slept = true};
    timeline->window.at = since;
}

/* With no sleep, all the time was wanted, even what a hypervisor took and no counter shows. */
static void settle(Timeline *timeline, const Reading *reading, bool slept, uint64_t stopped_ns)
{
    const Reading *before = &timeline->settled;
    const uint64_t cpu_ns = excess(reading->cpu_ns, before->cpu_ns);
    const uint64_t known = cpu_ns + excess(reading->queued_ns, before->queued_ns);
    const uint64_t span = excess(reading->at, before->at);
    timeline->cpu_ns += cpu_ns;
    timeline->wanted_ns += slept ? known + MIN(stopped_ns, excess(span, known)) : span;
    timeline->settled = *reading;
    timeline->woke = false;
}

bool timeline_is_idle(Timeline *timeline, const Reading *reading)
{
    if (!timeline->asleep_since || reading->turns != timeline->settled.turns ||
        reading->cpu_ns != timeline->settled.cpu_ns)
        return false;
    timeline->window.at = reading->at;
    return true;
}

void timeline_pause(Timeline *timeline, const Reading *reading)
{
    settle(timeline, reading, true, 0);
    timeline->asleep_since = reading->at;
}

static void fall_asleep(Timeline *timeline, const Reading *reading)
{
    timeline_pause(timeline, reading);
    timeline->window = *reading;
    timeline->window_slept = true;
}

/* Other processes tend to take a CPU at a system call, so such a place would get too many samples.
 * The counters tell when the thread lost its CPU, provided that it has not slept. */
static bool was_preempted_before(const Reading *earlier, const Reading *reading, uint64_t time)
{
    const uint64_t cpu_ns = excess(reading->cpu_ns, earlier->cpu_ns);
    const uint64_t queued_ns = excess(reading->queued_ns, earlier->queued_ns);
    return cpu_ns == 0 || (reading->sleeps == earlier->sleeps &&
                           earlier->at + cpu_ns + queued_ns + SLACK_NS < time);
}

bool timeline_look(Timeline *timeline, const Reading *reading, uint64_t due_at, uint64_t period_ns)
{
    const Reading *window = &timeline->window;
    const bool slept = reading->sleeps > window->sleeps;
    const Reading earlier = timeline->latest;
    timeline->latest = *reading;
    if (reading->state != 'R') {
        fall_asleep(timeline, reading);
        return false;
    }
    /* It was woken or resumed, and has not had a CPU since. */
    if (!reading_is_on_cpu(reading) && reading->preemptions == window->preemptions) {
        if (slept)
            fall_asleep(timeline, reading);
        return false;
    }
    timeline->woke |= timeline->asleep_since != 0;
    timeline->asleep_since = 0;
    if (!reading_is_on_cpu(reading) && was_preempted_before(&earlier, reading, due_at) &&
        excess(reading->cpu_ns, window->cpu_ns) < MOST_PERIODS_UNSAMPLED * period_ns)
        return false;
    const uint64_t unqueued =
        excess(excess(reading->at, window->at), excess(reading->queued_ns, window->queued_ns));
    timeline->open_ns =
        slept || timeline->window_slept ? MIN(unqueued, MOST_PERIODS_OF_SLEEP * period_ns) : 0;
    return true;
}

uint64_t timeline_weigh(const Timeline *timeline, const Reading *reading)
{
    return excess(reading->cpu_ns, timeline->window.cpu_ns);
}

uint64_t timeline_claim(const Timeline *timeline, const Reading *reading)
{
    return excess(timeline->open_ns, timeline_weigh(timeline, reading));
}

uint64_t timeline_call_began_at(const Timeline *timeline, const Reading *reading)
{
    /* The stop itself counts as one sleep. */
    const bool same_sleep =
        timeline->asleep_since && reading->sleeps == timeline->settled.sleeps + 1;
    return same_sleep ? timeline->asleep_since : reading->at;
}

void timeline_resume(Timeline *timeline, const Reading *reading, uint64_t noticed_late_ns,
                     uint64_t now)
{
    const bool slept =
        timeline->asleep_since || timeline->woke || reading->sleeps > timeline->settled.sleeps + 1;
    settle(timeline, reading, slept, noticed_late_ns);
    timeline->wanted_ns += now - reading->at;
    timeline->settled.at = now;
    timeline->window.sleeps++; /* the stop is no sleep */
    timeline->latest = timeline->settled;
    timeline->asleep_since = 0;
}

void timeline_new_window(Timeline *timeline)
{
    timeline->window = timeline->settled;
    timeline->window_slept = false;
    timeline->open_ns = 0;
}
