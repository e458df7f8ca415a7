/* Follows the threads of one run through their stops, and samples those that are working. Only the
 * thread that made a tracer may use it. */
#pragma once

#include "harness/runner/samplers/sampler.h"

typedef struct Tracer Tracer;

/* Sums over all threads, from the command's exec on. */
typedef struct {
    uint64_t exec_resumed_at; /* 0 for an attached process */
    double cpu_ns;
    double wanted_ns; /* running, queued, or stopped by us */
    /* Over the time in which any thread wanted a CPU: that time, and the same multiplied by how
     * many did, and by how many of them could have had one. */
    double busy_ns;
    double wanting_ns;
    double servable_ns;
    /* Time in which threads wanted a CPU and had none. It passes from a thread to those that it
     * starts and back at their ends, so only the worst such line counts. The threads that wait for
     * others in any further way may pass on all of theirs. */
    double line_delay_ns;
    double shared_delay_ns;
    double unsampled_ns; /* of `cpu_ns` */
    double share_in_calls;
    char program[32];
} TraceTotals;

/* Adds the path of each program that the run starts to the set `programs`, which owns its keys. */
Tracer *tracer_new(Trial *trial, uint64_t period_ns, GHashTable *programs);

/* Takes hold of all threads of the trial's process, and so of what they start. */
bool tracer_seize(Tracer *tracer, GError **error);

/* Deals with the threads that have stopped or ended. */
void tracer_serve(Tracer *tracer);

/* Updates the trial's activity, and interrupts the threads that were working at `due_at`. */
void tracer_look(Tracer *tracer, uint64_t due_at);

/* Frees the tracer, and kills what is left of a command. An attached process runs on, and is free
 * once the calling thread has ended: to detach would mean to wake its sleeping threads. */
TraceTotals tracer_finish(Tracer *tracer);
