/* The inside of a runner, for the files of this folder. */
#pragma once

#include "analyzers/symbols/binary.h"
#include "harness/runner/runner.h"
#include "harness/runner/supervisor.h"

/* Each has a supervisor, so that what it leaves running can be told from what the others do. */
typedef enum {
    LANE_SETUP,   /* its processes last until after `teardown` */
    LANE_STEPS,   /* all other steps; those of `prepare` last until the run ends */
    LANE_COMMAND, /* what is measured */
    LANE_COUNT,
} Lane;

struct Runner {
    Supervisor *lanes[LANE_COUNT];
    int signals;       /* a signalfd */
    uint32_t catching; /* how many calls of runner_catch_signals are not yet released */
    int interruption;
    uint64_t interrupted_at;
    bool insisted; /* a further signal came well after the first */
    bool told_of_fallback;
    GHashTable *built;     /* char *: root, command and environment of each build that is done */
    BinaryStore *binaries; /* NULL until the first measurement */
    char *kernel_table_name;
};

/* Between these, which nest, signals go to `signals`. Otherwise there is nothing to tear down, and
 * they end hotgate at once. */
void runner_catch_signals(Runner *runner);
void runner_release_signals(Runner *runner);

/* Fails with ERROR_INTERRUPTED once a signal has asked hotgate to stop. */
bool runner_may_continue(Runner *runner, GError **error);
