/* Pairs the symbols of two cost vectors by folded name. Object and source file only settle
 * collisions, so that ./old compares with ./new. */
#pragma once

#include "analyzers/profile/costs.h"

typedef enum {
    SIDE_BASE,
    SIDE_NEW,
    SIDE_COUNT,
} Side;

typedef uint32_t PairId;

typedef struct {
    SymbolId id[SIDE_COUNT]; /* NO_ID on a side that lacks the symbol */
    const Symbol *symbol;    /* as the new side has it, else the base */
    bool changed_object;     /* it left for another object than the rest of its old one */
    bool merged;             /* it stands for functions that only one side can name */
} SymbolPair;

/* Borrows both vectors. */
typedef struct {
    const CostVector *costs[SIDE_COUNT];
    SymbolPair *pairs;
    uint32_t count;
    PairId *of_symbol[SIDE_COUNT]; /* by SymbolId */
    PairId *of_frame[SIDE_COUNT];  /* by FrameId */
    /* NULL, or where the vectors are derived from others, each pair's id among theirs or NO_ID. */
    PairId *stands_for;
} Pairing;

Pairing *pairing_new(const CostVector *base, const CostVector *new_costs);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* A pair's mean cost per run on one side; 0 where the side lacks it. */
double pairing_cost(const Pairing *pairing, PairId pair, Side side, bool inclusive);
