/* Decides whether an estimated growth is a regression, and if not, how sure that is. */
#pragma once

#include "harness/compare/evidence.h"

/* From best to worst. */
typedef enum {
    STANDING_CLEAR,     /* growth beyond the tolerance is excluded */
    STANDING_LIKELY,    /* growth of twice the tolerance is excluded */
    STANDING_UNDECIDED, /* more runs are needed to say either */
    STANDING_GREW,
} Standing;

/* The growth that a symbol is allowed: its tolerance, the floor, and any allowance for drift. */
double standing_threshold(const Evidence *evidence, PairId pair, bool inclusive, double before);

Standing standing_of_symbol(const Evidence *evidence, PairId pair, bool inclusive,
                            const Growth *growth);

/* The smallest growth of this cost that would be a regression nine times in ten. */
double standing_sensitivity(const Evidence *evidence, PairId pair, const Growth *growth);

/* Whether a growth would be a likely regression, were the cost steady. */
bool standing_needs_swing(const Evidence *evidence, PairId pair, const Growth *growth);

/* Whether a growth is more than what all symbols share. */
bool standing_stands_out(const Evidence *evidence, const Growth *growth);

/* A figure of the whole run, as the logarithm of after over before. */
typedef struct {
    Estimate log_ratio;
    double tolerance;
    double drift; /* what may have changed with time alone; the growth must exceed it for sure */
    double alpha;
    double haste; /* as in Swings */
} WholeGrowth;

Standing standing_of_whole(const WholeGrowth *growth);

/* Whether growth by a small multiple of what is allowed can be excluded. */
bool standing_is_bounded(const WholeGrowth *growth);

/* Whether growth beyond that multiple is likelier than not, and some growth nearly sure. */
bool standing_is_alarming(const WholeGrowth *growth);

double standing_whole_sensitivity(const Terms *terms, const WholeGrowth *growth);

/* The relative change of a total that the method cannot tell from drift. */
double standing_total_drift(const Terms *terms);
