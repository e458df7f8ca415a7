/* Works out how much self cost may have flowed from each function that shrank to each that grew. */
#pragma once

#include "harness/compare/paths.h"

/* A giver accounts for a growth only if it shrank by this part of it. */
#define FLOW_LEAST_PART 0.3
/* Where most symbols grew by more, those that kept their cost have not thereby given any away. */
#define FLOW_MOST_MOOD 0.1

/* A way for self cost to have moved. */
typedef struct {
    PairId giver;
    PairId taker;
    double capacity;
    double flow;
} Link;

typedef struct {
    const Evidence *evidence;
    GArray *links;   /* Link */
    double *demand;  /* by PairId: the growth of its self cost */
    double *supply;  /* by PairId: its shrinkage */
    double *claimed; /* by PairId: the demand of all its takers */
    uint8_t *transient;
    bool rearranged; /* many functions came or went, as under link-time optimisation */
} Flows;

/* Borrows the evidence. */
Flows *flows_new(const Evidence *evidence);
void flows_free(Flows *flows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flows, flows_free)

/* Whether a lasting function and one that came or went may be two parts of one. */
bool flows_are_parts_of_one(const Flows *flows, PairId giver, PairId taker);

/* Against what all symbols did: a cost that shrank with the rest, or only in share, gave nothing.
 */
double flows_shrinkage(const Evidence *evidence, const double cost[SIDE_COUNT]);
