#include "harness/runner/samplers/ptrace/tally.h"

/* Claims add up to the missing time where looks meet bursts as often as they should. */
#define MOST_PER_CLAIM 3.0

/* Outside a system call, only a late look makes a longer window. One stack says too little about
 * so much time, so the surplus is shared among all such samples. */
enum {
    MOST_PLAIN_PERIODS = 2
};

typedef struct {
    double claim_ns;
    double plain_ns;
} Stake;

Tally tally_new(Recorder *recorder, uint64_t period_ns)
{
    return (Tally){.recorder = recorder,
                   .period_ns = period_ns,
                   .stakes = g_array_new(FALSE, TRUE, sizeof(Stake))};
}

static Stake *stake_of(Tally *tally, TraceId trace)
{
    if (trace >= tally->stakes->len)
        g_array_set_size(tally->stakes, trace + 1);
    return &g_array_index(tally->stakes, Stake, trace);
}

void tally_count(Tally *tally, TraceId trace, uint64_t cpu_ns, double samples, bool in_call)
{
    const double own_ns =
        (double)(in_call ? cpu_ns : MIN(cpu_ns, MOST_PLAIN_PERIODS * tally->period_ns));
    recorder_count(tally->recorder, trace, own_ns, samples);
    tally->counted_ns += (double)cpu_ns;
    if (in_call) {
        tally->in_calls_ns += own_ns;
        return;
    }
    stake_of(tally, trace)->plain_ns += own_ns;
    tally->plain_ns += own_ns;
    tally->surplus_ns += (double)cpu_ns - own_ns;
}

void tally_claim(Tally *tally, TraceId trace, uint64_t claim_ns)
{
    stake_of(tally, trace)->claim_ns += (double)claim_ns;
    tally->claimed_ns += (double)claim_ns;
}

double tally_finish(Tally *tally, double cpu_ns)
{
    const double missing = MAX(0, cpu_ns - tally->counted_ns);
    const double shared = MIN(missing, MOST_PER_CLAIM * tally->claimed_ns);
    for (TraceId trace = 0; trace < tally->stakes->len; trace++) {
        const Stake *stake = stake_of(tally, trace);
        const double share = shared * stake->claim_ns / MAX(tally->claimed_ns, 1) +
                             tally->surplus_ns * stake->plain_ns / MAX(tally->plain_ns, 1);
        if (share > 0)
            recorder_count(tally->recorder, trace, share, 0);
    }
    g_clear_pointer(&tally->stakes, g_array_unref);
    return missing - shared;
}
