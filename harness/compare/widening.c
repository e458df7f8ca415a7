#include "harness/compare/widening.h"

static const double NEARLY_ALL = 0.85;
static const double MOST = 0.6;
static const double MOST_STAGNANT = 0.08; /* of a function that grew as a whole */
static const double BEYOND_NOISE = 2.5;   /* standard errors */
static const double BLOW_UP = 3;          /* times itself */
static const double BLOW_UP_LEAF = 0.45;

double growth_ratio(const Evidence *evidence, Target target)
{
    return evidence_difference(evidence, target.pair, target.inclusive) /
           evidence_cost(evidence, target.pair, evidence->from, target.inclusive);
}

static bool is_over_threshold(const Evidence *evidence, Target target)
{
    const double before = evidence_cost(evidence, target.pair, evidence->from, target.inclusive);
    return evidence_difference(evidence, target.pair, target.inclusive) >
           standing_threshold(evidence, target.pair, target.inclusive, before);
}

/* Follows an inclusive growth down for as long as one part carries it and has itself grown. */
static Target narrow(const Evidence *evidence, Target target)
{
    for (int steps = 0; target.inclusive && steps < 64; steps++) {
        g_autoptr(GArray) callees = paths_callees(evidence, target.pair, NO_ID);
        const Neighbour *top = &g_array_index(callees, Neighbour, 0);
        const Target part = {top->pair, top->pair != target.pair &&
                                            evidence_is_tested(evidence, top->pair, true)};
        if (neighbour_difference(evidence, top) <
                NEARLY_ALL * evidence_difference(evidence, target.pair, true) ||
            !is_over_threshold(evidence, part))
            break;
        target = part;
    }
    return target;
}

/* Whether no sizeable part of a function clearly stayed behind. */
static bool grew_as_a_whole(const Evidence *evidence, PairId pair, const GArray *callees)
{
    const double ratio = fmin(growth_ratio(evidence, (Target){pair, true}), 1);
    double stagnant = 0;
    for (guint i = 0; i < callees->len; i++) {
        const Neighbour *callee = &g_array_index(callees, Neighbour, i);
        const double expected = ratio * callee->weight[evidence->from];
        const double shortfall = expected - neighbour_difference(evidence, callee);
        if (shortfall > MOST * expected &&
            shortfall > BEYOND_NOISE * evidence_sampling_error(evidence, callee->weight))
            stagnant += callee->weight[evidence->to];
    }
    return stagnant < MOST_STAGNANT * evidence_cost(evidence, pair, evidence->to, true);
}

/* Whether a function's growth is more than that of its largest part. */
static bool grew_broadly(const Evidence *evidence, PairId pair, const GArray *callees)
{
    const Neighbour *top = &g_array_index(callees, Neighbour, 0);
    Neighbour rest = {0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        rest.weight[side] = fmax(0, evidence_cost(evidence, pair, side, true) - top->weight[side]);
    const double growth = neighbour_difference(evidence, &rest);
    return growth > (1 - NEARLY_ALL) * evidence_difference(evidence, pair, true) &&
           growth > BEYOND_NOISE * evidence_sampling_error(evidence, rest.weight);
}

static Target name_of_root(const Evidence *evidence, Target root, Target grown)
{
    if (growth_ratio(evidence, root) > BLOW_UP || evidence->terms.method == METHOD_SHARES) {
        g_autoptr(GArray) leaves = paths_leaves(evidence, root.pair);
        const Neighbour *top = leaves->len > 0 ? &g_array_index(leaves, Neighbour, 0) : NULL;
        if (top && growth_ratio(evidence, (Target){top->pair, false}) > 1 &&
            is_over_threshold(evidence, (Target){top->pair, false}) &&
            neighbour_difference(evidence, top) >
                BLOW_UP_LEAF * evidence_difference(evidence, root.pair, true))
            return (Target){top->pair, false};
    }
    return is_over_threshold(evidence, root) ? root : grown;
}

Cause widen(const Evidence *evidence, Target grown)
{
    grown = narrow(evidence, grown);
    Cause cause = {grown, grown};
    const double least_ratio = fmin(growth_ratio(evidence, grown), 1) / 2;
    g_autoptr(GArray) steps = paths_blame(evidence, grown, NULL);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        const Target outer = {step->pair, true};
        if (step->share < MOST || !(growth_ratio(evidence, outer) > least_ratio))
            break;
        g_autoptr(GArray) callees = paths_callees(evidence, step->pair, NO_ID);
        if (!grew_as_a_whole(evidence, step->pair, callees))
            break;
        cause.cover = outer;
        /* Many kernel functions that grew together are better known by the call that they serve. */
        const bool leaves_kernel = cause.named.inclusive &&
                                   evidence_is_kernel(evidence, cause.named.pair) &&
                                   !evidence_is_kernel(evidence, step->pair);
        if (leaves_kernel && is_over_threshold(evidence, outer))
            cause.named = outer;
        else if (grew_broadly(evidence, step->pair, callees))
            cause.named = name_of_root(evidence, outer, grown);
    }
    return cause;
}
