/* The JSON report, which is also the saved result. */
#include "harness/report/result_json.h"
#include "harness/report/writers.h"
#include "harness/suite/measurement_json.h"
#include "harness/suite/source_path.h"

const char *const VERDICT_NAMES[] = {"pass", "regression", "error", "inconclusive", NULL};
const char *const STATUS_NAMES[] = {"judged", "new", "skipped", NULL};
const char *const ACTION_NAMES[] = {"none", "stored", "kept", NULL};
const char *const METHOD_NAMES[] = {"interleaved", "stored", "single", "exact", "shares", NULL};
const char *const KIND_NAMES[] = {"regression", "improvement", "moved", NULL};
const char *const METRIC_NAMES[] = {"cpu", "wait", "memory", "growth", NULL};
const char *const SIDE_NAMES[] = {"base", "new", NULL};

/* Twice what a baseline keeps, so that one can be made from it. */
#define RESULT_LIMITS                                                                              \
    ((PruneLimits){2 * BASELINE_LIMITS.batches, 2 * BASELINE_LIMITS.symbols,                       \
                   2 * BASELINE_LIMITS.nodes})

enum {
    /* Deeper values, such as a finding's interval or a measurement's table, take one line. */
    DEEPEST_INDENTED = 4,
    DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15),
};

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *percent(double fraction)
{
    return json_figure(round(fraction * 1e8) / 1e6);
}

static json_t *texts(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(array, json_text(lines->pdata[i]));
    return array;
}

static json_t *with_change(json_t *object, const Change *change)
{
    put(object, "base", json_figure(change->base));
    put(object, "new", json_figure(change->new_value));
    put(object, "change", percent(change->change));
    put(object, "interval",
        isfinite(change->low) || isfinite(change->high)
            ? json_pack("[oo]", percent(change->low), percent(change->high))
            : json_null());
    return object;
}

static json_t *with_place(json_t *object, const Place *place, const char *root)
{
    g_autofree char *file = source_path_shorten(root, place->file);
    put(object, "file", json_text(file));
    put(object, "line", place->line > 0 ? json_integer(place->line) : json_null());
    put(object, "touched", json_boolean(place->touched));
    return object;
}

static json_t *location(const Place *place)
{
    if (!place->file || !*place->file)
        return json_null();
    g_autofree char *file = g_path_get_basename(place->file);
    g_autofree char *text = g_strdup_printf("%s:%u", file, place->line);
    return json_text(place->line > 0 ? text : file);
}

static const Symbol *paired_symbol(const Pairing *pairing, PairId pair)
{
    return pairing && pair < pairing->count ? pairing->pairs[pair].symbol : NULL;
}

static json_t *defined_in(const Symbol *symbol, const char *root)
{
    g_autofree char *file =
        symbol && *symbol->file ? source_path_shorten(root, symbol->file) : NULL;
    return json_text(file);
}

static json_t *growth_json(const GrowthFigures *growth)
{
    return json_pack("{so so so so so}", "low", json_figure(growth->low), "high",
                     json_figure(growth->high), "max_exponent", json_figure(growth->limit), "size",
                     json_figure(growth->size), "projected_half_of_run_at",
                     json_figure(growth->half_of_run_at));
}

static json_t *finding_json(const Finding *finding, const Pairing *pairing, const char *root)
{
    json_t *json = json_pack("{ss ss so so}", "kind", KIND_NAMES[finding->kind], "metric",
                             METRIC_NAMES[finding->metric], "symbol",
                             json_text(finding->place.name), "object", json_text(finding->object));
    with_change(json, &finding->cost);
    json_t *via = json_array();
    json_t *callers = json_array();
    for (guint i = 0; i < finding->via->len; i++) {
        const Place *place = &g_array_index(finding->via, Place, i);
        json_array_append_new(via, json_text(place->name));
        json_array_append_new(
            callers, with_place(json_pack("{so}", "symbol", json_text(place->name)), place, root));
    }
    put(json, "location", location(&finding->place));
    put(json, "via", via);
    put(json, "via_share", percent(finding->via_share));
    put(json, "via_places", callers);
    with_place(json, &finding->place, root);
    put(json, "defined_in", defined_in(paired_symbol(pairing, finding->pair), root));
    put(json, "inclusive", json_boolean(finding->inclusive));
    put(json, "base_share", percent(finding->base_share));
    put(json, "new_share", percent(finding->new_share));
    put(json, "detail", json_text(finding->detail));
    if (finding->metric == METRIC_GROWTH)
        put(json, "growth", growth_json(&finding->growth));
    return json;
}

static json_t *symbols_json(const GArray *changes, const Pairing *pairing, const char *root)
{
    json_t *array = json_array();
    for (guint i = 0; i < changes->len; i++) {
        const SymbolChange *change = &g_array_index(changes, SymbolChange, i);
        const Symbol *symbol = paired_symbol(pairing, change->pair);
        if (symbol)
            json_array_append_new(
                array, json_pack("{so so so so so}", "symbol", json_text(symbol->name), "object",
                                 json_text(symbol->object), "defined_in", defined_in(symbol, root),
                                 "self", with_change(json_object(), &change->self), "inclusive",
                                 with_change(json_object(), &change->inclusive)));
    }
    return array;
}

static json_t *comparison_json(const Comparison *comparison, const Pairing *running,
                               const char *root)
{
    json_t *json = json_object();
    put(json, "verdict", json_string(VERDICT_NAMES[comparison->verdict]));
    put(json, "reason", json_text(comparison->reason));
    put(json, "method", json_string(METHOD_NAMES[comparison->method]));
    put(json, "unit", json_text(comparison->unit));
    put(json, "per_operation", json_boolean(comparison->per_operation));
    put(json, "wall", with_change(json_object(), &comparison->wall));
    put(json, "memory", with_change(json_object(), &comparison->memory));
    put(json, "machine_change", percent(comparison->machine_change));
    put(json, "total_sensitivity", percent(comparison->total_sensitivity));
    put(json, "symbol_sensitivity", percent(comparison->symbol_sensitivity));
    put(json, "notes", texts(comparison->notes));
    put(json, "symbols", symbols_json(comparison->symbols, running, root));
    return json;
}

static json_t *measurements_json(const WorkloadResult *workload, const char *root)
{
    json_t *json = json_object();
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Measurement *measurement = workload->sides[side];
        put(json, SIDE_NAMES[side],
            measurement ? measurement_to_json(measurement, root, RESULT_LIMITS) : json_null());
    }
    return json;
}

static json_t *workload_json(const WorkloadResult *workload, const char *root)
{
    const Comparison *comparison = workload->comparison;
    g_autoptr(Pairing) running = workload_result_pairing(workload, STATE_RUNNING);
    g_autoptr(Pairing) waiting = workload_result_pairing(workload, STATE_WAITING);
    json_t *findings = json_array();
    for (guint i = 0; comparison && i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        const Pairing *pairing = finding_state(finding) == STATE_RUNNING ? running : waiting;
        json_array_append_new(findings, finding_json(finding, pairing, root));
    }

    json_t *json = json_object();
    put(json, "name", json_text(workload->name));
    put(json, "verdict", json_string(VERDICT_NAMES[workload_result_verdict(workload)]));
    put(json, "total",
        with_change(json_object(), comparison ? &comparison->total : &CHANGE_UNKNOWN));
    put(json, "findings", findings);
    put(json, "status", json_string(STATUS_NAMES[workload->status]));
    put(json, "action", json_string(ACTION_NAMES[workload->action]));
    put(json, "message", json_text(workload->message));
    put(json, "against", json_text(workload->against));
    put(json, "next_reason", json_text(workload->next_reason));
    put(json, "next_command", json_text(workload->next_command));
    put(json, "notes", texts(workload->notes));
    put(json, "seconds", json_figure(round(workload->seconds * 1000) / 1000));
    put(json, "comparison", comparison ? comparison_json(comparison, running, root) : json_null());
    put(json, "measurements", measurements_json(workload, root));
    return json;
}

static void start_line(GString *out, const char *previous_end, int depth)
{
    g_string_append_printf(out, "%s\n%*s", previous_end, 2 * depth, "");
}

static void dump(GString *out, json_t *json, int depth)
{
    if (depth > DEEPEST_INDENTED || json_object_size(json) + json_array_size(json) == 0) {
        json_append_printable(out, json, DUMP_FLAGS);
        return;
    }
    const char *before = json_is_object(json) ? "{" : "[";
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (json, key, value) {
        start_line(out, before, depth + 1);
        g_string_append_printf(out, "\"%s\": ", key);
        dump(out, value, depth + 1);
        before = ",";
    }
    json_array_foreach (json, index, value) {
        start_line(out, before, depth + 1);
        dump(out, value, depth + 1);
        before = ",";
    }
    start_line(out, "", depth);
    g_string_append_c(out, json_is_object(json) ? '}' : ']');
}

static void put_culprit(json_t *json, const Result *result)
{
    json_t *candidates = json_array();
    for (char **candidate = result->candidates; *candidate; candidate++)
        json_array_append_new(candidates, json_text(*candidate));
    put(json, "commit", json_text(result->commit));
    put(json, "candidates", candidates);
}

void json_write(GString *out, const Result *result, const TextStyle *style G_GNUC_UNUSED)
{
    g_autoptr(json_t) json =
        json_pack("{ss si ss}", "format", RESULT_FORMAT, "version", RESULT_VERSION, "verdict",
                  VERDICT_NAMES[result_verdict(result)]);
    if (result->candidates)
        put_culprit(json, result);
    put(json, "shard",
        result->shard > 0 ? json_pack("{sI sI}", "index", (json_int_t)result->shard, "count",
                                      (json_int_t)result->shard_count)
                          : json_null());
    put(json, "notes", texts(result->notes));
    json_t *workloads = json_array();
    for (guint i = 0; i < result->workloads->len; i++)
        json_array_append_new(workloads, workload_json(result->workloads->pdata[i], result->root));
    put(json, "workloads", workloads);
    dump(out, json, 0);
    g_string_append_c(out, '\n');
}
