/* How much change a workload tolerates. All figures are fractions: 5% is 0.05. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef struct {
    char *pattern;
    double tolerance; /* NaN where not given */
    double max_share; /* of self cost; NaN where not given */
    bool ignore;
    double max_exponent; /* no fraction; NaN where not given */
} SymbolRule;

/* A tolerance is NaN where not given. */
typedef struct {
    double total;
    double symbol;
    double floor;
    double memory;
    GArray *rules;       /* SymbolRule in file order, owned by the workload; may be NULL */
    bool pass_on_shares; /* the checks that survive a change of machine are enough for a pass */
} Policy;

#define POLICY_UNSET ((Policy){.total = NAN, .symbol = NAN, .floor = NAN, .memory = NAN})

/* `policy` with each tolerance that `stronger` gives in place of its own. */
Policy policy_overridden(const Policy *policy, const Policy *stronger);

/* With defaults for the tolerances that are not given: tight ones for exact counts. */
Policy policy_settled(const Policy *policy, bool exact);
