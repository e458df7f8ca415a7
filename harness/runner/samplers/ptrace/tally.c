#include "harness/runner/samplers/ptrace/tally.h"

/* Claims add up to the missing time where looks meet bursts as often as they should. */
#define MOST_PER_CLAIM 3.0

Tally tally_new(Recorder *recorder)
{
    return (Tally){.recorder = recorder, .claims = g_array_new(FALSE, TRUE, sizeof(double))};
}

void tally_count(Tally *tally, TraceId trace, uint64_t cpu_ns, double samples, bool in_call)
{
    recorder_count(tally->recorder, trace, (double)cpu_ns, samples);
    tally->counted_ns += (double)cpu_ns;
    tally->in_calls_ns += in_call ? (double)cpu_ns : 0;
}

void tally_claim(Tally *tally, TraceId trace, uint64_t claim_ns)
{
    g_array_set_size(tally->claims, MAX(tally->claims->len, trace + 1));
    g_array_index(tally->claims, double, trace) += (double)claim_ns;
    tally->claimed_ns += (double)claim_ns;
}

double tally_finish(Tally *tally, double cpu_ns)
{
    const double missing = MAX(0, cpu_ns - tally->counted_ns);
    const double shared = MIN(missing, MOST_PER_CLAIM * tally->claimed_ns);
    for (TraceId trace = 0; trace < tally->claims->len; trace++) {
        const double claim = g_array_index(tally->claims, double, trace);
        if (claim > 0)
            recorder_count(tally->recorder, trace, shared * claim / tally->claimed_ns, 0);
    }
    g_clear_pointer(&tally->claims, g_array_unref);
    return missing - shared;
}
