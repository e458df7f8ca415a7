#include "analyzers/profile/pairing.h"

#include "analyzers/profile/identity.h"

#include <string.h>

/* What two symbols of one name must also share in a round of matching. */
typedef enum {
    BY_OBJECT = 1,
    BY_FILE = 2,
    BY_FILE_NAME = 4,
    ONLY_UNIQUE = 8, /* nothing, if each side has just one */
} Criterion;

typedef struct {
    Pairing *pairing;
    GHashTable *successors; /* a base object's name → that of its counterpart on the new side */
    SymbolId *ranking[SIDE_COUNT];
} Matching;

static const Symbol *symbol_on(const Pairing *pairing, Side side, SymbolId id)
{
    return profile_symbol(pairing->costs[side]->table, id);
}

static void add_pair(Pairing *pairing, SymbolId base, SymbolId new_id)
{
    pairing->pairs[pairing->count] = (SymbolPair){
        .id = {base, new_id},
        .symbol = new_id != NO_ID ? symbol_on(pairing, SIDE_NEW, new_id)
                                  : symbol_on(pairing, SIDE_BASE, base),
    };
    if (base != NO_ID)
        pairing->of_symbol[SIDE_BASE][base] = pairing->count;
    if (new_id != NO_ID)
        pairing->of_symbol[SIDE_NEW][new_id] = pairing->count;
    pairing->count++;
}

static const char *successor(const Matching *matching, const char *object)
{
    const char *found = g_hash_table_lookup(matching->successors, object);
    return found ? found : object;
}

static bool is_stripped_code(const Symbol *symbol)
{
    return *symbol->object != '[' && identity_is_nameless_in(symbol->name, symbol->object);
}

static void append_part(GString *key, const char *text)
{
    g_string_append_len(key, text, (gssize)strlen(text) + 1);
}

static void write_key(GString *key, const Matching *matching, Side side, SymbolId id,
                      unsigned criteria)
{
    const Symbol *symbol = symbol_on(matching->pairing, side, id);
    g_string_truncate(key, 0);
    append_part(key, criteria & BY_OBJECT && is_stripped_code(symbol) ? "" : symbol->name);
    if (criteria & BY_OBJECT)
        append_part(key, side == SIDE_BASE ? successor(matching, symbol->object) : symbol->object);
    if (criteria & (BY_FILE | BY_FILE_NAME))
        append_part(key, criteria & BY_FILE_NAME ? basename(symbol->file) : symbol->file);
}

/* The unpaired symbols of a side in a list for each key, costliest first. */
typedef struct {
    SymbolId *first; /* by key */
    SymbolId *next;  /* by SymbolId */
} Groups;

static void groups_clear(Groups *groups)
{
    g_free(groups->first);
    g_free(groups->next);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

/* The base adds the keys; a symbol of the new side that has another is left out. */
static Groups group_unpaired(const Matching *matching, Side side, unsigned criteria, Interner *keys)
{
    const Pairing *pairing = matching->pairing;
    const uint32_t count = pairing->costs[side]->symbol_count;
    const Groups groups = {no_ids_new(pairing->costs[SIDE_BASE]->symbol_count), no_ids_new(count)};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree uint32_t *key_of = no_ids_new(count);
    for (SymbolId id = 0; id < count; id++) {
        if (pairing->of_symbol[side][id] != NO_ID)
            continue;
        write_key(text, matching, side, id, criteria);
        key_of[id] = side == SIDE_BASE ? interner_add(keys, text->str, text->len, NULL)
                                       : interner_find(keys, text->str, text->len);
    }
    for (uint32_t rank = count; rank-- > 0;) {
        const SymbolId id = matching->ranking[side][rank];
        if (key_of[id] == NO_ID)
            continue;
        groups.next[id] = groups.first[key_of[id]];
        groups.first[key_of[id]] = id;
    }
    return groups;
}

static void match(Matching *matching, unsigned criteria)
{
    g_autoptr(Interner) keys = interner_new();
    g_auto(Groups) bases = group_unpaired(matching, SIDE_BASE, criteria, keys);
    g_auto(Groups) news = group_unpaired(matching, SIDE_NEW, criteria, keys);
    for (uint32_t key = 0; key < interner_count(keys); key++) {
        SymbolId base = bases.first[key];
        SymbolId other = news.first[key];
        if (other != NO_ID && criteria & ONLY_UNIQUE &&
            (bases.next[base] != NO_ID || news.next[other] != NO_ID))
            continue;
        for (; base != NO_ID && other != NO_ID; base = bases.next[base], other = news.next[other])
            add_pair(matching->pairing, base, other);
    }
}

static GHashTable *objects_of(const Pairing *pairing, Side side)
{
    GHashTable *objects = g_hash_table_new(g_str_hash, g_str_equal);
    for (SymbolId id = 0; id < pairing->costs[side]->symbol_count; id++)
        g_hash_table_add(objects, (char *)symbol_on(pairing, side, id)->object);
    return objects;
}

/* An object that only the base has lives on in the one that took its outermost function, or,
 * for stripped code, in the costliest stripped object that only the new side has. */
static void find_successors(Matching *matching)
{
    const Pairing *pairing = matching->pairing;
    g_autoptr(GHashTable) old_objects = objects_of(pairing, SIDE_BASE);
    g_autoptr(GHashTable) new_objects = objects_of(pairing, SIDE_NEW);
    uint32_t next_new = 0;
    for (uint32_t rank = 0; rank < pairing->costs[SIDE_BASE]->symbol_count; rank++) {
        const SymbolId id = matching->ranking[SIDE_BASE][rank];
        const Symbol *symbol = symbol_on(pairing, SIDE_BASE, id);
        if (g_hash_table_contains(new_objects, symbol->object) ||
            g_hash_table_contains(matching->successors, symbol->object))
            continue;
        const PairId pair = pairing->of_symbol[SIDE_BASE][id];
        const Symbol *heir = pair != NO_ID ? pairing->pairs[pair].symbol : NULL;
        while (!heir && is_stripped_code(symbol) &&
               next_new < pairing->costs[SIDE_NEW]->symbol_count) {
            const Symbol *other =
                symbol_on(pairing, SIDE_NEW, matching->ranking[SIDE_NEW][next_new++]);
            if (is_stripped_code(other) && !g_hash_table_contains(old_objects, other->object))
                heir = other;
        }
        if (heir)
            g_hash_table_insert(matching->successors, (char *)symbol->object, (char *)heir->object);
    }
}

static void mark_changed_objects(const Matching *matching)
{
    const Pairing *pairing = matching->pairing;
    for (PairId id = 0; id < pairing->count; id++) {
        SymbolPair *pair = &pairing->pairs[id];
        const char *before = symbol_on(pairing, SIDE_BASE, pair->id[SIDE_BASE])->object;
        pair->changed_object = *before && *pair->symbol->object &&
                               strcmp(successor(matching, before), pair->symbol->object) != 0;
    }
}

static void complete_side(Pairing *pairing, Side side)
{
    const Profile *table = pairing->costs[side]->table;
    for (SymbolId id = 0; id < pairing->costs[side]->symbol_count; id++)
        if (pairing->of_symbol[side][id] == NO_ID)
            add_pair(pairing, side == SIDE_BASE ? id : NO_ID, side == SIDE_NEW ? id : NO_ID);
    pairing->of_frame[side] = g_new(PairId, profile_frame_count(table) + 1);
    for (FrameId id = 0; id < profile_frame_count(table); id++)
        pairing->of_frame[side][id] = pairing->of_symbol[side][profile_frame(table, id)->symbol];
}

Pairing *pairing_new(const CostVector *base, const CostVector *new_costs)
{
    Pairing *pairing = g_new0(Pairing, 1);
    pairing->costs[SIDE_BASE] = base;
    pairing->costs[SIDE_NEW] = new_costs;
    pairing->pairs = g_new0(SymbolPair, (size_t)base->symbol_count + new_costs->symbol_count + 1);
    for (Side side = 0; side < SIDE_COUNT; side++)
        pairing->of_symbol[side] = no_ids_new(pairing->costs[side]->symbol_count);
    g_autoptr(GHashTable) successors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree SymbolId *base_ranking = costs_ranking(base, true);
    g_autofree SymbolId *new_ranking = costs_ranking(new_costs, true);
    Matching matching = {pairing, successors, {base_ranking, new_ranking}};

    match(&matching, ONLY_UNIQUE);
    find_successors(&matching);
    static const unsigned rounds[] = {BY_OBJECT | BY_FILE, BY_OBJECT | BY_FILE_NAME, BY_OBJECT,
                                      BY_FILE_NAME, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++)
        match(&matching, rounds[i]);
    mark_changed_objects(&matching);
    complete_side(pairing, SIDE_BASE);
    complete_side(pairing, SIDE_NEW);
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    if (!pairing)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(pairing->of_symbol[side]);
        g_free(pairing->of_frame[side]);
    }
    g_free(pairing->stands_for);
    g_free(pairing->pairs);
    g_free(pairing);
}

double pairing_cost(const Pairing *pairing, PairId pair, Side side, bool inclusive)
{
    const SymbolId id = pairing->pairs[pair].id[side];
    if (id == NO_ID)
        return 0;
    const SymbolCost *cost = &pairing->costs[side]->symbols[id];
    return inclusive ? cost->inclusive : cost->self;
}
