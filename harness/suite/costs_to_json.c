#include "harness/suite/costs_json.h"
#include "harness/suite/source_path.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#define RUN_FIELD(member, rounded)                                                                 \
    {                                                                                              \
#member, offsetof(Run, member), rounded                                                    \
    }
#define FLAG(member)                                                                               \
    {                                                                                              \
#member, offsetof(Profile, member), true                                                   \
    }

const StoredField STORED_RUN_FIELDS[] = {
    RUN_FIELD(wall_ns, true),   RUN_FIELD(user_ns, true),     RUN_FIELD(system_ns, true),
    RUN_FIELD(queued_ns, true), RUN_FIELD(peak_bytes, true),  RUN_FIELD(reference_ns, true),
    RUN_FIELD(shared_ns, true), RUN_FIELD(operations, false), RUN_FIELD(size, false),
    RUN_FIELD(samples, false),  RUN_FIELD(lost, false),       RUN_FIELD(throttled, false),
};
const StoredField STORED_FLAGS[] = {FLAG(exact), FLAG(stacks_estimated), FLAG(thread_dump),
                                    FLAG(damaged)};
const char *const FRAME_KEYS[] = {"symbol", "file", "line", "site", "inlined", NULL};
const char *const NODE_KEYS[] = {"up", "frame", "truncated", "waiting", "weight", "samples", NULL};

/* A run spans at least this many steps, so a symbol of 0.5% is rounded by 0.3% at most. */
#define FEWEST_STEPS 30000.0

typedef struct {
    const CostVector *costs;
    const char *root;
    bool rounded;
    int exponent;
    uint32_t *place; /* by SymbolId: its row in the file */
    Interner *files;
    Interner *frames; /* double[FRAME_COLUMNS] */
    Interner *paths;  /* the columns that identify a node, with its parent in place of NODE_UP */
    GArray *nodes;    /* double[NODE_COLUMNS] */
} Writer;

/* A folder outside the project differs between machines, so only the file's name is kept. */
static char *portable_path(const char *path, const char *root)
{
    g_autofree char *shorter = source_path_shorten(root, path);
    return g_utf8_make_valid(g_path_is_absolute(shorter) ? strrchr(shorter, '/') + 1 : shorter, -1);
}

static void choose_rounding(Writer *writer)
{
    const CostVector *costs = writer->costs;
    writer->rounded = !costs->table->exact && costs->runs > 1 && costs->total > 0;
    if (!writer->rounded)
        return;
    /* Idle threads can make the total of waiting far larger than anything of interest. */
    const double wall = costs_mean_run(costs).wall_ns;
    const bool timed = wall > 0 && costs_are_times(costs);
    const double span = timed ? MIN(wall, costs->total) : costs->total;
    writer->exponent = (int)floor(log10(span / FEWEST_STEPS));
}

static double in_steps(const Writer *writer, double cost)
{
    return writer->rounded ? round(cost / pow(10, writer->exponent)) : cost;
}

/* Takes the array, and leaves it out if it holds only zeros. */
static void set_column(json_t *object, const char *key, json_t *column)
{
    size_t index;
    json_t *value;
    json_array_foreach (column, index, value) {
        if (json_number_value(value) != 0) {
            json_object_set(object, key, column);
            break;
        }
    }
    json_decref(column);
}

static json_t *write_batches(const CostVector *costs)
{
    json_t *runs = json_array();
    for (uint32_t b = 0; b < costs->batch_count; b++)
        json_array_append_new(runs, json_integer(costs->batches[b].runs));
    json_t *batches = json_pack("{s:o}", "runs", runs);
    for (size_t i = 0; i < STORED_RUN_FIELD_COUNT; i++) {
        const StoredField *field = &STORED_RUN_FIELDS[i];
        json_t *column = json_array();
        for (uint32_t b = 0; b < costs->batch_count; b++) {
            const double value = *(double *)((char *)&costs->batches[b].mean + field->offset);
            /* A time per operation can be a few nanoseconds. */
            const bool coarse = field->rounded && value > FEWEST_STEPS;
            json_array_append_new(column, json_figure(coarse ? round(value) : value));
        }
        set_column(batches, field->key, column);
    }
    return batches;
}

static json_t *write_costs(const Writer *writer, const double *by_batch)
{
    json_t *column = json_array();
    for (uint32_t b = 0; b < writer->costs->batch_count; b++)
        json_array_append_new(column, json_figure(in_steps(writer, by_batch[b])));
    return column;
}

static int compare_symbols(const void *left, const void *right, void *table)
{
    const Symbol *a = profile_symbol(table, *(const SymbolId *)left);
    const Symbol *b = profile_symbol(table, *(const SymbolId *)right);
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = strcmp(a->object, b->object);
    return order != 0 ? order : strcmp(a->file, b->file);
}

/* Two functions that differ only in the part of a path that is dropped stay apart by a number. */
static json_t *write_identity(const Writer *writer, const Symbol *symbol, Profile *written)
{
    g_autofree char *name = g_utf8_make_valid(symbol->name, -1);
    g_autofree char *object = portable_path(symbol->object, writer->root);
    g_autofree char *path = portable_path(symbol->file, writer->root);
    g_autofree char *file = g_strdup(path);
    const uint32_t count = profile_symbol_count(written);
    for (uint32_t twin = 2; profile_add_symbol(written, name, object, file) < count; twin++) {
        g_free(file);
        file = g_strdup_printf("%s (%u)", path, twin);
    }
    return json_pack("{s:s,s:s*,s:s*}", "name", name, "object", *object ? object : NULL, "file",
                     *file ? file : NULL);
}

static json_t *write_symbols(Writer *writer)
{
    const CostVector *costs = writer->costs;
    g_autofree SymbolId *order = costs_ranking(costs, false);
    qsort_r(order, costs->symbol_count, sizeof *order, compare_symbols, costs->table);
    g_autoptr(Profile) written = profile_new(NULL, NULL);
    json_t *rows = json_array();
    for (uint32_t place = 0; place < costs->symbol_count; place++) {
        const SymbolId id = order[place];
        writer->place[id] = place;
        json_t *row = write_identity(writer, profile_symbol(costs->table, id), written);
        json_t *self = write_costs(writer, costs->symbols[id].self_by_batch);
        g_autoptr(json_t) inclusive = write_costs(writer, costs->symbols[id].inclusive_by_batch);
        const bool leaf = json_equal(self, inclusive);
        set_column(row, "self", self);
        if (!leaf)
            json_object_set(row, "inclusive", inclusive);
        json_array_append_new(rows, row);
    }
    return rows;
}

static uint32_t add_frame(Writer *writer, FrameId id)
{
    const Profile *table = writer->costs->table;
    const Frame *frame = profile_frame(table, id);
    double row[FRAME_COLUMNS] = {[FRAME_SYMBOL] = writer->place[frame->symbol],
                                 [FRAME_LINE] = frame->line,
                                 [FRAME_SITE] = frame->site,
                                 [FRAME_INLINED] = frame->inlined};
    if (!g_str_equal(frame->file, profile_symbol(table, frame->symbol)->file)) {
        g_autofree char *file = portable_path(frame->file, writer->root);
        row[FRAME_FILE] = interner_add(writer->files, file, strlen(file), NULL) + 1;
    }
    return interner_add(writer->frames, row, sizeof row, NULL);
}

static double *node_at(const Writer *writer, uint32_t index)
{
    return (double *)writer->nodes->data + (size_t)index * NODE_COLUMNS;
}

static void add_stack(Writer *writer, const Stack *stack)
{
    uint32_t node = NO_ID;
    for (uint32_t level = stack->depth; level-- > 0;) {
        const uint32_t parent = node;
        double row[NODE_COLUMNS] = {[NODE_UP] = parent,
                                    [NODE_FRAME] = add_frame(writer, stack->frames[level]),
                                    [NODE_TRUNCATED] = stack->origin->truncated,
                                    [NODE_WAITING] = stack->origin->state == STATE_WAITING};
        bool added;
        node = interner_add(writer->paths, row, sizeof row, &added);
        row[NODE_UP] = parent == NO_ID ? 0 : node - parent;
        if (added)
            g_array_append_vals(writer->nodes, row, 1);
    }
    const double steps = in_steps(writer, stack->weight);
    node_at(writer, node)[NODE_WEIGHT] += steps == 0 && stack->weight > 0 ? 1 : steps;
    node_at(writer, node)[NODE_SAMPLES] += round(stack->samples);
}

/* From the outer end, so that the text does not depend on the order in which samples came. */
static int compare_stacks(const void *left, const void *right, void *context)
{
    const Writer *writer = context;
    const Profile *table = writer->costs->table;
    const Stack *a = profile_stack(table, *(const StackId *)left);
    const Stack *b = profile_stack(table, *(const StackId *)right);
    for (uint32_t step = 1; step <= MIN(a->depth, b->depth); step++) {
        const Frame *x = profile_frame(table, a->frames[a->depth - step]);
        const Frame *y = profile_frame(table, b->frames[b->depth - step]);
        if (x->symbol != y->symbol)
            return writer->place[x->symbol] < writer->place[y->symbol] ? -1 : 1;
        if (x->line != y->line)
            return x->line < y->line ? -1 : 1;
        if (x->site != y->site)
            return x->site < y->site ? -1 : 1;
    }
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static void write_stacks(Writer *writer, json_t *json)
{
    const Profile *table = writer->costs->table;
    g_autofree StackId *order = g_new(StackId, table->stacks->len + 1);
    for (StackId id = 0; id < table->stacks->len; id++)
        order[id] = id;
    qsort_r(order, table->stacks->len, sizeof *order, compare_stacks, writer);
    for (uint32_t i = 0; i < table->stacks->len; i++)
        add_stack(writer, profile_stack(table, order[i]));

    json_t *files = json_array();
    for (uint32_t id = 0; id < interner_count(writer->files); id++)
        json_array_append_new(files, json_text(interner_get(writer->files, id, NULL)));
    json_t *frames = json_pack("{s:i}", "count", (int)interner_count(writer->frames));
    for (size_t c = 0; c < FRAME_COLUMNS; c++) {
        json_t *column = json_array();
        for (uint32_t id = 0; id < interner_count(writer->frames); id++) {
            const double *row = interner_get(writer->frames, id, NULL);
            json_array_append_new(column, json_figure(row[c]));
        }
        set_column(frames, FRAME_KEYS[c], column);
    }
    json_t *nodes = json_pack("{s:i}", "count", (int)writer->nodes->len);
    for (size_t c = 0; c < NODE_COLUMNS; c++) {
        json_t *column = json_array();
        for (uint32_t id = 0; id < writer->nodes->len; id++)
            json_array_append_new(column, json_figure(node_at(writer, id)[c]));
        set_column(nodes, NODE_KEYS[c], column);
    }
    json_object_set_new(json, "files", files);
    json_object_set_new(json, "frames", frames);
    json_object_set_new(json, "stacks", nodes);
}

json_t *costs_to_json(const CostVector *costs, const char *root)
{
    g_autofree uint32_t *place = g_new(uint32_t, costs->symbol_count + 1);
    g_autoptr(Interner) files = interner_new();
    g_autoptr(Interner) frames = interner_new();
    g_autoptr(Interner) paths = interner_new();
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, NODE_COLUMNS * sizeof(double));
    Writer writer = {
        costs,          root,          .place = place, .files = files, .frames = frames,
        .paths = paths, .nodes = nodes};
    choose_rounding(&writer);

    const Profile *table = costs->table;
    json_t *json =
        json_pack("{s:o,s:o}", "event", json_text(table->event), "unit", json_text(table->unit));
    for (size_t i = 0; i < STORED_FLAG_COUNT; i++) {
        if (*(const bool *)((const char *)table + STORED_FLAGS[i].offset))
            json_object_set_new(json, STORED_FLAGS[i].key, json_true());
    }
    json_object_set_new(json, "exponent", json_integer(writer.exponent));
    const double below = costs->pruned_below / pow(10, writer.exponent);
    json_object_set_new(json, "pruned_below", json_figure(writer.rounded ? ceil(below) : below));
    json_object_set_new(json, "broken_share", json_figure(costs->broken_share));
    if (costs->cut_from_focus > 0)
        json_object_set_new(json, "cut_from_focus", json_figure(costs->cut_from_focus));
    json_object_set_new(json, "batches", write_batches(costs));
    json_object_set_new(json, "symbol_count", json_integer(costs->symbol_count));
    json_object_set_new(json, "symbols", write_symbols(&writer));
    write_stacks(&writer, json);
    return json;
}
