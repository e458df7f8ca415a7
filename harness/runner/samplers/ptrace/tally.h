/* Counts one run's samples in the recorder, and shares out the CPU time that none of them covers.
 */
#pragma once

#include "analyzers/records/recorder.h"

typedef struct {
    Recorder *recorder;
    GArray *claims; /* double, by TraceId */
    double claimed_ns;
    double counted_ns;
    double in_calls_ns; /* of `counted_ns` */
} Tally;

Tally tally_new(Recorder *recorder);
void tally_count(Tally *tally, TraceId trace, uint64_t cpu_ns, double samples, bool in_call);

/* See timeline_claim. */
void tally_claim(Tally *tally, TraceId trace, uint64_t claim_ns);

/* Shares what is missing of `cpu_ns` among the claims, and frees them. Returns what they were too
 * few to stand for. */
double tally_finish(Tally *tally, double cpu_ns);
