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
    TraceId trace;     /* of GLIMPSE_SEEN, in STATE_WAITING */
    bool timed;        /* the thread is in a call that only sleeps */
    uint64_t asked_ns; /* the length of that sleep; 0 where it is until a time of day */
    uint64_t from;
    uint64_t until;
} Glimpse;

/* With `may_read_maps`, code that the recorder does not know makes it read the mappings anew. */
Glimpse glimpse_take(Recorder *recorder, int32_t pid, int32_t tid, bool may_read_maps);
