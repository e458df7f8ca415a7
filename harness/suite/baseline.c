#include "harness/suite/baseline.h"

#include "analyzers/base/error.h"
#include "harness/suite/document.h"
#include "harness/suite/machine.h"
#include "harness/suite/measurement_json.h"
#include "harness/suite/suite.h"

enum {
    MOST_MEBIBYTES = 16,
    TARGET_BYTES = 96000,
    FEWEST_SYMBOLS = 50,
};

char *baseline_path(const char *name, const char *machine)
{
    return g_strconcat(BASELINES_FOLDER "/", name, "/", machine, ".json", NULL);
}

static bool check_names(const char *name, const char *machine, GError **error)
{
    return suite_check_name(name, error) &&
           (machine_name_is_valid(machine) ||
            FAIL(error, ERROR_INPUT, "'%s' cannot name a machine", machine ? machine : ""));
}

static Measurement *interpret(const json_t *json, const char *label, GError **error)
{
    Measurement *measurement = json ? measurement_from_json(json, error) : NULL;
    if (json && !measurement)
        g_prefix_error(error, "%s: ", label);
    return measurement;
}

Measurement *baseline_parse(const char *text, size_t size, const char *label, GError **error)
{
    g_autoptr(json_t) json = document_parse(text, size, label, error);
    return interpret(json, label, error);
}

/* A renamed file goes by its new name, unless that would pass off another's times as ours. */
static bool adopt_name(Measurement *measurement, const char *machine, const char *path,
                       GError **error)
{
    if (g_strcmp0(measurement->machine, machine) == 0)
        return true;
    g_autofree char *ours = machine_name(&measurement->sampling);
    if (measurement->machine && g_str_equal(machine, ours))
        return FAIL(error, ERROR_INPUT, "%s was recorded on another machine; rename it to %s.json",
                    path, measurement->machine);
    g_free(measurement->machine);
    measurement->machine = g_strdup(machine);
    return true;
}

Measurement *baseline_load(const char *root, const char *name, const char *machine, GError **error)
{
    if (!check_names(name, machine, error))
        return NULL;
    g_autofree char *path = baseline_path(name, machine);
    g_autoptr(json_t) json = document_read(root, path, MOST_MEBIBYTES, error);
    g_autoptr(Measurement) measurement = interpret(json, path, error);
    if (!measurement || !adopt_name(measurement, machine, path, error))
        return NULL;
    return g_steal_pointer(&measurement);
}

/* Names differ tenfold in length between languages, so the limits shrink until the text fits. */
static GString *format_to_fit(const Measurement *measurement, const char *root)
{
    for (PruneLimits limits = BASELINE_LIMITS;;) {
        g_autoptr(json_t) json = measurement_to_json(measurement, root, limits);
        g_autoptr(GString) text = document_format(json, JSON_COMPACT);
        if (text->len <= TARGET_BYTES || limits.symbols <= FEWEST_SYMBOLS)
            return g_steal_pointer(&text);
        const double factor = CLAMP((double)TARGET_BYTES / (double)text->len, 0.7, 0.95);
        limits.symbols = (uint32_t)(limits.symbols * factor);
        limits.nodes = (uint32_t)(limits.nodes * factor);
    }
}

bool baseline_store(const char *root, const char *name, const Measurement *measurement,
                    GError **error)
{
    if (!check_names(name, measurement->machine, error))
        return false;
    g_autofree char *path = baseline_path(name, measurement->machine);
    g_autoptr(GString) text = format_to_fit(measurement, root);
    /* A good baseline is never replaced by one that cannot be read back. */
    g_autoptr(Measurement) proof = baseline_parse(text->str, text->len, path, error);
    return proof && document_write(root, path, text, error);
}

char **baseline_machines(const char *root, const char *name, const char *except)
{
    g_autofree char *folder = g_build_filename(root, BASELINES_FOLDER, name, NULL);
    g_auto(GStrv) all = document_list(folder, ".json", NULL);
    g_autoptr(GStrvBuilder) machines = g_strv_builder_new();
    for (char **machine = all; machine && *machine; machine++) {
        if (machine_name_is_valid(*machine) && g_strcmp0(*machine, except) != 0)
            g_strv_builder_add(machines, *machine);
    }
    return g_strv_builder_end(machines);
}

char **baseline_orphans(const char *root)
{
    g_autofree char *folder = g_build_filename(root, BASELINES_FOLDER, NULL);
    g_auto(GStrv) names = document_list(folder, "", NULL);
    g_autoptr(GStrvBuilder) orphans = g_strv_builder_new();
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = suite_workload_path(*name);
        g_autofree char *workload = g_build_filename(root, path, NULL);
        g_auto(GStrv) machines = baseline_machines(root, *name, NULL);
        if (*machines && !g_file_test(workload, G_FILE_TEST_EXISTS))
            g_strv_builder_add(orphans, *name);
    }
    return g_strv_builder_end(orphans);
}
