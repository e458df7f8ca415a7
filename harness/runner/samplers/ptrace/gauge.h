/* What /proc tells of one thread, through files that stay open. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int schedstat;
    int status;
} Gauge;

typedef struct {
    /* From gauge_read_times. */
    uint64_t at;
    uint64_t cpu_ns;    /* lags by up to a scheduler tick while the thread is on a CPU */
    uint64_t queued_ns; /* without a wait that still goes on */
    uint64_t turns;     /* on a CPU, the current one included */

    /* From gauge_read_status. */
    uint64_t sleeps; /* stops too */
    uint64_t preemptions;
    uint64_t ignored_signals; /* bit N-1 for signal N, also where that is its default */
    int32_t pid;
    int32_t parent;
    uint32_t user; /* the effective ids */
    uint32_t group;
    char state;
    bool may_gain_privileges;
    bool has_capabilities;
    char name[32];
} Reading;

Gauge gauge_open(int32_t tid);
void gauge_close(Gauge *gauge);

/* Each leaves the reading as it is when the thread is gone, but for the time of day. */
bool gauge_read_times(const Gauge *gauge, Reading *reading);
bool gauge_read_status(const Gauge *gauge, Reading *reading);

static inline bool reading_is_on_cpu(const Reading *reading)
{
    return reading->turns > reading->sleeps + reading->preemptions;
}
