#include "harness/compare/moves.h"

#include <string.h>

/* Without a change of structure to show for it, a neighbour must clearly have shrunk. */
static const double SHRUNK_P = 0.01;
static const double LEAST_PART = 0.3;
/* Where most symbols grew by more, those that kept their cost have not thereby given any away. */
static const double MOST_MOOD = 0.1;

enum {
    MOST_LEVELS = 8, /* that inlining is followed through */
    SHARING_ROUNDS = 8,
    SHORTEST_STEM = 4,
    FEWEST_TO_REARRANGE = 4,
    MANY_TAKERS = 8,
};

/* Two symbols, and the weight of the stacks that relate them. */
typedef struct {
    PairId inner;
    PairId outer;
    double weight[SIDE_COUNT];
    bool inlined; /* the inner one is, on some of them */
} Relation;

/* A way for self cost to have moved. */
typedef struct {
    PairId giver;
    PairId taker;
    double capacity;
    double flow;
    bool structural; /* a symbol or a call is on one side only */
} Link;

struct Moves {
    const Evidence *evidence;
    GArray *links;   /* Link */
    double *demand;  /* by PairId: the growth of its self cost */
    double *supply;  /* by PairId: its shrinkage */
    double *claimed; /* by PairId: the demand of all its takers */
    uint8_t *transient;
    bool rearranged; /* many functions came or went, as under link-time optimisation */
};

typedef struct {
    Interner *keys;
    GArray *rows; /* Relation */
} Relations;

static Relations relations_new(void)
{
    return (Relations){interner_new(), g_array_new(FALSE, TRUE, sizeof(Relation))};
}

static void relations_clear(Relations *relations)
{
    interner_free(relations->keys);
    g_array_unref(relations->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Relations, relations_clear)

static Relation *relation(Relations *relations, PairId inner, PairId outer)
{
    const PairId key[2] = {inner, outer};
    bool added;
    const uint32_t id = interner_add(relations->keys, key, sizeof key, &added);
    if (added) {
        const Relation row = {.inner = inner, .outer = outer};
        g_array_append_val(relations->rows, row);
    }
    return &g_array_index(relations->rows, Relation, id);
}

static bool is_one_sided(const Relation *row)
{
    return is_negligible(row->weight[SIDE_BASE], row->weight[SIDE_NEW]) ||
           is_negligible(row->weight[SIDE_NEW], row->weight[SIDE_BASE]);
}

static uint32_t levels_followed(const StackWalk *walk)
{
    return MIN(walk->stack->depth, (uint32_t)MOST_LEVELS);
}

/* Relates each leaf to the callers that its code may be part of on the other side: the nearest,
 * and further ones for as long as the frame between is inlined, or it or its call is one-sided. */
static void find_hosts(const Moves *moves, Relations *hosts)
{
    g_auto(Relations) calls = relations_new();
    for (StackWalk walk = {.evidence = moves->evidence}; stack_walk_next(&walk);)
        for (uint32_t level = 1; level < levels_followed(&walk); level++)
            relation(&calls, stack_walk_pair(&walk, level - 1), stack_walk_pair(&walk, level))
                ->weight[walk.side] += walk.weight;

    for (StackWalk walk = {.evidence = moves->evidence}; stack_walk_next(&walk);) {
        const PairId leaf = stack_walk_pair(&walk, 0);
        for (uint32_t level = 1; level <= levels_followed(&walk); level++) {
            const bool outermost = level == walk.stack->depth;
            const PairId host =
                outermost ? paths_root(moves->evidence) : stack_walk_pair(&walk, level);
            Relation *row = relation(hosts, leaf, host);
            row->weight[walk.side] += walk.weight;
            row->inlined |= level == 1 && stack_walk_frame(&walk, 0)->inlined;
            if (level + 1 >= levels_followed(&walk) && (outermost || !moves->transient[host]))
                break;
            if (!moves->transient[host] && !stack_walk_frame(&walk, level)->inlined &&
                !is_one_sided(relation(&calls, host, stack_walk_pair(&walk, level + 1))))
                break;
        }
    }
}

static bool clearly_shrank(const Moves *moves, PairId giver, PairId taker)
{
    if (moves->supply[giver] < LEAST_PART * moves->demand[taker])
        return false;
    Estimate shrinkage = evidence_growth(moves->evidence, giver, false).scaled;
    shrinkage.value = moves->supply[giver];
    return estimate_p_above(shrinkage, 0) < SHRUNK_P;
}

static bool is_worth_a_link(const Moves *moves, PairId taker)
{
    return moves->demand[taker] > moves->evidence->floor / 2;
}

static void add_link(Moves *moves, PairId giver, PairId taker, double capacity, bool structural)
{
    if (giver == taker || capacity <= 0 || !is_worth_a_link(moves, taker) ||
        (!structural && !clearly_shrank(moves, giver, taker)))
        return;
    const Link link = {giver, taker, fmin(capacity, moves->demand[taker]), 0, structural};
    g_array_append_val(moves->links, link);
    moves->claimed[giver] += link.capacity;
}

static void link_hosts(Moves *moves, const Relations *hosts)
{
    const Evidence *evidence = moves->evidence;
    for (guint i = 0; i < hosts->rows->len; i++) {
        const Relation *row = &g_array_index(hosts->rows, Relation, i);
        if (row->outer == paths_root(evidence))
            continue;
        const double change = row->weight[evidence->to] - row->weight[evidence->from];
        const PairId giver = change > 0 ? row->outer : row->inner;
        const PairId taker = change > 0 ? row->inner : row->outer;
        /* A rare call is one-sided by chance. */
        const bool structural = is_one_sided(row) && (moves->transient[row->inner] ||
                                                      fabs(change) > evidence->floor / 2);
        /* Each build draws the line between inlined code and its host anew. */
        const bool blurred = row->inlined && change < 0;
        add_link(moves, giver, taker, fabs(change), structural || blurred);
        if (row->inlined && change > 0 && evidence_appeared(evidence, row->outer))
            add_link(moves, row->inner, row->outer, moves->demand[row->outer], true);
    }
}

/* Whether one name is the other with something added, as parse and parse_header are. */
static bool names_are_akin(const char *a, const char *b)
{
    const size_t a_length = strcspn(a, "(");
    const size_t b_length = strcspn(b, "(");
    const size_t shorter = MIN(a_length, b_length);
    return shorter >= SHORTEST_STEM && strncmp(a, b, shorter) == 0;
}

/* Whether two functions are reached from one place in a caller, as they are when one ends in a tail
 * call to the other. A place that calls further functions is a table of pointers, and no sign. */
static bool share_a_call_site(const Moves *moves, Side side, PairId a, PairId b)
{
    const Profile *table = moves->evidence->pairing->costs[side]->table;
    g_autofree uint8_t *callees = g_new0(uint8_t, profile_frame_count(table) + 1);
    for (StackWalk walk = {.evidence = moves->evidence}; stack_walk_next(&walk);)
        for (uint32_t level = 1; walk.side == side && level < levels_followed(&walk); level++) {
            const PairId callee = stack_walk_pair(&walk, level - 1);
            const bool further = !moves->rearranged && !moves->transient[callee];
            callees[walk.stack->frames[level]] |= callee == a   ? 1
                                                  : callee == b ? 2
                                                  : further     ? 4
                                                                : 0;
        }
    for (FrameId id = 0; id < profile_frame_count(table); id++)
        if (callees[id] == 3 && (profile_frame(table, id)->line || profile_frame(table, id)->site))
            return true;
    return false;
}

/* Whether a lasting function and one that came or went may be two parts of one. */
static bool are_parts_of_one(const Moves *moves, PairId giver, PairId taker)
{
    const Evidence *evidence = moves->evidence;
    const SymbolPair *pairs = evidence->pairing->pairs;
    return names_are_akin(pairs[giver].symbol->name, pairs[taker].symbol->name) ||
           share_a_call_site(moves, moves->transient[taker] ? evidence->to : evidence->from, giver,
                             taker);
}

static void link_sibling(Moves *moves, PairId giver, PairId taker)
{
    const Evidence *evidence = moves->evidence;
    /* A function that was split may live on as a mere caller of its parts. */
    const bool emptied = is_negligible(evidence_cost(evidence, giver, evidence->to, false),
                                       evidence_cost(evidence, giver, evidence->from, false));
    const bool replaced = (moves->transient[giver] || emptied) && moves->transient[taker];
    if (replaced || ((moves->transient[giver] || moves->transient[taker]) &&
                     clearly_shrank(moves, giver, taker) && are_parts_of_one(moves, giver, taker)))
        add_link(moves, giver, taker, moves->demand[taker], replaced);
}

static void link_siblings(Moves *moves, const Relations *hosts)
{
    g_auto(Relations) tried = relations_new();
    const Relation *rows = (const Relation *)hosts->rows->data;
    /* Stripped code may take from thousands of tiny functions, but many takers need not each. */
    uint32_t takers = 0;
    for (PairId pair = 0; pair < moves->evidence->pairing->count; pair++)
        takers += is_worth_a_link(moves, pair);
    const double least = takers > MANY_TAKERS ? moves->evidence->floor / 100 : 0;
    for (guint t = 0; t < hosts->rows->len; t++) {
        const PairId taker = rows[t].inner;
        if (!is_worth_a_link(moves, taker) ||
            is_negligible(rows[t].weight[moves->evidence->to], moves->demand[taker]))
            continue;
        for (guint g = 0; g < hosts->rows->len; g++) {
            if (rows[g].outer != rows[t].outer || moves->supply[rows[g].inner] <= least ||
                is_negligible(rows[g].weight[moves->evidence->from], moves->supply[rows[g].inner]))
                continue;
            if (relation(&tried, rows[g].inner, taker)->weight[0]++ == 0)
                link_sibling(moves, rows[g].inner, taker);
        }
    }
}

/* One inline function has a symbol in each object that uses it. */
static void link_namesakes(Moves *moves)
{
    const Pairing *pairing = moves->evidence->pairing;
    for (PairId taker = 0; taker < pairing->count; taker++) {
        const Symbol *symbol = pairing->pairs[taker].symbol;
        for (PairId giver = 0; is_worth_a_link(moves, taker) && giver < pairing->count; giver++) {
            const Symbol *other = pairing->pairs[giver].symbol;
            const bool transient = moves->transient[giver] || moves->transient[taker];
            if (strcmp(symbol->name, other->name) == 0 &&
                (transient || strcmp(symbol->file, other->file) == 0))
                add_link(moves, giver, taker, moves->demand[taker], transient);
        }
    }
}

/* Each round, takers ask their givers in proportion to what those have left, and givers that are
 * asked for too much serve all alike. */
static void share_out(Moves *moves)
{
    const uint32_t count = moves->evidence->pairing->count;
    g_autofree double *wanted = g_memdup2(moves->demand, count * sizeof(double));
    g_autofree double *left = g_memdup2(moves->supply, count * sizeof(double));
    g_autofree double *requests = g_new0(double, moves->links->len + 1);
    Link *links = (Link *)moves->links->data;
    for (int round = 0; round < SHARING_ROUNDS; round++) {
        g_autofree double *offered = g_new0(double, count + 1);
        g_autofree double *asked = g_new0(double, count + 1);
        for (guint i = 0; i < moves->links->len; i++) {
            requests[i] = fmax(0, fmin(links[i].capacity - links[i].flow, left[links[i].giver]));
            offered[links[i].taker] += requests[i];
        }
        for (guint i = 0; i < moves->links->len; i++) {
            if (requests[i] > 0)
                requests[i] *= CLAMP(wanted[links[i].taker] / offered[links[i].taker], 0, 1);
            asked[links[i].giver] += requests[i];
        }
        for (guint i = 0; i < moves->links->len; i++)
            if (requests[i] > 0)
                requests[i] *= fmin(1, left[links[i].giver] / asked[links[i].giver]);
        for (guint i = 0; i < moves->links->len; i++) {
            links[i].flow += requests[i];
            wanted[links[i].taker] -= requests[i];
            left[links[i].giver] -= requests[i];
        }
    }
}

/* Against what all symbols did: one that shrank with the rest, or only in share, gave nothing. */
static double shrinkage(const Evidence *evidence, const double cost[SIDE_COUNT])
{
    const double after = cost[evidence->to] / (1 + fmin(evidence->common.value, MOST_MOOD));
    return fmax(0, cost[evidence->from] - after);
}

static bool is_rearranged(const Evidence *evidence)
{
    uint32_t count = 0;
    for (PairId pair = 0; pair < evidence->pairing->count; pair++) {
        const Side side = evidence_appeared(evidence, pair) ? evidence->to : evidence->from;
        count += paths_is_transient(evidence, pair) && !evidence_is_kernel(evidence, pair) &&
                 evidence_is_well_seen(evidence, side, evidence_cost(evidence, pair, side, true));
    }
    return count >= FEWEST_TO_REARRANGE;
}

Moves *moves_new(const Evidence *evidence)
{
    const uint32_t count = evidence->pairing->count;
    Moves *moves = g_new(Moves, 1);
    *moves = (Moves){.evidence = evidence,
                     .links = g_array_new(FALSE, FALSE, sizeof(Link)),
                     .demand = g_new0(double, count + 1),
                     .supply = g_new0(double, count + 1),
                     .claimed = g_new0(double, count + 1),
                     .transient = g_new0(uint8_t, count + 1),
                     .rearranged = is_rearranged(evidence)};
    for (PairId pair = 0; pair < count; pair++) {
        const double difference = evidence_difference(evidence, pair, false);
        const double cost[SIDE_COUNT] = {evidence_cost(evidence, pair, SIDE_BASE, false),
                                         evidence_cost(evidence, pair, SIDE_NEW, false)};
        moves->transient[pair] = paths_is_transient(evidence, pair);
        moves->demand[pair] = fmax(difference, 0);
        /* What pruning dropped did not shrink. */
        const bool dropped = cost[evidence->to] <= 0 && !moves->transient[pair] &&
                             evidence->pairing->pairs[pair].id[evidence->to] == NO_ID;
        moves->supply[pair] =
            !dropped && !evidence_is_remainder(evidence, pair) ? shrinkage(evidence, cost) : 0;
    }
    g_auto(Relations) hosts = relations_new();
    find_hosts(moves, &hosts);
    link_hosts(moves, &hosts);
    link_siblings(moves, &hosts);
    link_namesakes(moves);
    share_out(moves);
    return moves;
}

void moves_free(Moves *moves)
{
    if (!moves)
        return;
    g_array_unref(moves->links);
    g_free(moves->demand);
    g_free(moves->supply);
    g_free(moves->claimed);
    g_free(moves->transient);
    g_free(moves);
}

void growth_discount(Growth *growth, double amount, double error)
{
    growth->before += amount;
    growth->raw.value -= amount;
    growth->scaled.value -= amount;
    growth->raw.error = hypot(growth->raw.error, error);
    growth->scaled.error = hypot(growth->scaled.error, error);
}

static PairId discount_self(const Moves *moves, PairId pair, Growth *growth)
{
    PairId likest = NO_ID;
    double least_gap = INFINITY;
    for (guint i = 0; i < moves->links->len; i++) {
        const Link *link = &g_array_index(moves->links, Link, i);
        if (link->taker != pair)
            continue;
        /* A giver that seems not to have shrunk may have, within its noise. */
        const double error = evidence_growth(moves->evidence, link->giver, false).raw.error *
                             link->capacity / moves->claimed[link->giver];
        growth_discount(growth, link->flow, fmin(error, link->capacity));
        const double gap = fabs(log(moves->supply[link->giver] / moves->demand[pair]));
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
static void discount_from_caller(const Moves *moves, PairId pair, const Neighbour *caller,
                                 const GArray *callees, Growth *growth)
{
    const Evidence *evidence = moves->evidence;
    const double arrived = neighbour_difference(evidence, caller);
    const bool structural =
        is_negligible(caller->weight[evidence->from], caller->weight[evidence->to]);
    g_autoptr(GArray) siblings =
        paths_callees(evidence, caller->pair, structural || moves->rearranged ? pair : NO_ID);
    double cost[SIDE_COUNT] = {0};
    for (guint i = 0; i < siblings->len; i++) {
        const Neighbour *sibling = &g_array_index(siblings, Neighbour, i);
        if (sibling->pair == pair)
            continue;
        if (sibling->pair != caller->pair && !is_listed(callees, sibling->pair) &&
            !((moves->transient[pair] || moves->transient[sibling->pair]) &&
              -neighbour_difference(evidence, sibling) > LEAST_PART * arrived &&
              are_parts_of_one(moves, sibling->pair, pair)))
            continue;
        cost[SIDE_BASE] += sibling->weight[SIDE_BASE];
        cost[SIDE_NEW] += sibling->weight[SIDE_NEW];
    }
    const double given = fmin(shrinkage(evidence, cost), arrived);
    double error = evidence_sampling_error(evidence, cost);
    if (caller->pair != paths_root(evidence)) {
        const Growth whole = evidence_growth(evidence, caller->pair, true);
        error = fmax(error, whole.raw.error * fmin(cost[evidence->from] / whole.before, 1));
    }
    if (structural || (given > LEAST_PART * arrived && given > 2 * error))
        growth_discount(growth, given, error);
}

/* In a program whose stacks are rearranged throughout, a new function has added only as much as the
 * code beneath it grew in the whole run; the rest it took over. */
static void discount_taken_over(const Moves *moves, PairId pair, Growth *growth)
{
    const Evidence *evidence = moves->evidence;
    g_autoptr(GArray) leaves = paths_leaves(evidence, pair);
    double taken = 0;
    double error = 0;
    for (guint i = 0; i < leaves->len; i++) {
        const Neighbour *leaf = &g_array_index(leaves, Neighbour, i);
        const double beneath = neighbour_difference(evidence, leaf);
        if (beneath <= 0)
            break;
        Growth overall = evidence_growth(evidence, leaf->pair, false);
        discount_self(moves, leaf->pair, &overall);
        const double added =
            CLAMP(overall.raw.value - CLAMP(evidence->common.value, 0, MOST_MOOD) * overall.before,
                  0, beneath);
        taken += beneath - added;
        error = hypot(error, fmin(overall.raw.error, beneath));
    }
    if (taken > growth->raw.value / 2)
        growth_discount(growth, fmin(taken, growth->raw.value), error);
}

static PairId discount_inclusive(const Moves *moves, PairId pair, Growth *growth)
{
    const Evidence *evidence = moves->evidence;
    Growth by_self = *growth;
    const PairId giver = discount_self(moves, pair, &by_self);
    Growth by_leaves = *growth;
    if (moves->rearranged && evidence_appeared(evidence, pair))
        discount_taken_over(moves, pair, &by_leaves);

    g_autoptr(GArray) callers = paths_lasting_callers(evidence, pair);
    g_autoptr(GArray) callees = paths_callees(evidence, pair, pair);
    const double whole = growth->raw.value;
    for (guint i = 0; i < callers->len; i++) {
        const Neighbour *caller = &g_array_index(callers, Neighbour, i);
        if (is_negligible(neighbour_difference(evidence, caller), whole))
            break;
        discount_from_caller(moves, pair, caller, callees, growth);
    }
    /* The accounts overlap, so the largest holds. */
    if (by_leaves.raw.value < growth->raw.value)
        *growth = by_leaves;
    if (by_self.raw.value < growth->raw.value)
        *growth = by_self;
    return giver;
}

PairId moves_discount(const Moves *moves, Target target, Growth *growth)
{
    if (growth->raw.value <= 0)
        return NO_ID;
    return target.inclusive ? discount_inclusive(moves, target.pair, growth)
                            : discount_self(moves, target.pair, growth);
}
