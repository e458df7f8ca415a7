#include "analyzers/profile/identity.h"
#include "harness/report/html_data.h"
#include "harness/text/line.h"

enum {
    MOST_SYMBOLS_WITH_RUNS = 100,
    WIDEST_NAME = 1000,
};

/* A frame of the flame graph is a path from the root: its caller's node and its own symbol. */
typedef struct {
    uint32_t parent; /* NO_ID for an outermost frame */
    PairId pair;
} NodeKey;

typedef struct {
    double self[SIDE_COUNT];
    double size; /* with its callees, on whichever side each stack costs more */
} Node;

typedef struct {
    const HtmlView *view;
    double scale[SIDE_COUNT];
    json_t *symbols;
    uint32_t *row_of_pair; /* in `symbols`; NO_ID until it is listed */
} Builder;

double html_view_scale(const HtmlView *view, Side side)
{
    const CostVector *costs = view->pairing->costs[side];
    if (view->comparison && view->comparison->method == METHOD_SHARES)
        return costs->total > 0 ? 100 / costs->total : 0;
    const double operations = costs_mean_run(costs).operations;
    const bool per_operation = view->comparison && view->comparison->per_operation;
    return per_operation && operations > 0 ? 1 / operations : 1;
}

static json_t *name_json(const char *name)
{
    g_autofree char *safe = text_shorten(name, WIDEST_NAME);
    return json_text(safe);
}

static json_t *cost_json(const Builder *builder, PairId pair, Side side, bool inclusive)
{
    return json_figure(builder->scale[side] *
                       pairing_cost(builder->view->pairing, pair, side, inclusive));
}

/* A row is [name, object, base self, new self, base inclusive, new inclusive, in kernel]. */
static uint32_t list_symbol(Builder *builder, PairId pair)
{
    if (builder->row_of_pair[pair] == NO_ID) {
        const Symbol *symbol = builder->view->pairing->pairs[pair].symbol;
        builder->row_of_pair[pair] = (uint32_t)json_array_size(builder->symbols);
        json_array_append_new(builder->symbols,
                              json_pack("[oooooob]", name_json(symbol->name),
                                        name_json(symbol->object),
                                        cost_json(builder, pair, SIDE_BASE, false),
                                        cost_json(builder, pair, SIDE_NEW, false),
                                        cost_json(builder, pair, SIDE_BASE, true),
                                        cost_json(builder, pair, SIDE_NEW, true),
                                        identity_is_kernel(symbol->object)));
    }
    return builder->row_of_pair[pair];
}

static int compare_descending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* The size that at most `budget` of the sizes exceed. Sorts them. */
static double cutoff(double *sizes, uint32_t count, uint32_t budget)
{
    if (count <= budget)
        return 0;
    qsort(sizes, count, sizeof *sizes, compare_descending);
    return sizes[budget];
}

static double symbol_size(const Builder *builder, PairId pair)
{
    const Pairing *pairing = builder->view->pairing;
    return MAX(builder->scale[SIDE_BASE] * pairing_cost(pairing, pair, SIDE_BASE, true),
               builder->scale[SIDE_NEW] * pairing_cost(pairing, pair, SIDE_NEW, true));
}

static void list_costliest(Builder *builder)
{
    const uint32_t count = builder->view->pairing->count;
    g_autofree double *sizes = g_new(double, count + 1);
    for (PairId pair = 0; pair < count; pair++)
        sizes[pair] = symbol_size(builder, pair);
    const double least = cutoff(sizes, count, builder->view->budget);
    for (PairId pair = 0; pair < count; pair++)
        if (count <= builder->view->budget || symbol_size(builder, pair) > least)
            list_symbol(builder, pair);
}

static const NodeKey *key_of(const Interner *keys, uint32_t node)
{
    return interner_get(keys, node, NULL);
}

static void add_stacks(const Builder *builder, Side side, Interner *keys, GArray *nodes)
{
    const Pairing *pairing = builder->view->pairing;
    const Profile *table = pairing->costs[side]->table;
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        uint32_t node = NO_ID;
        for (uint32_t level = stack->depth; level-- > 0;) {
            const NodeKey key = {node, pairing->of_frame[side][stack->frames[level]]};
            node = interner_add(keys, &key, sizeof key, NULL);
        }
        g_array_set_size(nodes, interner_count(keys));
        g_array_index(nodes, Node, node).self[side] += builder->scale[side] * stack->weight;
    }
}

/* Returns the size that a node must exceed to be drawn. The others' cost goes to their callers,
 * and to `beyond` for those with none. */
static double fold_narrow_nodes(Node *nodes, const Interner *keys, uint32_t budget, Node *beyond)
{
    const uint32_t count = interner_count(keys);
    g_autofree double *sizes = g_new(double, count + 1);
    for (uint32_t id = count; id-- > 0;) {
        nodes[id].size += MAX(nodes[id].self[SIDE_BASE], nodes[id].self[SIDE_NEW]);
        sizes[id] = nodes[id].size;
        if (key_of(keys, id)->parent != NO_ID)
            nodes[key_of(keys, id)->parent].size += nodes[id].size;
    }
    const double least = cutoff(sizes, count, budget);
    for (uint32_t id = count; id-- > 0;) {
        const uint32_t parent = key_of(keys, id)->parent;
        for (Side side = 0; side < SIDE_COUNT && nodes[id].size <= least; side++)
            (parent == NO_ID ? beyond : &nodes[parent])->self[side] += nodes[id].self[side];
    }
    return least;
}

static void append_node(json_t *tree, json_int_t parent, json_int_t row, const Node *node)
{
    json_array_append_new(tree, json_integer(parent));
    json_array_append_new(tree, json_integer(row));
    for (Side side = 0; side < SIDE_COUNT; side++)
        json_array_append_new(tree, json_figure(node->self[side]));
}

/* Four numbers a node: parent, symbol, base self, new self. The root is first, and a parent comes
 * before its children. */
static void add_tree(Builder *builder, json_t *json)
{
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(GArray) array = g_array_new(FALSE, TRUE, sizeof(Node));
    for (Side side = builder->view->comparison ? SIDE_BASE : SIDE_NEW; side < SIDE_COUNT; side++)
        add_stacks(builder, side, keys, array);
    Node *nodes = (Node *)(void *)array->data;
    Node root = {0};
    const double least = fold_narrow_nodes(nodes, keys, builder->view->budget, &root);

    json_t *tree = json_array();
    append_node(tree, -1, -1, &root);
    g_autofree uint32_t *position = g_new0(uint32_t, array->len + 1);
    for (uint32_t id = 0, kept = 1; id < array->len; id++) {
        const NodeKey *key = key_of(keys, id);
        if (nodes[id].size <= least)
            continue;
        position[id] = kept++;
        append_node(tree, key->parent == NO_ID ? 0 : position[key->parent],
                    list_symbol(builder, key->pair), &nodes[id]);
    }
    json_object_set_new(json, "tree", tree);
    json_object_set_new(json, "foldedBelow", json_figure(least));
}

static json_t *change_json(const Change *change)
{
    return json_pack("[ooo]", json_figure(change->change), json_figure(change->low),
                     json_figure(change->high));
}

static json_t *symbol_runs(const Builder *builder, PairId pair, bool inclusive)
{
    json_t *sides = json_array();
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostVector *costs = builder->view->pairing->costs[side];
        const SymbolId id = builder->view->pairing->pairs[pair].id[side];
        json_t *values = json_array();
        for (uint32_t b = 0; b < costs->batch_count; b++) {
            const double value = id == NO_ID ? 0
                                 : inclusive ? costs->symbols[id].inclusive_by_batch[b]
                                             : costs->symbols[id].self_by_batch[b];
            json_array_append_new(values, json_figure(builder->scale[side] * value));
        }
        json_array_append_new(sides, values);
    }
    return sides;
}

/* What the comparator judged: intervals, and the runs of the findings' symbols. */
static void add_judgements(Builder *builder, json_t *json)
{
    const HtmlView *view = builder->view;
    const Comparison *comparison = view->comparison;
    json_t *changes = json_array();
    for (guint i = 0; view->state == STATE_RUNNING && i < comparison->symbols->len; i++) {
        const SymbolChange *change = &g_array_index(comparison->symbols, SymbolChange, i);
        if (change->pair < view->pairing->count)
            json_array_append_new(
                changes, json_pack("[ioo]", (int)list_symbol(builder, change->pair),
                                   change_json(&change->self), change_json(&change->inclusive)));
    }
    json_t *findings = json_array();
    for (guint i = 0; i < MIN(comparison->findings->len, (guint)MOST_SYMBOLS_WITH_RUNS); i++) {
        const Finding *finding = comparison->findings->pdata[i];
        const bool here =
            finding_state(finding) == view->state && finding->pair < view->pairing->count;
        json_array_append_new(
            findings,
            here ? json_pack("{si so}", "symbol", (int)list_symbol(builder, finding->pair), "runs",
                             symbol_runs(builder, finding->pair, finding->inclusive))
                 : json_null());
    }
    json_object_set_new(json, "changes", changes);
    json_object_set_new(json, "findings", findings);
    const bool drifted = view->state == STATE_RUNNING && comparison->machine_change > -1;
    json_object_set_new(json, "drift", json_figure(drifted ? 1 + comparison->machine_change : 1));
}

static json_t *runs_json(const Builder *builder, Side side)
{
    const CostVector *costs = builder->view->pairing->costs[side];
    json_t *batches = json_array();
    for (uint32_t b = 0; b < costs->batch_count; b++) {
        const Batch *batch = &costs->batches[b];
        const double wall = fmax(batch->mean.wall_ns - batch->mean.queued_ns, 0);
        json_array_append_new(batches, json_pack("{so so so si}", "total",
                                                 json_figure(builder->scale[side] * batch->total),
                                                 "wall", json_figure(wall), "memory",
                                                 json_figure(batch->mean.peak_bytes), "runs",
                                                 (int)batch->runs));
    }
    return batches;
}

json_t *html_view_json(const HtmlView *view)
{
    const Profile *table = view->pairing->costs[SIDE_NEW]->table;
    const bool by_share = view->comparison && view->comparison->method == METHOD_SHARES;
    g_autofree uint32_t *rows = g_new(uint32_t, view->pairing->count + 1);
    memset(rows, 0xff, view->pairing->count * sizeof *rows);
    Builder builder = {view,
                       {html_view_scale(view, SIDE_BASE), html_view_scale(view, SIDE_NEW)},
                       json_array(),
                       rows};
    json_t *json = json_pack("{sb so so sb so s[oo]}", "compared", view->comparison != NULL, "unit",
                             name_json(by_share ? UNIT_PERCENT : table->unit), "event",
                             name_json(table->event), "estimated", table->stacks_estimated,
                             "symbols", builder.symbols, "runs", runs_json(&builder, SIDE_BASE),
                             runs_json(&builder, SIDE_NEW));
    list_costliest(&builder);
    add_tree(&builder, json);
    if (view->comparison)
        add_judgements(&builder, json);
    json_object_set_new(
        json, "unlisted",
        json_integer(view->pairing->count - (json_int_t)json_array_size(builder.symbols)));
    return json;
}
