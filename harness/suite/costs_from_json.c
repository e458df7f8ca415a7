#include "harness/suite/costs_json.h"

#include "analyzers/base/error.h"
#include "harness/suite/document.h"
#include "harness/text/texts.h"

#include <math.h>

/* Far above real use; they bound the memory that a small file can ask for. */
enum {
    MOST_SYMBOLS = 100000,
    MOST_ROWS = 1000000,
    MOST_RUNS = 10000000, /* in a batch */
    MOST_STACK_FRAMES = 20000000,
    MOST_EXPONENT = 30,
};
#define MOST_FIGURE 1e30

/* A value is at least 0 and below `limit`. */
typedef struct {
    double limit;
    bool whole;
} Range;

#define ANY_FIGURE ((Range){MOST_FIGURE, false})
#define INDEX_BELOW(count) ((Range){(double)(count), true})

static bool read_figure(const json_t *value, Range range, double *figure, GError **error)
{
    *figure = json_number_value(value);
    if (json_is_number(value) && *figure >= 0 && *figure < range.limit &&
        (!range.whole || *figure == trunc(*figure)))
        return true;
    g_autofree char *wanted = g_strdup_printf("a %snumber from 0 to below %.10g",
                                              range.whole ? "whole " : "", range.limit);
    return document_refuse(value, wanted, error);
}

static bool read_key(const json_t *object, const char *key, Range range, double *figure,
                     GError **error)
{
    return read_figure(json_object_get(object, key), range, figure, error) ||
           document_blame(key, error);
}

/* Fills every `stride`th double. A column that is absent is zeros, which must be in range too. */
static bool read_column(const json_t *object, const char *key, size_t count, Range range,
                        double *values, size_t stride, GError **error)
{
    const json_t *column = json_object_get(object, key);
    if (column && (!json_is_array(column) || json_array_size(column) != count))
        return FAIL(error, ERROR_INPUT, "\"%s\": must be a list of %zu numbers", key, count);
    g_autoptr(json_t) zero = json_integer(0);
    for (size_t i = 0; i < count; i++) {
        if (!read_figure(column ? json_array_get(column, i) : zero, range, &values[i * stride],
                         error))
            return document_blame(key, error);
    }
    return true;
}

/* Reads a table into `rows`, whose elements are arrays of a double for each key. */
static bool read_table(const json_t *table, const char *const *keys, const Range *ranges,
                       GArray *rows, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "count");
    g_strv_builder_addv(builder, (const char **)keys);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    double count;
    if (!document_check_keys(table, (const char *const *)known, error) ||
        !read_key(table, "count", INDEX_BELOW(MOST_ROWS), &count, error))
        return false;
    if (count > 1 && json_object_size(table) == 1)
        return FAIL(error, ERROR_INPUT, "has %.0f rows but no column", count);
    g_array_set_size(rows, (guint)count);
    const size_t width = g_strv_length((char **)keys);
    for (size_t c = 0; c < width && rows->len > 0; c++) {
        if (!read_column(table, keys[c], rows->len, ranges[c], (double *)rows->data + c, width,
                         error))
            return false;
    }
    return true;
}

static bool read_traits(const json_t *json, Profile *table, GError **error)
{
    for (const char *const *key = WORDS("event", "unit"); *key; key++) {
        const json_t *value = json_object_get(json, *key);
        if (!json_is_string(value))
            return document_refuse(value, "a string", error) || document_blame(*key, error);
    }
    profile_set_event(table, json_string_value(json_object_get(json, "event")),
                      json_string_value(json_object_get(json, "unit")));
    for (size_t i = 0; i < STORED_FLAG_COUNT; i++) {
        const json_t *value = json_object_get(json, STORED_FLAGS[i].key);
        if (value && !json_is_boolean(value))
            return document_refuse(value, "true or false", error) ||
                   document_blame(STORED_FLAGS[i].key, error);
        *(bool *)((char *)table + STORED_FLAGS[i].offset) = json_is_true(value);
    }
    return true;
}

static bool read_step(const json_t *json, double *step, GError **error)
{
    const json_t *value = json_object_get(json, "exponent");
    const double exponent = json_number_value(value);
    *step = pow(10, exponent);
    return (json_is_number(value) && fabs(exponent) <= MOST_EXPONENT &&
            exponent == trunc(exponent)) ||
           document_refuse(value, "a whole number from -30 to 30", error) ||
           document_blame("exponent", error);
}

static bool blame_row(size_t index, GError **error)
{
    g_prefix_error(error, "\"symbols\": row %zu: ", index + 1);
    return false;
}

static bool read_identity(json_t *row, Profile *table, GError **error)
{
    if (!document_check_keys(row, WORDS("name", "object", "file", "self", "inclusive"), error))
        return false;
    const char *name = NULL;
    const char *object = NULL;
    const char *file = NULL;
    if (json_unpack(row, "{s:s,s?s,s?s}", "name", &name, "object", &object, "file", &file) != 0)
        return FAIL(error, ERROR_INPUT, "\"name\", \"object\" and \"file\" must be strings");
    const uint32_t count = profile_symbol_count(table);
    return profile_add_symbol(table, name, object, file) == count ||
           FAIL(error, ERROR_INPUT, "%s is listed twice", name);
}

static bool read_identities(const json_t *json, Profile *table, GError **error)
{
    const json_t *rows = json_object_get(json, "symbols");
    double count;
    if (!read_key(json, "symbol_count", INDEX_BELOW(MOST_SYMBOLS), &count, error))
        return false;
    /* Stacks refer to symbols by place, so a line lost in a merge would rename the rest. */
    if (!json_is_array(rows) || json_array_size(rows) != (size_t)count)
        return FAIL(error, ERROR_INPUT, "\"symbols\": must be a list of %.0f symbols", count);
    for (size_t index = 0; index < json_array_size(rows); index++) {
        if (!read_identity(json_array_get(rows, index), table, error))
            return blame_row(index, error);
    }
    return true;
}

static bool read_costs(const json_t *rows, double step, CostVector *costs, GError **error)
{
    const size_t count = costs->batch_count;
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const json_t *row = json_array_get(rows, id);
        const SymbolCost *cost = &costs->symbols[id];
        const char *inclusive = json_object_get(row, "inclusive") ? "inclusive" : "self";
        if (!read_column(row, "self", count, ANY_FIGURE, cost->self_by_batch, 1, error) ||
            !read_column(row, inclusive, count, ANY_FIGURE, cost->inclusive_by_batch, 1, error))
            return blame_row(id, error);
        for (size_t b = 0; b < count; b++) {
            cost->self_by_batch[b] *= step;
            cost->inclusive_by_batch[b] *= step;
        }
    }
    return true;
}

static bool read_batches(const json_t *json, CostVector *costs, GError **error)
{
    const char *known[STORED_RUN_FIELD_COUNT + 2] = {"runs"};
    for (size_t i = 0; i < STORED_RUN_FIELD_COUNT; i++)
        known[i + 1] = STORED_RUN_FIELDS[i].key;
    double values[COSTS_MOST_BATCHES] = {0};
    const size_t count = costs->batch_count;
    if (!document_check_keys(json, known, error) ||
        !read_column(json, "runs", count, INDEX_BELOW(MOST_RUNS), values, 1, error))
        return false;
    for (size_t b = 0; b < count; b++) {
        costs->batches[b].runs = (uint32_t)values[b];
        if (costs->batches[b].runs == 0)
            return FAIL(error, ERROR_INPUT, "\"runs\": a batch holds at least one run");
    }
    for (size_t i = 0; i < STORED_RUN_FIELD_COUNT; i++) {
        if (!read_column(json, STORED_RUN_FIELDS[i].key, count, ANY_FIGURE, values, 1, error))
            return false;
        for (size_t b = 0; b < count; b++)
            *(double *)((char *)&costs->batches[b].mean + STORED_RUN_FIELDS[i].offset) = values[b];
    }
    return true;
}

/* Appends the table's FrameId of each stored frame to `ids`. */
static bool read_frames(const json_t *json, Profile *table, GArray *ids, GError **error)
{
    const json_t *files = json_object_get(json, "files");
    bool listed = json_is_array(files);
    for (size_t i = 0; i < json_array_size(files); i++)
        listed &= json_is_string(json_array_get(files, i));
    if (!listed)
        return document_refuse(files, "a list of strings", error) || document_blame("files", error);
    const Range ranges[] = {[FRAME_SYMBOL] = INDEX_BELOW(profile_symbol_count(table)),
                            [FRAME_FILE] = INDEX_BELOW(json_array_size(files) + 1),
                            [FRAME_LINE] = INDEX_BELOW(0x1p32),
                            [FRAME_SITE] = INDEX_BELOW(0x1p32),
                            [FRAME_INLINED] = INDEX_BELOW(2)};
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, FRAME_COLUMNS * sizeof(double));
    if (!read_table(json_object_get(json, "frames"), FRAME_KEYS, ranges, rows, error))
        return document_blame("frames", error);
    for (size_t i = 0; i < rows->len; i++) {
        const double *row = (double *)rows->data + i * FRAME_COLUMNS;
        const SymbolId symbol = (SymbolId)row[FRAME_SYMBOL];
        const char *file =
            row[FRAME_FILE] > 0
                ? json_string_value(json_array_get(files, (size_t)row[FRAME_FILE] - 1))
                : profile_symbol(table, symbol)->file;
        const FrameId id = profile_add_frame(table, (Frame){file, symbol, (uint32_t)row[FRAME_LINE],
                                                            (uint32_t)row[FRAME_SITE],
                                                            (uint32_t)row[FRAME_INLINED]});
        g_array_append_val(ids, id);
    }
    return true;
}

static bool read_stacks(const json_t *json, const GArray *frames, double step, Profile *table,
                        GError **error)
{
    const Range ranges[] = {
        [NODE_UP] = INDEX_BELOW(MOST_ROWS), [NODE_FRAME] = INDEX_BELOW(frames->len),
        [NODE_TRUNCATED] = INDEX_BELOW(2),  [NODE_WAITING] = INDEX_BELOW(2),
        [NODE_WEIGHT] = ANY_FIGURE,         [NODE_SAMPLES] = ANY_FIGURE};
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, NODE_COLUMNS * sizeof(double));
    if (!read_table(json, NODE_KEYS, ranges, rows, error))
        return false;
    g_autofree FrameId *path = g_new(FrameId, rows->len);
    size_t walked = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const double *leaf = (double *)rows->data + i * NODE_COLUMNS;
        if ((size_t)leaf[NODE_UP] > i)
            return FAIL(error, ERROR_INPUT, "\"up\": row %zu points before the first", i + 1);
        if (leaf[NODE_WEIGHT] == 0 && leaf[NODE_SAMPLES] == 0)
            continue;
        uint32_t depth = 0;
        for (const double *node = leaf;; node -= (size_t)node[NODE_UP] * NODE_COLUMNS) {
            path[depth++] = g_array_index(frames, FrameId, (size_t)node[NODE_FRAME]);
            if (node[NODE_UP] == 0)
                break;
        }
        walked += depth;
        if (walked > MOST_STACK_FRAMES)
            return FAIL(error, ERROR_INPUT, "more than the limit of %d frames", MOST_STACK_FRAMES);
        const Origin origin = {.state = leaf[NODE_WAITING] > 0 ? STATE_WAITING : STATE_RUNNING,
                               .truncated = (uint32_t)leaf[NODE_TRUNCATED]};
        profile_add_weight(table, profile_add_stack(table, origin, path, depth),
                           leaf[NODE_WEIGHT] * step, leaf[NODE_SAMPLES]);
    }
    return true;
}

static bool read_profile(const json_t *json, double *step, Profile *table, GError **error)
{
    const char *const *known =
        WORDS("event", "unit", "exact", "stacks_estimated", "thread_dump", "damaged", "exponent",
              "pruned_below", "broken_share", "cut_from_focus", "batches", "symbol_count",
              "symbols", "files", "frames", "stacks");
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    profile_add_run(table);
    return document_check_keys(json, known, error) && read_traits(json, table, error) &&
           read_step(json, step, error) && read_identities(json, table, error) &&
           read_frames(json, table, frames, error) &&
           (read_stacks(json_object_get(json, "stacks"), frames, *step, table, error) ||
            document_blame("stacks", error));
}

static bool count_batches(const json_t *batches, uint32_t *count, GError **error)
{
    const json_t *runs = json_object_get(batches, "runs");
    *count = (uint32_t)json_array_size(runs);
    return (json_is_array(runs) && *count <= COSTS_MOST_BATCHES) ||
           FAIL(error, ERROR_INPUT, "\"batches\": \"runs\": must be a list of up to %d numbers",
                COSTS_MOST_BATCHES);
}

CostVector *costs_from_json(const json_t *json, GError **error)
{
    g_autoptr(Profile) table = profile_new(NULL, NULL);
    const json_t *batches = json_object_get(json, "batches");
    double step;
    uint32_t batch_count;
    if (!read_profile(json, &step, table, error) || !count_batches(batches, &batch_count, error))
        return NULL;
    g_autoptr(CostVector) costs = costs_new(g_steal_pointer(&table), batch_count);
    if (!(read_batches(batches, costs, error) || document_blame("batches", error)) ||
        !read_costs(json_object_get(json, "symbols"), step, costs, error) ||
        !read_key(json, "broken_share", (Range){2, false}, &costs->broken_share, error) ||
        (json_object_get(json, "cut_from_focus") &&
         !read_key(json, "cut_from_focus", ANY_FIGURE, &costs->cut_from_focus, error)) ||
        !read_key(json, "pruned_below", ANY_FIGURE, &costs->pruned_below, error))
        return NULL;
    costs->pruned_below *= step;
    costs_finish(costs);
    return g_steal_pointer(&costs);
}
