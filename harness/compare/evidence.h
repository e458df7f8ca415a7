/* Estimates how much each symbol's cost differs between the two sides, and with what error. */
#pragma once

#include "harness/compare/calm.h"
#include "harness/compare/comparison.h"
#include "harness/compare/policy.h"
#include "harness/compare/statistics.h"

/* Terms.pressure, for each unit in the logarithm of how much the shared reference work slowed. */
#define PRESSURE_PER_SLOWING 3.3

enum {
    FEWEST_WITNESSES = 4 /* costs, to tell what most functions share */
};

/* The terms on which two sides are compared. */
typedef struct {
    Method method;
    Policy policy;
    double alpha;          /* the chance of a false alarm that this look at the data may spend */
    double machine_factor; /* how much longer the reference work takes on the new side */
    double busier;         /* how much more of its time the new side spent waiting for a CPU */
    double colder;         /* that, times the part of the base's CPU time that is the kernel's */
    /* How much harder neighbours pressed on a side than on the other: 0 if they did not, and about
     * 1 between an idle host and a full one. */
    double pressure[SIDE_COUNT];
    Runs runs;
    double unspent;    /* the part of the budget that is left */
    double sharpening; /* the part of each error that the unspent budget would have removed */
    bool whole_system; /* the kernel is what is being measured */
    bool skip_kernel;  /* only one side saw the kernel */
} Terms;

/* A symbol's self or inclusive cost. */
typedef struct {
    PairId pair;
    bool inclusive;
} Target;

/* What neighbours may have done since a stored baseline; otherwise all zeros. */
typedef struct {
    double surge;    /* the logarithm of a cost's swing, for each unit of its volatility */
    double total;    /* the total's swing, as a part of itself */
    double haste;    /* the further growth that it takes to fail before the budget is spent */
    Estimate steady; /* the logarithm of the growth that the steadiest functions share */
} Swings;

/* One cost of one symbol. Figures are per run, after Evidence.factor. */
typedef struct {
    double before;
    Estimate raw;    /* of after minus before */
    Estimate scaled; /* the same, without what all symbols share */
} Growth;

/* An improvement is a regression read backwards, so evidence runs `from` either side `to` the
 * other. It borrows `all_runs`. */
typedef struct {
    const Pairing *pairing; /* with the costs of the runs that count */
    const Pairing *all_runs;
    Terms terms;
    Side from;
    Side to;
    double factor[SIDE_COUNT]; /* makes a side's costs comparable with the other's */
    double total[SIDE_COUNT];
    double quantum[SIDE_COUNT]; /* the weight of one sample, in a single run */
    double *mood[SIDE_COUNT];   /* by batch: how dear most symbols were, against their means */
    Estimate common;            /* the relative change that most symbols share */
    Swings swings;
    double floor;      /* growth below this never counts */
    uint8_t *presence; /* by PairId: bit `side` is set for a symbol on that side only */
    double claims;     /* the sum of all symbols' claims on alpha */
} Evidence;

Evidence *evidence_new(const Pairing *all_runs, const Terms *terms, Side from);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

double evidence_cost(const Evidence *evidence, PairId pair, Side side, bool inclusive);
double evidence_batch_cost(const Evidence *evidence, PairId pair, Side side, bool inclusive,
                           uint32_t batch);

static inline double runs_per_batch(const CostVector *costs)
{
    return (double)costs->runs / costs->batch_count;
}

/* After minus before, with no statistics. */
double evidence_difference(const Evidence *evidence, PairId pair, bool inclusive);

Growth evidence_growth(const Evidence *evidence, PairId pair, bool inclusive);

/* A symbol's self cost as a part of one side's total. */
Estimate evidence_share(const Evidence *evidence, PairId pair, Side side);

/* Whether a cost rests on so many samples that its absence elsewhere would be no accident. */
bool evidence_is_well_seen(const Evidence *evidence, Side side, double cost);

/* The error of a difference between two costs that comes from sampling alone. */
double evidence_sampling_error(const Evidence *evidence, const double cost[SIDE_COUNT]);

/* Whether this cost is large enough to be tested, and is not just the self cost again. */
bool evidence_is_tested(const Evidence *evidence, PairId pair, bool inclusive);

/* The part of alpha that one test of this cost may spend. */
double evidence_alpha(const Evidence *evidence, PairId pair, bool inclusive);

/* Whether a symbol is next to absent from one side, and not from the other. */
bool evidence_appeared(const Evidence *evidence, PairId pair);
bool evidence_vanished(const Evidence *evidence, PairId pair);

/* Whether this is what pruning or a report left out, which is never compared. */
bool evidence_is_remainder(const Evidence *evidence, PairId pair);

/* Whether this is the kernel's code, or time that sampling could not see. */
bool evidence_is_kernel(const Evidence *evidence, PairId pair);

/* Whether `part` is next to nothing beside `whole`. */
bool is_negligible(double part, double whole);

/* The mean costs of base and new as measured, with the interval of their change. */
Change evidence_change(const Evidence *evidence, PairId pair, bool inclusive);
