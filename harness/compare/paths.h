/* Questions about where on the stacks of the two sides a symbol's cost lies.
 * Weights are per run, after Evidence.factor. A stored side keeps only its heavier stacks whole, so
 * answers are scaled up to the symbols' exact costs. */
#pragma once

#include "harness/compare/evidence.h"

typedef struct {
    PairId pair;
    double weight[SIDE_COUNT];
} Neighbour;

/* A walk over the stacks of both sides. Start from {evidence}. */
typedef struct {
    const Evidence *evidence;
    uint32_t position;
    /* Of the current stack. */
    Side side;
    const Stack *stack;
    double weight;
} StackWalk;

bool stack_walk_next(StackWalk *walk);
PairId stack_walk_pair(const StackWalk *walk, uint32_t level);
const Frame *stack_walk_frame(const StackWalk *walk, uint32_t level);

/* Whether the current stack counts toward this cost. */
bool stack_walk_holds(const StackWalk *walk, Target target);

/* Stands for the caller of every outermost frame. */
PairId paths_root(const Evidence *evidence);

/* Whether a symbol is on one side only. */
bool paths_is_transient(const Evidence *evidence, PairId pair);

double neighbour_difference(const Evidence *evidence, const Neighbour *neighbour);

/* These return arrays of Neighbour, largest growth first. */

/* The nearest callers of a symbol that are on both sides. */
GArray *paths_lasting_callers(const Evidence *evidence, PairId pair);

/* What a function calls; its self cost is listed under its own id. With `lasting` other than NO_ID,
 * transient symbols but that one are looked through, and their self cost counts as the caller's. */
GArray *paths_callees(const Evidence *evidence, PairId pair, PairId lasting);

/* The leaves of the stacks through a function. */
GArray *paths_leaves(const Evidence *evidence, PairId pair);

/* By PairId: the change of each symbol's self or inclusive cost on the stacks of `target`. */
typedef struct {
    double *self;
    double *inclusive;
} Overlap;

/* Adds `part` of the change on the stacks of `target` to `overlap`. */
void paths_add_overlap(const Evidence *evidence, Target target, double part, Overlap *overlap);

typedef struct {
    PairId pair;
    const Frame *frame; /* the heaviest place in it, on the later side if it is there */
    double share;       /* of the target's change, that comes through this and all earlier steps */
} Step;

/* Steps: the target itself, then the callers that carry its change, nearest first. `others`, unless
 * NULL, receives a Neighbour for each direct caller. */
GArray *paths_blame(const Evidence *evidence, Target target, GArray **others);
