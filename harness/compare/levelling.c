#include "harness/compare/levelling.h"

#include "analyzers/profile/identity.h"
#include "analyzers/profile/merging.h"
#include "harness/compare/evidence.h"

/* Shares of one side's run. */
typedef struct {
    double self;
    double nameless; /* inclusive */
    double unpaired; /* the inclusive costs of the functions that the other side lacks */
} ObjectShares;

typedef struct {
    const Pairing *pairing;
    GHashTable *shares[SIDE_COUNT]; /* ObjectShares, by the object's name */
    GHashTable *merged[SIDE_COUNT]; /* as costs_merge_objects takes them */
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
            g_hash_table_insert(survey->merged[other], name, (char *)object);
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
            g_hash_table_insert(survey->merged[each], (char *)symbol->object,
                                (char *)symbol->object);
        notes_add(notes,
                  "%s lacks its symbols on the %s side only, so it is compared as a whole, not "
                  "function by function.",
                  symbol->object, side == SIDE_BASE ? "base" : "new");
    }
}

static Levelling *level(const Survey *survey)
{
    Levelling *levelling = g_new(Levelling, 1);
    SymbolId *sources[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        levelling->costs[side] =
            costs_merge_objects(survey->pairing->costs[side], survey->merged[side], &sources[side]);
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
        pair->merged = g_hash_table_contains(survey->merged[SIDE_BASE], pair->symbol->object);
    levelling->pairing = pairing;
    return levelling;
}

Levelling *levelling_new(const Pairing *pairing, double least_share, GPtrArray *notes)
{
    Survey survey = {.pairing = pairing};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        survey.shares[side] = shares_by_object(pairing, side);
        survey.merged[side] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_stripped(&survey, side, least_share, notes);
    Levelling *levelling = g_hash_table_size(survey.merged[SIDE_BASE]) > 0 ? level(&survey) : NULL;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(survey.shares[side]);
        g_hash_table_unref(survey.merged[side]);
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
