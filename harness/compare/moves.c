#include "harness/compare/moves.h"

void growth_discount(Growth *growth, double amount, double error)
{
    growth->before += amount;
    growth->raw.value -= amount;
    growth->scaled.value -= amount;
    growth->raw.error = hypot(growth->raw.error, error);
    growth->scaled.error = hypot(growth->scaled.error, error);
}

static PairId discount_self(const Flows *flows, PairId pair, Growth *growth)
{
    PairId likest = NO_ID;
    double least_gap = INFINITY;
    for (guint i = 0; i < flows->links->len; i++) {
        const Link *link = &g_array_index(flows->links, Link, i);
        if (link->taker != pair)
            continue;
        /* A giver that seems not to have shrunk may have, within its noise. */
        const double error = evidence_growth(flows->evidence, link->giver, false).raw.error *
                             link->capacity / flows->claimed[link->giver];
        growth_discount(growth, link->flow, fmin(error, link->capacity));
        const double gap = fabs(log(flows->supply[link->giver] / flows->demand[pair]));
        if (link->flow > 0 && gap < least_gap) {
            likest = link->giver;
            least_gap = gap;
        }
    }
    return likest;
}

static bool is_listed(const GArray *neighbours, PairId pair)
{
    for (guint i = 0; i < neighbours->len; i++)
        if (g_array_index(neighbours, Neighbour, i).pair == pair)
            return true;
    return false;
}

/* A function's inclusive cost may have come from a caller's own code, from a function that has
 * vanished beneath that caller, or from calls that the caller used to make itself. */
static void discount_from_caller(const Flows *flows, PairId pair, const Neighbour *caller,
                                 const GArray *callees, Growth *growth)
{
    const Evidence *evidence = flows->evidence;
    const double arrived = neighbour_difference(evidence, caller);
    const bool structural =
        is_negligible(caller->weight[evidence->from], caller->weight[evidence->to]);
    g_autoptr(GArray) siblings =
        paths_callees(evidence, caller->pair, structural || flows->rearranged ? pair : NO_ID);
    double cost[SIDE_COUNT] = {0};
    for (guint i = 0; i < siblings->len; i++) {
        const Neighbour *sibling = &g_array_index(siblings, Neighbour, i);
        if (sibling->pair == pair)
            continue;
        if (sibling->pair != caller->pair && !is_listed(callees, sibling->pair) &&
            !((flows->transient[pair] || flows->transient[sibling->pair]) &&
              -neighbour_difference(evidence, sibling) > FLOW_LEAST_PART * arrived &&
              flows_are_parts_of_one(flows, sibling->pair, pair)))
            continue;
        cost[SIDE_BASE] += sibling->weight[SIDE_BASE];
        cost[SIDE_NEW] += sibling->weight[SIDE_NEW];
    }
    const double given = fmin(flows_shrinkage(evidence, cost), arrived);
    double error = evidence_sampling_error(evidence, cost);
    if (caller->pair != paths_root(evidence)) {
        const Growth whole = evidence_growth(evidence, caller->pair, true);
        error = fmax(error, whole.raw.error * fmin(cost[evidence->from] / whole.before, 1));
    }
    if (structural || (given > FLOW_LEAST_PART * arrived && given > 2 * error))
        growth_discount(growth, given, error);
}

/* In a program whose stacks are rearranged throughout, a new function has added only as much as the
 * code beneath it grew in the whole run; the rest it took over. */
static void discount_taken_over(const Flows *flows, PairId pair, Growth *growth)
{
    const Evidence *evidence = flows->evidence;
    g_autoptr(GArray) leaves = paths_leaves(evidence, pair);
    double taken = 0;
    double error = 0;
    for (guint i = 0; i < leaves->len; i++) {
        const Neighbour *leaf = &g_array_index(leaves, Neighbour, i);
        const double beneath = neighbour_difference(evidence, leaf);
        if (beneath <= 0)
            break;
        Growth overall = evidence_growth(evidence, leaf->pair, false);
        discount_self(flows, leaf->pair, &overall);
        const double added = CLAMP(
            overall.raw.value - CLAMP(evidence->common.value, 0, FLOW_MOST_MOOD) * overall.before,
            0, beneath);
        taken += beneath - added;
        error = hypot(error, fmin(overall.raw.error, beneath));
    }
    if (taken > growth->raw.value / 2)
        growth_discount(growth, fmin(taken, growth->raw.value), error);
}

/* The kernel's way into work that falls on whoever happens to come first: the fault of a page that
 * is new, and the switch to a task that is ready. */
static bool is_incidental(const Evidence *evidence, PairId pair)
{
    static const char *const entries[] = {"asm_exc_page_fault", "page_fault", "el0_da",
                                          "__schedule", NULL};
    return evidence_is_kernel(evidence, pair) &&
           g_strv_contains(entries, evidence->pairing->pairs[pair].symbol->name);
}

/* Such work has been added only as far as the whole run has more of it. */
static void discount_incidental(const Evidence *evidence, PairId pair, Growth *growth)
{
    for (PairId entry = 0; entry < evidence->pairing->count; entry++) {
        if (evidence_is_kernel(evidence, pair) || !is_incidental(evidence, entry))
            continue;
        double beneath = 0;
        for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);)
            if (stack_walk_holds(&walk, (Target){entry, true}) &&
                stack_walk_holds(&walk, (Target){pair, true}))
                beneath += walk.side == evidence->to ? walk.weight : -walk.weight;
        const Estimate overall = evidence_growth(evidence, entry, true).raw;
        const double taken = beneath - fmax(overall.value, 0);
        if (taken > FLOW_LEAST_PART * growth->raw.value)
            growth_discount(growth, fmin(taken, growth->raw.value), fmin(overall.error, beneath));
    }
}

static PairId discount_inclusive(const Flows *flows, PairId pair, Growth *growth)
{
    const Evidence *evidence = flows->evidence;
    Growth by_self = *growth;
    const PairId giver = discount_self(flows, pair, &by_self);
    Growth by_leaves = *growth;
    if (flows->rearranged && evidence_appeared(evidence, pair))
        discount_taken_over(flows, pair, &by_leaves);
    else
        discount_incidental(evidence, pair, &by_leaves);

    g_autoptr(GArray) callers = paths_lasting_callers(evidence, pair);
    g_autoptr(GArray) callees = paths_callees(evidence, pair, pair);
    const double whole = growth->raw.value;
    for (guint i = 0; i < callers->len; i++) {
        const Neighbour *caller = &g_array_index(callers, Neighbour, i);
        if (is_negligible(neighbour_difference(evidence, caller), whole))
            break;
        discount_from_caller(flows, pair, caller, callees, growth);
    }
    /* The accounts overlap, so the largest holds. */
    if (by_leaves.raw.value < growth->raw.value)
        *growth = by_leaves;
    if (by_self.raw.value < growth->raw.value)
        *growth = by_self;
    return giver;
}

PairId moves_discount(const Flows *flows, Target target, Growth *growth)
{
    if (growth->raw.value <= 0)
        return NO_ID;
    return target.inclusive ? discount_inclusive(flows, target.pair, growth)
                            : discount_self(flows, target.pair, growth);
}
