#include "harness/compare/paths.h"

#include <string.h>

/* A truncated stack says little about what is above it, and is heard only if no whole one is. */
static const double TRUNCATED_VOICE = 1e-3;

/* A caller is blamed when it carries this much of the change, and most of what reached it. */
static const double LEAST_BLAME = 0.35;
static const double LEAST_ONWARD = 0.7;

enum {
    MOST_STEPS = 40
};

/* Stacks hold the means of all runs. Where only some count, each follows its leaf. */
static double weight_factor(const StackWalk *walk)
{
    const Evidence *evidence = walk->evidence;
    if (evidence->pairing == evidence->all_runs)
        return evidence->factor[walk->side];
    const PairId leaf = stack_walk_pair(walk, 0);
    const double all = pairing_cost(evidence->all_runs, leaf, walk->side, false);
    return all > 0 ? evidence_cost(evidence, leaf, walk->side, false) / all : 0;
}

bool stack_walk_next(StackWalk *walk)
{
    uint32_t index = walk->position++;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Profile *table = walk->evidence->pairing->costs[side]->table;
        if (index < table->stacks->len) {
            walk->side = side;
            walk->stack = &g_array_index(table->stacks, Stack, index);
            walk->weight = walk->stack->weight * weight_factor(walk);
            return true;
        }
        index -= table->stacks->len;
    }
    return false;
}

PairId stack_walk_pair(const StackWalk *walk, uint32_t level)
{
    return walk->evidence->pairing->of_frame[walk->side][walk->stack->frames[level]];
}

bool stack_walk_holds(const StackWalk *walk, Target target)
{
    for (uint32_t level = 0; level < (target.inclusive ? walk->stack->depth : 1); level++)
        if (stack_walk_pair(walk, level) == target.pair)
            return true;
    return false;
}

const Frame *stack_walk_frame(const StackWalk *walk, uint32_t level)
{
    return profile_frame(walk->evidence->pairing->costs[walk->side]->table,
                         walk->stack->frames[level]);
}

static double voice(const StackWalk *walk)
{
    return walk->weight * (walk->stack->origin->truncated ? TRUNCATED_VOICE : 1);
}

PairId paths_root(const Evidence *evidence)
{
    return evidence->pairing->count;
}

bool paths_is_transient(const Evidence *evidence, PairId pair)
{
    return evidence_appeared(evidence, pair) || evidence_vanished(evidence, pair);
}

/* The innermost level of a target on the current stack; NO_ID when it is not there. */
static uint32_t level_of(const StackWalk *walk, Target target)
{
    if (target.pair == paths_root(walk->evidence))
        return walk->stack->depth;
    const PairId *of_frame = walk->evidence->pairing->of_frame[walk->side];
    const uint32_t depth = target.inclusive ? walk->stack->depth : 1;
    for (uint32_t level = 0; level < depth; level++)
        if (of_frame[walk->stack->frames[level]] == target.pair)
            return level;
    return NO_ID;
}

static double target_cost(const Evidence *evidence, Target target, Side side)
{
    return target.pair == paths_root(evidence)
               ? evidence->total[side]
               : evidence_cost(evidence, target.pair, side, target.inclusive);
}

double neighbour_difference(const Evidence *evidence, const Neighbour *neighbour)
{
    return neighbour->weight[evidence->to] - neighbour->weight[evidence->from];
}

static int largest_growth_first(gconstpointer left, gconstpointer right, void *evidence)
{
    const double a = neighbour_difference(evidence, left);
    const double b = neighbour_difference(evidence, right);
    return (a < b) - (a > b);
}

static Neighbour *tally_new(const Evidence *evidence)
{
    return g_new0(Neighbour, paths_root(evidence) + 1);
}

/* Scales each side of a tally to add up to `wanted`, and lists it. */
static GArray *tally_list(const Evidence *evidence, const Neighbour *tally,
                          const double wanted[SIDE_COUNT])
{
    double sum[SIDE_COUNT] = {0};
    for (PairId pair = 0; pair <= paths_root(evidence); pair++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            sum[side] += tally[pair].weight[side];
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Neighbour));
    for (PairId pair = 0; pair <= paths_root(evidence); pair++) {
        if (tally[pair].weight[SIDE_BASE] <= 0 && tally[pair].weight[SIDE_NEW] <= 0)
            continue;
        Neighbour neighbour = {.pair = pair};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            /* A side that says nothing is taken to divide its cost like the other. */
            const Side heard = sum[side] > 0 ? side : SIDE_COUNT - 1 - side;
            neighbour.weight[side] = wanted[side] * tally[pair].weight[heard] / sum[heard];
        }
        g_array_append_val(list, neighbour);
    }
    g_array_sort_with_data(list, largest_growth_first, (void *)evidence);
    return list;
}

static GArray *tally_of_target(const Evidence *evidence, const Neighbour *tally, Target target)
{
    const double wanted[SIDE_COUNT] = {target_cost(evidence, target, SIDE_BASE),
                                       target_cost(evidence, target, SIDE_NEW)};
    return tally_list(evidence, tally, wanted);
}

GArray *paths_lasting_callers(const Evidence *evidence, PairId pair)
{
    const Target target = {pair, true};
    g_autofree Neighbour *tally = tally_new(evidence);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        uint32_t level = level_of(&walk, target);
        if (level == NO_ID)
            continue;
        while (level < walk.stack->depth &&
               (stack_walk_pair(&walk, level) == pair ||
                paths_is_transient(evidence, stack_walk_pair(&walk, level))))
            level++;
        if (level < walk.stack->depth)
            tally[stack_walk_pair(&walk, level)].weight[walk.side] += walk.weight;
        else
            tally[paths_root(evidence)].weight[walk.side] += voice(&walk);
    }
    return tally_of_target(evidence, tally, target);
}

GArray *paths_callees(const Evidence *evidence, PairId pair, PairId lasting)
{
    const Target target = {pair, true};
    g_autofree Neighbour *tally = tally_new(evidence);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        uint32_t level = level_of(&walk, target);
        if (level == NO_ID || (level == 0 && lasting == NO_ID))
            continue;
        while (lasting != NO_ID && level > 0 && stack_walk_pair(&walk, level - 1) != lasting &&
               paths_is_transient(evidence, stack_walk_pair(&walk, level - 1)))
            level--;
        tally[level > 0 ? stack_walk_pair(&walk, level - 1) : pair].weight[walk.side] +=
            voice(&walk);
    }
    if (lasting != NO_ID || pair == paths_root(evidence))
        return tally_of_target(evidence, tally, target);

    Neighbour self = {.pair = pair};
    double rest[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        self.weight[side] = evidence_cost(evidence, pair, side, false);
        rest[side] = target_cost(evidence, target, side) - self.weight[side];
    }
    GArray *list = tally_list(evidence, tally, rest);
    g_array_append_val(list, self);
    g_array_sort_with_data(list, largest_growth_first, (void *)evidence);
    return list;
}

/* How much of some stacks' weight is shared with a target's. */
typedef struct {
    double all[SIDE_COUNT];
    double joint[SIDE_COUNT];
} Sharing;

/* Scales from whichever of the two costs is smaller, whose stacks say more about the other. */
static double joint_weight(const Evidence *evidence, const Sharing *sharing, Target other,
                           const Sharing *own, Target target, Side side)
{
    const double other_cost = target_cost(evidence, other, side);
    const double own_cost = target_cost(evidence, target, side);
    const double *all = other_cost < own_cost ? sharing->all : own->all;
    const double smaller = fmin(other_cost, own_cost);
    /* Where a side has kept no whole stack to speak of, the other side's pattern is a better guess.
     */
    const Side opposite = SIDE_COUNT - 1 - side;
    const bool mute = all[side] < 10 * TRUNCATED_VOICE * smaller && all[opposite] > 0;
    const Side heard = mute && sharing->joint[side] <= 0 ? opposite : side;
    return all[heard] > 0 ? smaller * sharing->joint[heard] / all[heard] : 0;
}

static double joint_difference(const Evidence *evidence, const Sharing *sharing, Target other,
                               const Sharing *own, Target target)
{
    return joint_weight(evidence, sharing, other, own, target, evidence->to) -
           joint_weight(evidence, sharing, other, own, target, evidence->from);
}

void paths_add_overlap(const Evidence *evidence, Target target, double part, Overlap *overlap)
{
    const uint32_t count = evidence->pairing->count;
    g_autofree Sharing *self = g_new0(Sharing, count + 1);
    g_autofree Sharing *inclusive = g_new0(Sharing, count + 1);
    g_autofree uint32_t *counted_in = g_new0(uint32_t, count + 1);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        const double weight = voice(&walk);
        const double joint = level_of(&walk, target) != NO_ID ? weight : 0;
        self[stack_walk_pair(&walk, 0)].all[walk.side] += weight;
        self[stack_walk_pair(&walk, 0)].joint[walk.side] += joint;
        for (uint32_t level = 0; level < walk.stack->depth; level++) {
            const PairId pair = stack_walk_pair(&walk, level);
            if (counted_in[pair] == walk.position)
                continue;
            counted_in[pair] = walk.position;
            inclusive[pair].all[walk.side] += weight;
            inclusive[pair].joint[walk.side] += joint;
        }
    }
    const Sharing *own = target.inclusive ? &inclusive[target.pair] : &self[target.pair];
    for (PairId pair = 0; pair < count; pair++) {
        overlap->self[pair] +=
            part * joint_difference(evidence, &self[pair], (Target){pair, false}, own, target);
        overlap->inclusive[pair] +=
            part * joint_difference(evidence, &inclusive[pair], (Target){pair, true}, own, target);
    }
}

GArray *paths_leaves(const Evidence *evidence, PairId pair)
{
    const Target target = {pair, true};
    g_autofree Neighbour *tally = tally_new(evidence);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);)
        if (level_of(&walk, target) != NO_ID)
            tally[stack_walk_pair(&walk, 0)].weight[walk.side] += voice(&walk);
    return tally_of_target(evidence, tally, target);
}

/* The stacks that follow the steps so far, each at the level of the latest. */
typedef struct {
    StackWalk at;
    uint32_t level;
} Follower;

static const Frame *heaviest_frame(const Evidence *evidence, const GArray *followers)
{
    for (Side side = evidence->to, tries = 0; tries < SIDE_COUNT; side = evidence->from, tries++) {
        const Profile *table = evidence->pairing->costs[side]->table;
        g_autofree double *weights = g_new0(double, profile_frame_count(table) + 1);
        FrameId best = NO_ID;
        for (guint i = 0; i < followers->len; i++) {
            const Follower *follower = &g_array_index(followers, Follower, i);
            if (follower->at.side != side)
                continue;
            const FrameId id = follower->at.stack->frames[follower->level];
            weights[id] +=
                follower->at.weight * (profile_frame(table, id)->line ? 1 : TRUNCATED_VOICE);
            if (best == NO_ID || weights[id] > weights[best])
                best = id;
        }
        if (best != NO_ID)
            return profile_frame(table, best);
    }
    return NULL;
}

static bool is_a_step(const GArray *steps, PairId pair)
{
    for (guint i = 0; i < steps->len; i++)
        if (g_array_index(steps, Step, i).pair == pair)
            return true;
    return false;
}

/* Callers that appeared stand in for those that vanished, so a renamed one carries no growth. */
static void inherit(const Evidence *evidence, Neighbour *tally)
{
    double gone = 0;
    double come = 0;
    for (PairId pair = 0; pair < paths_root(evidence); pair++) {
        gone += evidence_vanished(evidence, pair) ? tally[pair].weight[evidence->from] : 0;
        come += evidence_appeared(evidence, pair) ? tally[pair].weight[evidence->to] : 0;
    }
    for (PairId pair = 0; come > 0 && pair < paths_root(evidence); pair++) {
        if (evidence_vanished(evidence, pair))
            tally[pair].weight[evidence->from] = 0;
        else if (evidence_appeared(evidence, pair))
            tally[pair].weight[evidence->from] += gone * tally[pair].weight[evidence->to] / come;
    }
}

/* Moves each follower up to its next caller, past recursion, and lists those callers. */
static GArray *advance(const Evidence *evidence, const GArray *steps, GArray *followers,
                       const double weight[SIDE_COUNT])
{
    g_autofree Neighbour *tally = tally_new(evidence);
    for (guint i = 0; i < followers->len; i++) {
        Follower *follower = &g_array_index(followers, Follower, i);
        const StackWalk *at = &follower->at;
        while (follower->level < at->stack->depth &&
               is_a_step(steps, stack_walk_pair(at, follower->level)))
            follower->level++;
        if (follower->level < at->stack->depth)
            tally[stack_walk_pair(at, follower->level)].weight[at->side] += at->weight;
        else if (!at->stack->origin->truncated || evidence->to == at->side)
            tally[paths_root(evidence)].weight[at->side] += at->weight;
    }
    inherit(evidence, tally);
    return tally_list(evidence, tally, weight);
}

static void keep_followers_of(GArray *followers, PairId pair)
{
    guint kept = 0;
    for (guint i = 0; i < followers->len; i++) {
        const Follower follower = g_array_index(followers, Follower, i);
        if (follower.level < follower.at.stack->depth &&
            stack_walk_pair(&follower.at, follower.level) == pair)
            g_array_index(followers, Follower, kept++) = follower;
    }
    g_array_set_size(followers, kept);
}

GArray *paths_blame(const Evidence *evidence, Target target, GArray **others)
{
    g_autoptr(GArray) followers = g_array_new(FALSE, FALSE, sizeof(Follower));
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        const Follower follower = {walk, level_of(&walk, target)};
        if (follower.level != NO_ID)
            g_array_append_val(followers, follower);
    }
    Neighbour reached = {
        target.pair,
        {target_cost(evidence, target, SIDE_BASE), target_cost(evidence, target, SIDE_NEW)}};
    const double change = neighbour_difference(evidence, &reached);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (double share = 1;;) {
        const Step step = {reached.pair, heaviest_frame(evidence, followers), share};
        g_array_append_val(steps, step);
        g_autoptr(GArray) callers = advance(evidence, steps, followers, reached.weight);
        if (others && steps->len == 1)
            *others = g_array_ref(callers);
        if (callers->len == 0 || change <= 0 || steps->len > MOST_STEPS ||
            strcmp(evidence->pairing->pairs[reached.pair].symbol->name, "main") == 0)
            return steps;
        reached = g_array_index(callers, Neighbour, 0);
        const double onward = fmin(neighbour_difference(evidence, &reached) / change, share);
        if (reached.pair == paths_root(evidence) || onward < LEAST_BLAME ||
            (steps->len > 1 && onward < LEAST_ONWARD * share))
            return steps;
        share = onward;
        keep_followers_of(followers, reached.pair);
    }
}
