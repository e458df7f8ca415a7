#include "harness/compare/widening.h"

#include <string.h>

static const double NEARLY_ALL = 0.85;
static const double MOST = 0.6;
static const double MOST_STAGNANT = 0.08; /* of a function that grew as a whole */
static const double BEYOND_NOISE = 2.5;   /* standard errors */
static const double BLOW_UP_LEAF = 0.45;
static const double WHOLE_RUN = 0.9;
static const double UNLIKE = 1.3; /* the ratio of two rates of growth */

double growth_ratio(const Evidence *evidence, Target target)
{
    return evidence_difference(evidence, target.pair, target.inclusive) /
           evidence_cost(evidence, target.pair, evidence->from, target.inclusive);
}

/* The parts of a blow-up grow very unevenly, so all that is asked of them is to have doubled. */
static double moderate_ratio(const Evidence *evidence, Target target)
{
    const double ratio = growth_ratio(evidence, target);
    return ratio > BLOW_UP ? 1 : ratio;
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
        const double through = neighbour_difference(evidence, top);
        if (through < NEARLY_ALL * evidence_difference(evidence, target.pair, true) ||
            through < NEARLY_ALL * evidence_difference(evidence, part.pair, part.inclusive) ||
            !is_over_threshold(evidence, part))
            break;
        target = part;
    }
    return target;
}

/* Whether no sizeable part of a function clearly stayed behind. */
static bool grew_as_a_whole(const Evidence *evidence, PairId pair, const GArray *callees)
{
    const double ratio = moderate_ratio(evidence, (Target){pair, true});
    double stagnant = 0;
    for (guint i = 0; i < callees->len; i++) {
        const Neighbour *callee = &g_array_index(callees, Neighbour, i);
        const double expected = ratio * callee->weight[evidence->from];
        const double shortfall = expected - neighbour_difference(evidence, callee);
        if (shortfall > expected / 2 &&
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

bool is_the_whole_run(const Evidence *evidence, Target target)
{
    const Symbol *symbol = evidence->pairing->pairs[target.pair].symbol;
    return target.inclusive &&
           evidence_cost(evidence, target.pair, evidence->from, true) >
               WHOLE_RUN * evidence->total[evidence->from] &&
           (g_str_equal(symbol->name, "main") || *symbol->name == '_' || *symbol->name == '[' ||
            g_str_has_prefix(symbol->object, "libc."));
}

bool is_foreign(const Evidence *evidence, PairId pair)
{
    const char *name = evidence->pairing->pairs[pair].symbol->name;
    const size_t head = strcspn(name, "<(");
    return evidence_is_kernel(evidence, pair) || g_strstr_len(name, (gssize)head, "std::") ||
           g_str_has_prefix(name, "__gnu_cxx::") || g_str_has_prefix(name, "core::") ||
           g_str_has_prefix(name, "alloc::");
}

/* Where the kernel is the subject, blame stops short of the ways into it. */
static bool is_a_way_in(const Evidence *evidence, PairId pair)
{
    static const char *const ways[] = {"*sys_*",          "*syscall*",     "*SYSCALL*",
                                       "process_*_work*", "worker_thread", "kthread"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (g_pattern_match_simple(ways[i], evidence->pairing->pairs[pair].symbol->name))
            return true;
    return !evidence_is_kernel(evidence, pair);
}

/* Whether a caller that grew as a whole says more than the helper that is named so far. */
static bool is_a_better_name(const Evidence *evidence, const Cause *cause, const Step *inner,
                             Target outer)
{
    const Target named = cause->named;
    if (named.pair == outer.pair || !is_over_threshold(evidence, outer))
        return false;
    if (named.inclusive && is_foreign(evidence, named.pair))
        return !is_foreign(evidence, outer.pair);
    /* A helper that is mostly used elsewhere, and is just more of a new caller's own work. */
    const bool shared = evidence_cost(evidence, outer.pair, evidence->from, true) <
                        MOST * evidence_cost(evidence, named.pair, evidence->from, named.inclusive);
    const bool inlined = inner->frame && inner->frame->inlined;
    return shared && inner->pair == named.pair &&
           (inlined || evidence_appeared(evidence, outer.pair)) &&
           growth_ratio(evidence, named) < (inlined ? BLOW_UP : 1);
}

Cause widen(const Diagnosis *diagnosis, Target grown)
{
    const Evidence *evidence = diagnosis->evidence;
    grown = narrow(evidence, grown);
    Cause cause = {grown, grown};
    const double ratio = moderate_ratio(evidence, grown);
    g_autoptr(GArray) steps = paths_blame(evidence, grown, NULL);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        const Target outer = {step->pair, true};
        if (i > 0 && evidence->terms.whole_system && evidence_is_kernel(evidence, grown.pair) &&
            is_a_way_in(evidence, step->pair))
            break;
        /* A renamed caller or a new wrapper seems to have grown in all its parts. */
        if (i > 0 && diagnosis->largely_moved[step->pair])
            continue;
        const double outer_ratio = growth_ratio(evidence, outer);
        if (step->share < MOST || !(outer_ratio > ratio / 2))
            break;
        g_autoptr(GArray) callees = paths_callees(evidence, step->pair, NO_ID);
        if (!grew_as_a_whole(evidence, step->pair, callees))
            break;
        const bool broadly = grew_broadly(evidence, step->pair, callees);
        if (broadly && is_the_whole_run(evidence, outer) &&
            fabs(log(growth_ratio(evidence, cause.cover) / outer_ratio)) > log(UNLIKE))
            break;
        if (i > 0 && !broadly && is_a_better_name(evidence, &cause, step - 1, outer))
            cause.named = outer;
        else if (broadly)
            cause.named = name_of_root(evidence, outer, grown);
        cause.cover = outer;
    }
    return cause;
}
