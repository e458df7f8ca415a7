/* What the comparator found. A comparison owns all its strings. Costs are per run; changes and
 * shares are fractions; a figure that is not known is NaN. */
#pragma once

#include "analyzers/profile/pairing.h"

#include <math.h>

/* The values are the exit statuses. */
typedef enum {
    VERDICT_PASS = 0,
    VERDICT_REGRESSION = 1,
    VERDICT_ERROR = 2,
    VERDICT_INCONCLUSIVE = 3,
} Verdict;

typedef enum {
    METHOD_INTERLEAVED, /* runs made in pairs */
    METHOD_STORED,      /* runs made at different times on like machines */
    METHOD_SINGLE,      /* too few runs on a side to know their spread */
    METHOD_EXACT,       /* counts without noise */
    METHOD_SHARES,      /* unlike machines or events: costs are percent of each side's run */
} Method;

typedef enum {
    FINDING_REGRESSION,
    FINDING_IMPROVEMENT,
    FINDING_MOVED,
} FindingKind;

typedef enum {
    METRIC_CPU,    /* in the comparison's unit */
    METRIC_WAIT,   /* nanoseconds; wall time where the finding has no symbol */
    METRIC_MEMORY, /* bytes */
    METRIC_GROWTH, /* exponents of N, with no `change` */
} Metric;

typedef struct {
    double base;
    double new_value;
    double change; /* NaN when the base is 0 */
    double low;    /* the change's 95% interval */
    double high;
} Change;

/* A function on a finding's path. */
typedef struct {
    char *name;
    char *file; /* NULL where unknown */
    uint32_t line;
    bool touched; /* the diff under test changed its source */
} Place;

/* What else a finding about growth knows. */
typedef struct {
    double low; /* the new exponent's 95% interval */
    double high;
    double limit;          /* the max_exponent that it is over */
    double size;           /* the largest N, which the finding's shares are of */
    double half_of_run_at; /* a projected N */
} GrowthFigures;

typedef struct {
    FindingKind kind;
    Metric metric;
    Place place;    /* the name is NULL for a finding about the whole run */
    char *object;   /* NULL where unknown */
    PairId pair;    /* in pairing_new of the metric's two vectors; NO_ID for the whole run */
    bool inclusive; /* the cost includes callees */
    bool over_max_share;
    Change cost;
    double base_share;
    double new_share;
    GArray *via;      /* Place: the callers that carry the change, nearest first */
    double via_share; /* how much of the change comes through all of them */
    char *detail; /* a phrase such as "from parse_old" or "over its max_share of 20%"; or NULL */
    GrowthFigures growth;
} Finding;

typedef struct {
    PairId pair; /* in pairing_new of the two running vectors */
    Change self;
    Change inclusive;
} SymbolChange;

typedef struct {
    Verdict verdict;
    char *reason; /* why it is inconclusive; else NULL */
    Method method;
    char *unit;
    bool per_operation; /* costs are per operation, not per run */
    bool swayed;        /* it rests on excusing growth as the neighbours' doing; not saved */
    bool levelled;      /* an object has symbols or debug info on one side only; not saved */
    Change total;
    Change wall;
    Change memory;
    double machine_change; /* of the reference work; the verdict allows for it, figures do not */
    /* The smallest growth that would have failed nine times in ten: of the total, and, as a share
     * of the whole run, of a typical symbol. */
    double total_sensitivity;
    double symbol_sensitivity;
    GPtrArray *findings; /* Finding *, worst first */
    GArray *symbols;     /* SymbolChange of those above the floor, largest growth first */
    GPtrArray *notes;    /* char * */
} Comparison;

/* Inconclusive, with every figure unknown and every list empty. */
Comparison *comparison_new(void);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Appends a finding about the whole run with every figure unknown, for the caller to fill in. */
Finding *comparison_add_finding(Comparison *comparison, FindingKind kind, Metric metric);

bool comparison_has(const Comparison *comparison, FindingKind kind);

#define CHANGE_UNKNOWN ((Change){NAN, NAN, NAN, NAN, NAN})
