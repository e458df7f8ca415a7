/* Reads a saved result back. */
#include "analyzers/base/error.h"
#include "harness/report/report.h"
#include "harness/report/result_json.h"
#include "harness/suite/document.h"
#include "harness/suite/measurement_json.h"

#include <errno.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

enum {
    MOST_MEBIBYTES = 256
};

/* The first mistake sticks, and reading goes on with harmless values. */
typedef struct {
    GError *error;
    Pairing *pairings[2]; /* of the workload being read, by ThreadState */
} Loader;

static void reject(Loader *loader, const char *key, const char *wanted)
{
    if (!loader->error)
        (void)FAIL(&loader->error, ERROR_INPUT, "\"%s\" must be %s", key, wanted);
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

static const char *read_text(Loader *loader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!is_absent(value) && !json_is_string(value))
        reject(loader, key, "a string");
    return json_string_value(value);
}

static const char *read_name(Loader *loader, const json_t *object, const char *key)
{
    const char *name = read_text(loader, object, key);
    if (!name)
        reject(loader, key, "a string");
    return name ? name : "";
}

static double as_number(Loader *loader, const json_t *value, const char *key)
{
    if (!is_absent(value) && !json_is_number(value))
        reject(loader, key, "a number");
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double read_number(Loader *loader, const json_t *object, const char *key)
{
    return as_number(loader, json_object_get(object, key), key);
}

static double read_percent(Loader *loader, const json_t *object, const char *key)
{
    return read_number(loader, object, key) / 100;
}

/* 0 where absent. */
static uint32_t read_count(Loader *loader, const json_t *object, const char *key)
{
    const double value = read_number(loader, object, key);
    if (value >= 0 && value <= UINT32_MAX && value == trunc(value))
        return (uint32_t)value;
    if (!isnan(value))
        reject(loader, key, "a whole number");
    return 0;
}

static bool read_flag(Loader *loader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!is_absent(value) && !json_is_boolean(value))
        reject(loader, key, "true or false");
    return json_is_true(value);
}

static const json_t *read_array(Loader *loader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_array(value))
        reject(loader, key, "an array");
    return value;
}

/* NULL where absent. */
static const json_t *read_object(Loader *loader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!is_absent(value) && !json_is_object(value))
        reject(loader, key, "an object");
    return json_is_object(value) ? value : NULL;
}

static unsigned read_choice(Loader *loader, const json_t *object, const char *key,
                            const char *const *names)
{
    const char *name = json_string_value(json_object_get(object, key));
    for (unsigned i = 0; names[i]; i++)
        if (g_strcmp0(name, names[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_autofree char *wanted = g_strconcat("one of: ", list, NULL);
    reject(loader, key, wanted);
    return 0;
}

static void read_notes(Loader *loader, const json_t *object, GPtrArray *notes)
{
    const json_t *array = read_array(loader, object, "notes");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *note = json_string_value(json_array_get(array, i));
        if (note)
            g_ptr_array_add(notes, g_strdup(note));
        else
            reject(loader, "notes", "an array of strings");
    }
}

static Change read_change(Loader *loader, const json_t *object)
{
    const json_t *interval = json_object_get(object, "interval");
    if (!is_absent(interval) && json_array_size(interval) != 2)
        reject(loader, "interval", "two numbers");
    return (Change){
        .base = read_number(loader, object, "base"),
        .new_value = read_number(loader, object, "new"),
        .change = read_percent(loader, object, "change"),
        .low = as_number(loader, json_array_get(interval, 0), "interval") / 100,
        .high = as_number(loader, json_array_get(interval, 1), "interval") / 100,
    };
}

static Place read_place(Loader *loader, const json_t *object, const char *name)
{
    return (Place){
        .name = g_strdup(name),
        .file = g_strdup(read_text(loader, object, "file")),
        .line = read_count(loader, object, "line"),
        .touched = read_flag(loader, object, "touched"),
    };
}

/* A measurement keeps only the base name of a path outside the project. */
static bool is_same_path(const char *stored, const char *full)
{
    const char *slash = full && *full == '/' ? strrchr(full, '/') : NULL;
    return strcmp(stored, full ? full : "") == 0 || (slash && strcmp(stored, slash + 1) == 0);
}

/* Pruning renumbers pairs, and may have dropped this one or kept only its namesake. */
static PairId find_pair(Loader *loader, const json_t *json, ThreadState state)
{
    const char *name = read_text(loader, json, "symbol");
    const char *object = read_text(loader, json, "object");
    const char *file = read_text(loader, json, "defined_in");
    const Pairing *pairing = loader->pairings[state];
    PairId found = NO_ID;
    for (PairId pair = 0; name && pairing && pair < pairing->count; pair++) {
        const Symbol *symbol = pairing->pairs[pair].symbol;
        if (strcmp(symbol->name, name) != 0 || !is_same_path(symbol->file, file))
            continue;
        if (is_same_path(symbol->object, object))
            return pair;
        if (!object)
            found = pair;
    }
    return found;
}

static void read_finding(Loader *loader, const json_t *json, Comparison *comparison)
{
    const FindingKind kind = read_choice(loader, json, "kind", KIND_NAMES);
    const Metric metric = read_choice(loader, json, "metric", METRIC_NAMES);
    Finding *finding = comparison_add_finding(comparison, kind, metric);
    finding->place = read_place(loader, json, read_text(loader, json, "symbol"));
    finding->object = g_strdup(read_text(loader, json, "object"));
    finding->pair = find_pair(loader, json, finding_state(finding));
    finding->inclusive = read_flag(loader, json, "inclusive");
    finding->cost = read_change(loader, json);
    finding->base_share = read_percent(loader, json, "base_share");
    finding->new_share = read_percent(loader, json, "new_share");
    finding->via_share = read_percent(loader, json, "via_share");
    finding->detail = g_strdup(read_text(loader, json, "detail"));
    const json_t *growth = read_object(loader, json, "growth");
    finding->growth = (GrowthFigures){
        read_number(loader, growth, "low"), read_number(loader, growth, "high"),
        read_number(loader, growth, "max_exponent"), read_number(loader, growth, "size"),
        read_number(loader, growth, "projected_half_of_run_at")};
    const json_t *callers = read_array(loader, json, "via_places");
    for (size_t i = 0; i < json_array_size(callers); i++) {
        const json_t *caller = json_array_get(callers, i);
        const Place place = read_place(loader, caller, read_name(loader, caller, "symbol"));
        g_array_append_val(finding->via, place);
    }
}

static void read_symbol_changes(Loader *loader, const json_t *array, GArray *changes)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *json = json_array_get(array, i);
        const SymbolChange change = {
            .pair = find_pair(loader, json, STATE_RUNNING),
            .self = read_change(loader, read_object(loader, json, "self")),
            .inclusive = read_change(loader, read_object(loader, json, "inclusive")),
        };
        if (change.pair != NO_ID)
            g_array_append_val(changes, change);
    }
}

static Comparison *read_comparison(Loader *loader, const json_t *workload)
{
    const json_t *json = read_object(loader, workload, "comparison");
    const json_t *findings = read_array(loader, workload, "findings");
    if (!json)
        return NULL;
    Comparison *comparison = comparison_new();
    comparison->verdict = read_choice(loader, json, "verdict", VERDICT_NAMES);
    comparison->reason = g_strdup(read_text(loader, json, "reason"));
    comparison->method = read_choice(loader, json, "method", METHOD_NAMES);
    comparison->unit = g_strdup(read_text(loader, json, "unit"));
    comparison->per_operation = read_flag(loader, json, "per_operation");
    comparison->total = read_change(loader, read_object(loader, workload, "total"));
    comparison->wall = read_change(loader, read_object(loader, json, "wall"));
    comparison->memory = read_change(loader, read_object(loader, json, "memory"));
    comparison->machine_change = read_percent(loader, json, "machine_change");
    comparison->total_sensitivity = read_percent(loader, json, "total_sensitivity");
    comparison->symbol_sensitivity = read_percent(loader, json, "symbol_sensitivity");
    read_notes(loader, json, comparison->notes);
    read_symbol_changes(loader, read_array(loader, json, "symbols"), comparison->symbols);
    for (size_t i = 0; i < json_array_size(findings); i++)
        read_finding(loader, json_array_get(findings, i), comparison);
    return comparison;
}

static void read_workload(Loader *loader, const json_t *json, Result *result)
{
    WorkloadResult *workload = result_add_workload(result, read_name(loader, json, "name"));
    workload->verdict = read_choice(loader, json, "verdict", VERDICT_NAMES);
    workload->status = read_choice(loader, json, "status", STATUS_NAMES);
    workload->action = read_choice(loader, json, "action", ACTION_NAMES);
    workload->message = g_strdup(read_text(loader, json, "message"));
    workload->against = g_strdup(read_text(loader, json, "against"));
    workload->next_reason = g_strdup(read_text(loader, json, "next_reason"));
    workload->next_command = g_strdup(read_text(loader, json, "next_command"));
    workload->seconds = fmax(read_number(loader, json, "seconds"), 0);
    read_notes(loader, json, workload->notes);
    const json_t *measurements = read_object(loader, json, "measurements");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const json_t *measurement = read_object(loader, measurements, SIDE_NAMES[side]);
        if (measurement && !loader->error)
            workload->sides[side] = measurement_from_json(measurement, &loader->error);
    }
    for (ThreadState state = STATE_RUNNING; state <= STATE_WAITING; state++)
        loader->pairings[state] = workload_result_pairing(workload, state);
    workload->comparison = read_comparison(loader, json);
    for (ThreadState state = STATE_RUNNING; state <= STATE_WAITING; state++)
        g_clear_pointer(&loader->pairings[state], pairing_free);
}

static void read_culprit(Loader *loader, const json_t *json, Result *result)
{
    if (!json_object_get(json, "candidates"))
        return;
    const json_t *candidates = read_array(loader, json, "candidates");
    result->commit = g_strdup(read_text(loader, json, "commit"));
    result->candidates = g_new0(char *, json_array_size(candidates) + 1);
    for (size_t i = 0; i < json_array_size(candidates) && !loader->error; i++) {
        result->candidates[i] = g_strdup(json_string_value(json_array_get(candidates, i)));
        if (!result->candidates[i])
            reject(loader, "candidates", "a list of strings");
    }
}

static void read_result(Loader *loader, const json_t *json, Result *result)
{
    const uint32_t version = read_count(loader, json, "version");
    if (version > RESULT_VERSION)
        (void)FAIL(&loader->error, ERROR_INPUT,
                   "its format version is %u, and this hotgate reads up to %d: upgrade hotgate",
                   version, RESULT_VERSION);
    if (version == 0)
        reject(loader, "version", "a number from 1");
    const json_t *shard = read_object(loader, json, "shard");
    result->shard = read_count(loader, shard, "index");
    result->shard_count = read_count(loader, shard, "count");
    if (shard && (result->shard == 0 || result->shard > result->shard_count))
        reject(loader, "shard", "an index from 1 to its count");
    read_notes(loader, json, result->notes);
    read_culprit(loader, json, result);
    const json_t *workloads = read_array(loader, json, "workloads");
    for (size_t i = 0; i < json_array_size(workloads) && !loader->error; i++) {
        read_workload(loader, json_array_get(workloads, i), result);
        g_prefix_error(&loader->error, "workload %zu: ", i + 1);
    }
    if (read_choice(loader, json, "verdict", VERDICT_NAMES) != result_verdict(result))
        reject(loader, "verdict", "what the workloads' verdicts add up to");
}

/* A result that does not parse is still known by its mark. */
static bool has_mark(const GString *text)
{
    static const char mark[] = "\"" RESULT_FORMAT "\"";
    return memmem(text->str, text->len, mark, strlen(mark));
}

static bool append_chunk(GString *text, FILE *file)
{
    char chunk[1 << 16];
    const size_t size = fread(chunk, 1, sizeof chunk, file);
    g_string_append_len(text, chunk, (gssize)size);
    return size > 0;
}

/* A profile may be huge, so no more of one is read than shows that it is no result. */
static json_t *parse(FILE *file, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_chunk(text, file);
    const char *start = text->str + strspn(text->str, "\xef\xbb\xbf \t\r\n");
    for (bool more = *start == '{' || has_mark(text); more;) {
        if (text->len > (size_t)MOST_MEBIBYTES << 20) {
            (void)FAIL(error, ERROR_INPUT, "%s is larger than the limit of %d MiB", path,
                       MOST_MEBIBYTES);
            return NULL;
        }
        more = append_chunk(text, file);
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) json = document_parse(text->str, text->len, path, &problem);
    if (g_strcmp0(json_string_value(json_object_get(json, "format")), RESULT_FORMAT) == 0)
        return g_steal_pointer(&json);
    if (!json && has_mark(text))
        g_propagate_error(error, g_steal_pointer(&problem));
    else
        (void)FAIL(error, ERROR_UNAVAILABLE,
                   "%s is not a hotgate result; save one with --report FILE.json", path);
    return NULL;
}

Result *result_load(const char *path, GError **error)
{
    const bool piped = strcmp(path, "-") == 0;
    g_autoptr(FILE) file = piped ? NULL : fopen(path, "re");
    if (!piped && !file) {
        (void)FAIL(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(json_t) json = parse(piped ? stdin : file, piped ? "standard input" : path, error);
    if (!json)
        return NULL;
    g_autoptr(Result) result = result_new();
    Loader loader = {0};
    read_result(&loader, json, result);
    if (!loader.error)
        return g_steal_pointer(&result);
    g_propagate_prefixed_error(error, loader.error, "%s: ", path);
    return NULL;
}
