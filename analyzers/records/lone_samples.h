/* Finds the traces of samples that are an address and nothing more, of which a recording may hold
 * millions. An address is captured once for each setting: a thread's names and mappings. That is
 * mostly waiting for memory, so samples queue up, and their waits overlap. */
#pragma once

#include "analyzers/records/address_memo.h"
#include "analyzers/records/recorder.h"
#include "analyzers/records/tasks.h"

enum {
    LONE_QUEUE_LENGTH = 64,
    LONE_THREADS = 256,
};

typedef struct {
    int32_t pid;
    int32_t tid;
    bool in_kernel;
    uint32_t setting; /* counts from 1 */
    uint64_t era;     /* in which that holds */
} LoneThread;

typedef struct {
    uint64_t address;
    double weight;
    const LoneThread *thread;
    TraceId trace; /* once it is resolved */
} LoneSample;

typedef struct {
    LoneSample queue[LONE_QUEUE_LENGTH];
    uint32_t queued;
    uint64_t era; /* move it on, with an empty queue, whenever a name or a mapping may change */

    /* Private. */
    Interner *settings;
    AddressMemo traces;
    LoneThread threads[LONE_THREADS][2]; /* by tid, then by `in_kernel` */
} LoneSamples;

/* `lone` is all zeros. */
void lone_samples_init(LoneSamples *lone);
void lone_samples_clear(LoneSamples *lone);

/* The place for a thread, which may be another's or out of date. */
static inline LoneThread *lone_samples_place(LoneSamples *lone, int32_t tid, bool in_kernel)
{
    return &lone->threads[(uint32_t)tid % LONE_THREADS][in_kernel];
}

/* Gives a thread its place. The queue must be empty. `map_version` is of the code that it runs. */
void lone_samples_seat(LoneSamples *lone, const Thread *thread, bool in_kernel,
                       uint32_t map_version);

/* The queue must have room. */
static inline void lone_samples_add(LoneSamples *lone, const LoneThread *thread, uint64_t address,
                                    double weight)
{
    address_memo_prefetch(&lone->traces, address, thread->setting);
    lone->queue[lone->queued++] = (LoneSample){address, weight, thread, NO_ID};
}

/* Sets the trace of each sample in the queue. */
void lone_samples_resolve(LoneSamples *lone, Recorder *recorder);
