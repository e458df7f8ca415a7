/* Reads the stack of a blocked thread without stopping it. */
#pragma once

#include "analyzers/records/recorder.h"

typedef enum {
    GLIMPSE_MISSED, /* the thread is awake, gone, or between two programs */
    GLIMPSE_SEEN,
    GLIMPSE_DENIED,
} GlimpseResult;

/* The thread may wake at any moment, so the stack is its own only if it stayed blocked from `from`
 * until `until`. The caller must find that out. */
typedef struct {
    GlimpseResult result;
    TraceId trace;       /* of GLIMPSE_SEEN, in STATE_WAITING */
    bool timed;          /* the thread is in a call that only sleeps */
    uint64_t asked_ns;   /* the call's time limit, where it is a length; else 0 */
    uint64_t expires_at; /* the same, where it is a moment */
    uint64_t from;
    uint64_t until;
} Glimpse;

/* With `may_read_maps`, code that the recorder does not know makes it read the mappings anew. */
Glimpse glimpse_take(Recorder *recorder, int32_t pid, int32_t tid, bool may_read_maps);

/* For when the wait has ended. One that ran into its time limit was a sleep, whatever the call. */
Glimpse glimpse_conclude(Glimpse glimpse, uint64_t since, uint64_t until);
