/* Counts one run's samples in the recorder, and shares out the CPU time that none of them covers.
 */
#pragma once

#include "analyzers/records/recorder.h"

typedef struct {
    Recorder *recorder;
    uint64_t period_ns;
    GArray *stakes;    /* by TraceId */
    double plain_ns;   /* counted for samples outside system calls */
    double surplus_ns; /* what those weighed beyond that */
    double claimed_ns;
    double counted_ns;
    double in_calls_ns; /* of `counted_ns` */
} Tally;

Tally tally_new(Recorder *recorder, uint64_t period_ns);
void tally_count(Tally *tally, TraceId trace, uint64_t cpu_ns, double samples, bool in_call);

/* See timeline_claim. */
void tally_claim(Tally *tally, TraceId trace, uint64_t claim_ns);

/* Shares what is missing of `cpu_ns` among the claims, and frees them. Returns what they were too
 * few to stand for. */
double tally_finish(Tally *tally, double cpu_ns);
