/* How much change a workload tolerates. All figures are fractions: 5% is 0.05. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *pattern;
    double tolerance; /* NaN where not given */
    double max_share; /* of self cost; NaN where not given */
    bool ignore;
} SymbolRule;

typedef struct {
    double total;
    double symbol;
    double floor;
    double memory;
    GArray *rules;       /* SymbolRule in file order, owned by the workload; may be NULL */
    bool pass_on_shares; /* the checks that survive a change of machine are enough for a pass */
} Policy;

#define POLICY_DEFAULT ((Policy){.total = 0.05, .symbol = 0.10, .floor = 0.005, .memory = 0.10})
