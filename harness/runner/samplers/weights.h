/* Makes a run's weights add up to what the kernel counted. */
#pragma once

#include "analyzers/profile/profile.h"

/* What is known of a run that a clock sampled, in nanoseconds. */
typedef struct {
    double accounted;  /* the scheduler's CPU time: exact, and without what a hypervisor took */
    double covered;    /* the time for which the clock ran, which lacks the ends of exec and exit */
    double ticked;     /* the periods of all samples, the lost ones too */
    double unfinished; /* expected in periods that threads began and did not finish */
    bool kernel_visible;
} ClockTotals;

typedef struct {
    double sampled;
    double kernel;    /* for SYMBOL_UNSAMPLED_KERNEL */
    double unsampled; /* for SYMBOL_UNSAMPLED */
} WeightSplit;

/* The parts add up to `accounted`. They do not rest on the kernel's split into user and system
 * time, which most kernels only estimate from a few hundred ticks a second. */
WeightSplit weights_split(const ClockTotals *totals);

/* CPU time by the names of process and thread. */
typedef struct Ledger Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

void ledger_add(Ledger *ledger, const char *process, const char *thread, double nanoseconds);

/* Scales the running stacks of the profile's latest run to `split.sampled`; without any, that part
 * is unsampled too. The other parts go to the threads whose time in the ledger exceeds their
 * samples, so that a view of some threads keeps theirs; failing that, to `process`. It uses the
 * ledger up. */
void weights_settle(Profile *profile, WeightSplit split, Ledger *ledger, const char *process);
