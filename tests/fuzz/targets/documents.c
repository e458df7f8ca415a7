/* Workloads, baselines and results, and what is done with one that is accepted. */
#include "harness/report/report.h"
#include "harness/report/writers.h"
#include "harness/suite/document.h"
#include "harness/suite/measurement_json.h"
#include "harness/suite/workload_json.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

static const char ODD_VALUES[] =
    "[0, 1, 2, 3, -1, 0.5, 129, 1e-300, 1e300, 2147483648, 4294967295, 9223372036854775807, null,"
    " true, false, \"\", \"5%\", \"1e999%\", \"{N}\", \"../x\", \"(\", [], [0], [[]], [\"\"], {}]";

static json_t *pick(GRand *random, const json_t *array)
{
    return json_array_get(array, g_rand_int(random) % MAX(json_array_size(array), 1));
}

static void list_containers(json_t *value, json_t *containers)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_object_size(value) + json_array_size(value) > 0)
        json_array_append(containers, value);
    json_object_foreach (value, key, item)
        list_containers(item, containers);
    json_array_foreach (value, index, item)
        list_containers(item, containers);
}

/* Replaces, removes or repeats one value. */
static void change_one(GRand *random, json_t *container, json_t *replacement)
{
    const bool remove = g_rand_int(random) % 6 == 0;
    if (json_is_array(container)) {
        const size_t index = g_rand_int(random) % json_array_size(container);
        if (remove)
            json_array_remove(container, index);
        else if (g_rand_int(random) % 6 == 0)
            json_array_append(container, json_array_get(container, index));
        else
            json_array_set(container, index, replacement);
        return;
    }
    void *member = json_object_iter(container);
    for (size_t skip = g_rand_int(random) % json_object_size(container); skip > 0; skip--)
        member = json_object_iter_next(container, member);
    if (remove)
        json_object_del(container, json_object_iter_key(member));
    else
        json_object_iter_set(container, member, replacement);
}

/* Changed bytes mostly break the syntax, and so reach only jansson. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    g_autoptr(json_t) json = seed % 4 ? json_loadb((const char *)bytes, size, 0, NULL) : NULL;
    g_autoptr(json_t) containers = json_array();
    list_containers(json, containers);
    if (json_array_size(containers) == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(json_t) odd = json_loads(ODD_VALUES, 0, NULL);
    g_autoptr(json_t) replacement = json_deep_copy(pick(random, seed % 5 ? odd : containers));
    change_one(random, pick(random, containers), replacement);
    return MIN(room, json_dumpb(json, (char *)bytes, room, JSON_COMPACT));
}

static void use_baseline(const json_t *json)
{
    g_autoptr(Measurement) measurement = measurement_from_json(json, NULL);
    if (measurement)
        fuzz_use_measurement(measurement);
}

static void use_result(const char *path)
{
    static ReportWriter *const writers[] = {text_write, json_write, markdown_write, junit_write,
                                            html_write};
    g_autoptr(Result) result = result_load(path, NULL);
    const TextStyle style = text_style_plain();
    for (size_t i = 0; result && i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        writers[i](out, result, &style);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) json = document_parse((const char *)bytes, size, "input", &error);
    if (!json || json_object_get(json, "workloads"))
        use_result(fuzz_file(bytes, size));
    if (!json)
        return 0;
    use_baseline(json);
    g_autoptr(Workload) workload = workload_from_json("input", json, &error);
    g_assert((workload == NULL) == (error != NULL));
    if (workload)
        g_free(workload_hash(workload));
    return 0;
}
