#include "harness/compare/levelling.h"

#include "analyzers/profile/coarsening.h"
#include "analyzers/profile/identity.h"
#include "harness/compare/evidence.h"

/* Less of the run than this is no sign that an object lacks symbols or debug info. */
static const double LEAST_SHARE = 0.003;
/* Functions that cost so many times more than the other side's nameless code are not that code. */
static const double MOST_IMBALANCE = 4;

/* An object on one side. Costs are shares of that side's run. */
typedef struct {
    SymbolCost nameless;
    SymbolCost unpaired; /* summed over the functions that the other side lacks */
    double only_inlined; /* the self costs of those that are inlined */
    bool has_lines;
    bool has_inlined;
    /* The self costs that its functions have on the other side in objects without debug info, less
     * those in objects with it. */
    double plainer;
    const char *stripped_as; /* its name on the side where it is stripped; NULL if on neither */
    bool is_stripped;        /* that side is this one */
} Object;

typedef struct {
    const Pairing *pairing;
    GHashTable *objects[SIDE_COUNT];   /* Object, by name */
    GHashTable *flattened[SIDE_COUNT]; /* as in Coarsening */
    GPtrArray *notes;
    bool found;
} Survey;

static Side opposite(Side side)
{
    return side == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
}

static const Symbol *symbol_on(const Survey *survey, Side side, SymbolId id)
{
    return profile_symbol(survey->pairing->costs[side]->table, id);
}

static SymbolId counterpart(const Survey *survey, Side side, SymbolId id)
{
    return survey->pairing->pairs[survey->pairing->of_symbol[side][id]].id[opposite(side)];
}

static Object *object_of(const Survey *survey, Side side, SymbolId id)
{
    const char *name = symbol_on(survey, side, id)->object;
    Object *object = g_hash_table_lookup(survey->objects[side], name);
    if (!object)
        g_hash_table_insert(survey->objects[side], (char *)name, object = g_new0(Object, 1));
    return object;
}

static bool is_nameless(const Survey *survey, Side side, SymbolId id)
{
    const Symbol *symbol = symbol_on(survey, side, id);
    return identity_is_nameless_in(symbol->name, symbol->object);
}

static void describe_objects(const Survey *survey, Side side)
{
    const CostVector *costs = survey->pairing->costs[side];
    g_autofree Object **objects = g_new(Object *, costs->symbol_count + 1);
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        objects[id] = object_of(survey, side, id);
        const bool nameless = is_nameless(survey, side, id);
        if (!nameless && counterpart(survey, side, id) != NO_ID)
            continue;
        SymbolCost *sum = nameless ? &objects[id]->nameless : &objects[id]->unpaired;
        sum->self += costs->symbols[id].self / costs->total;
        sum->inclusive += costs->symbols[id].inclusive / costs->total;
    }
    for (FrameId id = 0; id < profile_frame_count(costs->table); id++) {
        const Frame *frame = profile_frame(costs->table, id);
        objects[frame->symbol]->has_lines |= frame->line > 0;
        objects[frame->symbol]->has_inlined |= frame->inlined;
    }
    for (StackId id = 0; id < costs->table->stacks->len; id++) {
        const Stack *stack = profile_stack(costs->table, id);
        const Frame *leaf = profile_frame(costs->table, stack->frames[0]);
        if (leaf->inlined && counterpart(survey, side, leaf->symbol) == NO_ID)
            objects[leaf->symbol]->only_inlined += stack->weight / costs->total;
    }
}

static bool has_debug_info(const Object *object)
{
    return object->has_lines || object->has_inlined;
}

static bool may_name(const Object *named, const Object *stripped)
{
    return is_negligible(named->nameless.inclusive, stripped->nameless.inclusive) &&
           !is_negligible(named->unpaired.inclusive, stripped->nameless.inclusive) &&
           named->unpaired.self < MOST_IMBALANCE * stripped->nameless.self + LEAST_SHARE;
}

/* Whether most of an object's cost is in functions that the other side has outside `stripped`. */
static bool succeeds_another(const Survey *survey, Side side, const char *object,
                             const char *stripped)
{
    const CostVector *costs = survey->pairing->costs[side];
    double balance = 0;
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        if (!g_str_equal(symbol_on(survey, side, id)->object, object))
            continue;
        const SymbolId other = counterpart(survey, side, id);
        const bool elsewhere =
            other != NO_ID &&
            !g_str_equal(symbol_on(survey, opposite(side), other)->object, stripped);
        balance += elsewhere ? costs->symbols[id].self : -costs->symbols[id].self;
    }
    return balance > 0;
}

/* The code may also be in a file of another name, or in a library beside a mere launcher. */
static bool find_named_twins(const Survey *survey, Side side, const char *name)
{
    const Side other = opposite(side);
    const Object *stripped = g_hash_table_lookup(survey->objects[side], name);
    const Object *namesake = g_hash_table_lookup(survey->objects[other], name);
    const bool left =
        !namesake || (namesake->nameless.inclusive == 0 &&
                      is_negligible(namesake->unpaired.self, stripped->nameless.self));
    bool found = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->objects[other]);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        Object *twin = value;
        const bool is_elsewhere =
            left && *(const char *)key && !g_hash_table_contains(survey->objects[side], key);
        if (!may_name(twin, stripped) ||
            (twin != namesake && (!is_elsewhere || succeeds_another(survey, other, key, name))))
            continue;
        twin->stripped_as = name;
        g_hash_table_add(survey->flattened[other], key);
        found = true;
    }
    return found;
}

static void find_stripped(Survey *survey, Side side)
{
    for (SymbolId id = 0; id < survey->pairing->costs[side]->symbol_count; id++) {
        if (!is_nameless(survey, side, id))
            continue;
        Object *object = object_of(survey, side, id);
        const char *name = symbol_on(survey, side, id)->object;
        if (object->nameless.inclusive <= LEAST_SHARE || has_debug_info(object) ||
            !find_named_twins(survey, side, name))
            continue;
        object->stripped_as = name;
        survey->found = object->is_stripped = true;
        notes_add(survey->notes,
                  "%s lacks symbols on the %s side only, so the functions that have no name there "
                  "count as one.",
                  name, side == SIDE_BASE ? "base" : "new");
    }
}

static void find_lone_debug_info(Survey *survey, Side side)
{
    const Side other_side = opposite(side);
    for (SymbolId id = 0; id < survey->pairing->costs[side]->symbol_count; id++) {
        const SymbolId other = counterpart(survey, side, id);
        if (other == NO_ID || !*symbol_on(survey, other_side, other)->object)
            continue;
        const double self = survey->pairing->costs[other_side]->symbols[other].self;
        object_of(survey, side, id)->plainer +=
            has_debug_info(object_of(survey, other_side, other)) ? -self : self;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->objects[side]);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const Object *object = value;
        if (!object->has_lines || object->only_inlined <= LEAST_SHARE || object->plainer <= 0 ||
            !g_hash_table_add(survey->flattened[side], name))
            continue;
        survey->found = true;
        notes_add(survey->notes,
                  "%s has debug info on the %s side only, so its inlined functions count as "
                  "their callers.",
                  (const char *)name, side == SIDE_BASE ? "base" : "new");
    }
}

static CostVector *coarsen(const Survey *survey, Side side, SymbolId **sources)
{
    const CostVector *costs = survey->pairing->costs[side];
    g_autofree const char **hosts = g_new0(const char *, costs->symbol_count + 1);
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Object *object = object_of(survey, side, id);
        if (is_nameless(survey, side, id) ||
            (!object->is_stripped && counterpart(survey, side, id) == NO_ID))
            hosts[id] = object->stripped_as;
    }
    return costs_coarsen(costs, (Coarsening){hosts, survey->flattened[side]}, sources);
}

static Levelling *level(const Survey *survey)
{
    Levelling *levelling = g_new(Levelling, 1);
    SymbolId *sources[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        levelling->costs[side] = coarsen(survey, side, &sources[side]);
    Pairing *pairing = pairing_new(levelling->costs[SIDE_BASE], levelling->costs[SIDE_NEW]);
    pairing->stands_for = no_ids_new(pairing->count);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        for (SymbolId id = 0; id < levelling->costs[side]->symbol_count; id++) {
            const SymbolId source = sources[side][id];
            if (source == NO_ID)
                continue;
            const PairId pair = pairing->of_symbol[side][id];
            pairing->stands_for[pair] = survey->pairing->of_symbol[side][source];
            pairing->pairs[pair].merged |=
                is_nameless(survey, side, source) && object_of(survey, side, source)->is_stripped;
        }
        g_free(sources[side]);
    }
    levelling->pairing = pairing;
    return levelling;
}

Levelling *levelling_new(const Pairing *pairing, GPtrArray *notes)
{
    if (pairing->costs[SIDE_BASE]->total <= 0 || pairing->costs[SIDE_NEW]->total <= 0)
        return NULL;
    Survey survey = {.pairing = pairing, .notes = notes};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        survey.objects[side] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        survey.flattened[side] = g_hash_table_new(g_str_hash, g_str_equal);
        describe_objects(&survey, side);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_stripped(&survey, side);
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_lone_debug_info(&survey, side);
    Levelling *levelling = survey.found ? level(&survey) : NULL;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(survey.objects[side]);
        g_hash_table_unref(survey.flattened[side]);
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
