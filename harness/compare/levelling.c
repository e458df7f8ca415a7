#include "harness/compare/levelling.h"

#include "analyzers/profile/coarsening.h"
#include "analyzers/profile/identity.h"
#include "harness/compare/evidence.h"

/* Shares of one side's run. */
typedef struct {
    double self;
    double nameless;     /* inclusive */
    double unpaired;     /* the inclusive costs of the functions that the other side lacks */
    bool detailed;       /* it has lines or inlined functions */
    double only_inlined; /* the self costs of inlined functions that the other side lacks */
    /* Of its functions on the other side: the self costs in objects that are not detailed, less
     * those in ones that are. */
    double plainer;
} ObjectShares;

typedef struct {
    const Pairing *pairing;
    GHashTable *shares[SIDE_COUNT]; /* ObjectShares, by the object's name */
    Coarsening how[SIDE_COUNT];
} Survey;

static Side opposite(Side side)
{
    return side == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
}

static SymbolId counterpart(const Pairing *pairing, Side side, SymbolId id)
{
    return pairing->pairs[pairing->of_symbol[side][id]].id[opposite(side)];
}

static GHashTable *shares_by_object(const Pairing *pairing, Side side)
{
    GHashTable *objects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const CostVector *costs = pairing->costs[side];
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Symbol *symbol = profile_symbol(costs->table, id);
        if (!*symbol->object)
            continue;
        ObjectShares *shares = g_hash_table_lookup(objects, symbol->object);
        if (!shares)
            g_hash_table_insert(objects, (char *)symbol->object, shares = g_new0(ObjectShares, 1));
        shares->self += costs->symbols[id].self / costs->total;
        if (identity_is_nameless_in(symbol->name, symbol->object))
            shares->nameless += costs->symbols[id].inclusive / costs->total;
        else if (counterpart(pairing, side, id) == NO_ID)
            shares->unpaired += costs->symbols[id].inclusive / costs->total;
    }
    return objects;
}

/* NULL for a symbol of no known object. */
static ObjectShares *shares_of(const Survey *survey, Side side, SymbolId id)
{
    return g_hash_table_lookup(survey->shares[side],
                               profile_symbol(survey->pairing->costs[side]->table, id)->object);
}

static void mark_detailed(const Survey *survey, Side side)
{
    const CostVector *costs = survey->pairing->costs[side];
    g_autofree bool *marked = g_new0(bool, costs->symbol_count + 1);
    for (FrameId id = 0; id < profile_frame_count(costs->table); id++) {
        const Frame *frame = profile_frame(costs->table, id);
        if (marked[frame->symbol] || !(frame->line || frame->inlined))
            continue;
        marked[frame->symbol] = true;
        ObjectShares *shares = shares_of(survey, side, frame->symbol);
        if (shares)
            shares->detailed = true;
    }
}

static bool may_name(const ObjectShares *named, const ObjectShares *stripped)
{
    return is_negligible(named->nameless, stripped->nameless) &&
           !is_negligible(named->unpaired, stripped->nameless);
}

/* Whether most of an object's cost is in functions that the other side has outside `stripped`. */
static bool succeeds_another(const Survey *survey, Side side, const char *object,
                             const char *stripped)
{
    const CostVector *costs = survey->pairing->costs[side];
    const Profile *others = survey->pairing->costs[opposite(side)]->table;
    double balance = 0;
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        if (!g_str_equal(profile_symbol(costs->table, id)->object, object))
            continue;
        const SymbolId other = counterpart(survey->pairing, side, id);
        const bool elsewhere =
            other != NO_ID && !g_str_equal(profile_symbol(others, other)->object, stripped);
        balance += elsewhere ? costs->symbols[id].self : -costs->symbols[id].self;
    }
    return balance > 0;
}

/* The code may also be in a file of another name, or in a library beside a mere launcher. */
static bool find_named_twins(const Survey *survey, Side side, const char *object)
{
    const Side other = opposite(side);
    const ObjectShares *stripped = g_hash_table_lookup(survey->shares[side], object);
    const ObjectShares *namesake = g_hash_table_lookup(survey->shares[other], object);
    const bool left = !namesake || namesake->self < stripped->self / 2;
    bool found = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->shares[other]);
    for (void *name, *shares; g_hash_table_iter_next(&each, &name, &shares);) {
        if (!may_name(shares, stripped))
            continue;
        if (shares == namesake || (left && !g_hash_table_contains(survey->shares[side], name) &&
                                   !succeeds_another(survey, other, name, object))) {
            g_hash_table_insert(survey->how[other].merged, name, (char *)object);
            found = true;
        }
    }
    return found;
}

static void find_stripped(const Survey *survey, Side side, double least_share, GPtrArray *notes)
{
    const CostVector *costs = survey->pairing->costs[side];
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Symbol *symbol = profile_symbol(costs->table, id);
        if (costs->symbols[id].inclusive <= least_share * costs->total ||
            !identity_is_nameless_in(symbol->name, symbol->object) ||
            !find_named_twins(survey, side, symbol->object))
            continue;
        for (Side each = 0; each < SIDE_COUNT; each++)
            g_hash_table_insert(survey->how[each].merged, (char *)symbol->object,
                                (char *)symbol->object);
        notes_add(notes,
                  "%s lacks its symbols on the %s side only, so it is compared as a whole, not "
                  "function by function.",
                  symbol->object, side == SIDE_BASE ? "base" : "new");
    }
}

static void weigh_inlined(const Survey *survey, Side side)
{
    const Pairing *pairing = survey->pairing;
    const CostVector *costs = pairing->costs[side];
    for (StackId id = 0; id < costs->table->stacks->len; id++) {
        const Stack *stack = profile_stack(costs->table, id);
        const Frame *leaf = profile_frame(costs->table, stack->frames[0]);
        ObjectShares *shares = leaf->inlined ? shares_of(survey, side, leaf->symbol) : NULL;
        if (shares && counterpart(pairing, side, leaf->symbol) == NO_ID)
            shares->only_inlined += stack->weight / costs->total;
    }
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const SymbolId other = counterpart(pairing, side, id);
        ObjectShares *shares = other != NO_ID ? shares_of(survey, side, id) : NULL;
        const ObjectShares *others = shares ? shares_of(survey, opposite(side), other) : NULL;
        const double self = others ? pairing->costs[opposite(side)]->symbols[other].self : 0;
        if (others)
            shares->plainer += others->detailed ? -self : self;
    }
}

static void find_lone_debug_info(const Survey *survey, Side side, double least_share,
                                 GPtrArray *notes)
{
    weigh_inlined(survey, side);
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->shares[side]);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const ObjectShares *shares = value;
        if (shares->only_inlined <= least_share || shares->plainer <= 0 ||
            g_hash_table_contains(survey->how[side].merged, name))
            continue;
        g_hash_table_add(survey->how[side].flattened, name);
        notes_add(notes,
                  "%s has debug info on the %s side only, so its inlined functions count as "
                  "their callers.",
                  (const char *)name, side == SIDE_BASE ? "base" : "new");
    }
}

static Levelling *level(const Survey *survey)
{
    Levelling *levelling = g_new(Levelling, 1);
    SymbolId *sources[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        levelling->costs[side] =
            costs_coarsen(survey->pairing->costs[side], survey->how[side], &sources[side]);
    Pairing *pairing = pairing_new(levelling->costs[SIDE_BASE], levelling->costs[SIDE_NEW]);
    pairing->stands_for = no_ids_new(pairing->count);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        for (SymbolId id = 0; id < levelling->costs[side]->symbol_count; id++)
            if (sources[side][id] != NO_ID)
                pairing->stands_for[pairing->of_symbol[side][id]] =
                    survey->pairing->of_symbol[side][sources[side][id]];
        g_free(sources[side]);
    }
    for (SymbolPair *pair = pairing->pairs; pair < pairing->pairs + pairing->count; pair++)
        pair->merged = g_hash_table_contains(survey->how[SIDE_BASE].merged, pair->symbol->object);
    levelling->pairing = pairing;
    return levelling;
}

Levelling *levelling_new(const Pairing *pairing, double least_share, GPtrArray *notes)
{
    Survey survey = {.pairing = pairing};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        survey.shares[side] = shares_by_object(pairing, side);
        survey.how[side] = (Coarsening){g_hash_table_new(g_str_hash, g_str_equal),
                                        g_hash_table_new(g_str_hash, g_str_equal)};
        mark_detailed(&survey, side);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_stripped(&survey, side, least_share, notes);
    guint found = g_hash_table_size(survey.how[SIDE_BASE].merged);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        find_lone_debug_info(&survey, side, least_share, notes);
        found += g_hash_table_size(survey.how[side].flattened);
    }
    Levelling *levelling = found > 0 ? level(&survey) : NULL;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(survey.shares[side]);
        g_hash_table_unref(survey.how[side].merged);
        g_hash_table_unref(survey.how[side].flattened);
    }
    return levelling;
}

void levelling_free(Levelling *levelling)
{
    if (!levelling)
        return;
    pairing_free(levelling->pairing);
    for (Side side = 0; side < SIDE_COUNT; side++)
        costs_free(levelling->costs[side]);
    g_free(levelling);
}
