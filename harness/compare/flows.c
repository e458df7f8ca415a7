#include "harness/compare/flows.h"

#include "harness/compare/sharing.h"

#include <string.h>

/* Without a change of structure to show for it, a neighbour must clearly have shrunk. */
static const double SHRUNK_P = 0.01;

enum {
    MOST_LEVELS = 8, /* that inlining is followed through */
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
static void find_hosts(const Flows *flows, Relations *hosts)
{
    g_auto(Relations) calls = relations_new();
    for (StackWalk walk = {.evidence = flows->evidence}; stack_walk_next(&walk);)
        for (uint32_t level = 1; level < levels_followed(&walk); level++)
            relation(&calls, stack_walk_pair(&walk, level - 1), stack_walk_pair(&walk, level))
                ->weight[walk.side] += walk.weight;

    for (StackWalk walk = {.evidence = flows->evidence}; stack_walk_next(&walk);) {
        const PairId leaf = stack_walk_pair(&walk, 0);
        for (uint32_t level = 1; level <= levels_followed(&walk); level++) {
            const bool outermost = level == walk.stack->depth;
            const PairId host =
                outermost ? paths_root(flows->evidence) : stack_walk_pair(&walk, level);
            Relation *row = relation(hosts, leaf, host);
            row->weight[walk.side] += walk.weight;
            row->inlined |= level == 1 && stack_walk_frame(&walk, 0)->inlined;
            if (level + 1 >= levels_followed(&walk) && (outermost || !flows->transient[host]))
                break;
            if (!flows->transient[host] && !stack_walk_frame(&walk, level)->inlined &&
                !is_one_sided(relation(&calls, host, stack_walk_pair(&walk, level + 1))))
                break;
        }
    }
}

static bool clearly_shrank(const Flows *flows, PairId giver, PairId taker)
{
    if (flows->supply[giver] < FLOW_LEAST_PART * flows->demand[taker])
        return false;
    Estimate shrinkage = evidence_growth(flows->evidence, giver, false).scaled;
    shrinkage.value = flows->supply[giver];
    return estimate_p_above(shrinkage, 0) < SHRUNK_P;
}

static bool is_worth_a_link(const Flows *flows, PairId taker)
{
    return flows->demand[taker] > flows->evidence->floor / 2;
}

/* `structural`: a symbol or a call is on one side only. */
static void add_link(Flows *flows, PairId giver, PairId taker, double capacity, bool structural)
{
    if (giver == taker || capacity <= 0 || !is_worth_a_link(flows, taker) ||
        (!structural && !clearly_shrank(flows, giver, taker)))
        return;
    const Link link = {giver, taker, fmin(capacity, flows->demand[taker]), 0};
    g_array_append_val(flows->links, link);
    flows->claimed[giver] += link.capacity;
}

static void link_hosts(Flows *flows, const Relations *hosts)
{
    const Evidence *evidence = flows->evidence;
    for (guint i = 0; i < hosts->rows->len; i++) {
        const Relation *row = &g_array_index(hosts->rows, Relation, i);
        if (row->outer == paths_root(evidence))
            continue;
        const double change = row->weight[evidence->to] - row->weight[evidence->from];
        const PairId giver = change > 0 ? row->outer : row->inner;
        const PairId taker = change > 0 ? row->inner : row->outer;
        /* A rare call is one-sided by chance. */
        const bool structural = is_one_sided(row) && (flows->transient[row->inner] ||
                                                      fabs(change) > evidence->floor / 2);
        /* Each build draws the line between inlined code and its host anew. */
        const bool blurred = row->inlined && change < 0;
        add_link(flows, giver, taker, fabs(change), structural || blurred);
        if (row->inlined && change > 0 && evidence_appeared(evidence, row->outer))
            add_link(flows, row->inner, row->outer, flows->demand[row->outer], true);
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
static bool share_a_call_site(const Flows *flows, Side side, PairId a, PairId b)
{
    const Profile *table = flows->evidence->pairing->costs[side]->table;
    g_autofree uint8_t *callees = g_new0(uint8_t, profile_frame_count(table) + 1);
    for (StackWalk walk = {.evidence = flows->evidence}; stack_walk_next(&walk);)
        for (uint32_t level = 1; walk.side == side && level < levels_followed(&walk); level++) {
            const PairId callee = stack_walk_pair(&walk, level - 1);
            const bool further = !flows->rearranged && !flows->transient[callee];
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

bool flows_are_parts_of_one(const Flows *flows, PairId giver, PairId taker)
{
    const Evidence *evidence = flows->evidence;
    const SymbolPair *pairs = evidence->pairing->pairs;
    return names_are_akin(pairs[giver].symbol->name, pairs[taker].symbol->name) ||
           share_a_call_site(flows, flows->transient[taker] ? evidence->to : evidence->from, giver,
                             taker);
}

static void link_sibling(Flows *flows, PairId giver, PairId taker)
{
    const Evidence *evidence = flows->evidence;
    /* A function that was split may live on as a mere caller of its parts. */
    const bool emptied = is_negligible(evidence_cost(evidence, giver, evidence->to, false),
                                       evidence_cost(evidence, giver, evidence->from, false));
    const bool replaced = (flows->transient[giver] || emptied) && flows->transient[taker];
    if (replaced ||
        ((flows->transient[giver] || flows->transient[taker]) &&
         clearly_shrank(flows, giver, taker) && flows_are_parts_of_one(flows, giver, taker)))
        add_link(flows, giver, taker, flows->demand[taker], replaced);
}

static void link_siblings(Flows *flows, const Relations *hosts)
{
    g_auto(Relations) tried = relations_new();
    const Relation *rows = (const Relation *)hosts->rows->data;
    /* Stripped code may take from thousands of tiny functions, but many takers need not each. */
    uint32_t takers = 0;
    for (PairId pair = 0; pair < flows->evidence->pairing->count; pair++)
        takers += is_worth_a_link(flows, pair);
    const double least = takers > MANY_TAKERS ? flows->evidence->floor / 100 : 0;
    for (guint t = 0; t < hosts->rows->len; t++) {
        const PairId taker = rows[t].inner;
        if (!is_worth_a_link(flows, taker) ||
            is_negligible(rows[t].weight[flows->evidence->to], flows->demand[taker]))
            continue;
        for (guint g = 0; g < hosts->rows->len; g++) {
            if (rows[g].outer != rows[t].outer || flows->supply[rows[g].inner] <= least ||
                is_negligible(rows[g].weight[flows->evidence->from], flows->supply[rows[g].inner]))
                continue;
            if (relation(&tried, rows[g].inner, taker)->weight[0]++ == 0)
                link_sibling(flows, rows[g].inner, taker);
        }
    }
}

/* One inline function has a symbol in each object that uses it. */
static void link_namesakes(Flows *flows)
{
    const Pairing *pairing = flows->evidence->pairing;
    for (PairId taker = 0; taker < pairing->count; taker++) {
        const Symbol *symbol = pairing->pairs[taker].symbol;
        for (PairId giver = 0; is_worth_a_link(flows, taker) && giver < pairing->count; giver++) {
            const Symbol *other = pairing->pairs[giver].symbol;
            const bool transient = flows->transient[giver] || flows->transient[taker];
            if (strcmp(symbol->name, other->name) == 0 &&
                (transient || strcmp(symbol->file, other->file) == 0))
                add_link(flows, giver, taker, flows->demand[taker], transient);
        }
    }
}

double flows_shrinkage(const Evidence *evidence, const double cost[SIDE_COUNT])
{
    const double after = cost[evidence->to] / (1 + fmin(evidence->common.value, FLOW_MOST_MOOD));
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

Flows *flows_new(const Evidence *evidence)
{
    const uint32_t count = evidence->pairing->count;
    Flows *flows = g_new(Flows, 1);
    *flows = (Flows){.evidence = evidence,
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
        flows->transient[pair] = paths_is_transient(evidence, pair);
        flows->demand[pair] = fmax(difference, 0);
        /* What pruning dropped did not shrink. */
        const bool dropped = cost[evidence->to] <= 0 && !flows->transient[pair] &&
                             evidence->pairing->pairs[pair].id[evidence->to] == NO_ID;
        flows->supply[pair] = !dropped && !evidence_is_remainder(evidence, pair)
                                  ? flows_shrinkage(evidence, cost)
                                  : 0;
    }
    g_auto(Relations) hosts = relations_new();
    find_hosts(flows, &hosts);
    link_hosts(flows, &hosts);
    link_siblings(flows, &hosts);
    link_namesakes(flows);
    sharing_settle(flows);
    return flows;
}

void flows_free(Flows *flows)
{
    if (!flows)
        return;
    g_array_unref(flows->links);
    g_free(flows->demand);
    g_free(flows->supply);
    g_free(flows->claimed);
    g_free(flows->transient);
    g_free(flows);
}
