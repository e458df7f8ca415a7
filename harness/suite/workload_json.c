#include "harness/suite/workload_json.h"

#include "analyzers/base/error.h"
#include "harness/suite/document.h"
#include "harness/suite/percent.h"
#include "harness/suite/scale.h"
#include "harness/text/texts.h"

#include <math.h>
#include <stddef.h>

/* `field` is the member of the workload that the key sets. */
typedef bool KeyReader(json_t *value, void *field, GError **error);

static bool is_filled(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && text[strspn(text, " \t\r\n")];
}

static bool read_comment(json_t *value, void *field G_GNUC_UNUSED, GError **error)
{
    return json_is_string(value) || document_refuse(value, "a string", error);
}

static bool read_text(json_t *value, void *field, GError **error)
{
    if (!is_filled(value))
        return document_refuse(value, "a non-empty string", error);
    *(char **)field = g_strdup(json_string_value(value));
    return true;
}

static bool read_flag(json_t *value, void *field, GError **error)
{
    *(bool *)field = json_is_true(value);
    return json_is_boolean(value) || document_refuse(value, "true or false", error);
}

static bool read_words(json_t *value, char ***words, GError **error)
{
    if (!is_filled(json_array_get(value, 0)))
        return document_refuse(value, "a non-empty string or list of strings", error);
    *words = g_new0(char *, json_array_size(value) + 1);
    size_t index;
    json_t *item;
    json_array_foreach (value, index, item) {
        if (!json_is_string(item))
            return document_refuse(item, "a string in quotes at every place in the list", error);
        (*words)[index] = g_strdup(json_string_value(item));
    }
    return true;
}

static bool read_command(json_t *value, void *field, GError **error)
{
    if (!is_filled(value))
        return read_words(value, field, error);
    *(char ***)field = g_strdupv((char **)WORDS("sh", "-c", json_string_value(value)));
    return true;
}

static bool read_patterns(json_t *value, void *field, GError **error)
{
    if (!is_filled(value))
        return read_words(value, field, error);
    *(char ***)field = g_strdupv((char **)WORDS(json_string_value(value)));
    return true;
}

static bool read_environment(json_t *value, void *field, GError **error)
{
    if (!json_is_object(value))
        return document_refuse(value, "an object such as {\"KEY\": \"value\"}", error);
    char **entries = *(char ***)field = g_new0(char *, json_object_size(value) + 1);
    const char *key;
    json_t *item;
    json_object_foreach (value, key, item) {
        if (!*key || strchr(key, '='))
            return FAIL(error, ERROR_INPUT, "\"%s\" cannot name a variable", key);
        if (!json_is_string(item))
            return document_refuse(item, "a string in quotes", error) || document_blame(key, error);
        *entries++ = g_strconcat(key, "=", json_string_value(item), NULL);
    }
    return true;
}

static bool read_directory(json_t *value, void *field, GError **error)
{
    const char *path = json_string_value(value);
    if (path && g_path_is_absolute(path))
        return document_refuse(value, "a path relative to the project's root", error);
    /* Spelling out the default must not change the workload's hash. */
    if (path && g_strv_contains(WORDS(".", "./"), path))
        return true;
    return read_text(value, field, error);
}

static bool read_timeout(json_t *value, void *field, GError **error)
{
    const double seconds = *(double *)field = json_number_value(value);
    return (seconds > 0 && seconds <= WORKLOAD_MOST_SECONDS) ||
           document_refuse(value, "a bare number of seconds, above 0 and up to 1000000", error);
}

static bool read_rate(json_t *value, void *field, GError **error)
{
    const double rate = json_number_value(value);
    if (rate < 1 || rate > WORKLOAD_MOST_RATE_HZ || rate != trunc(rate))
        return document_refuse(value, "a whole number from 1 to 100000", error);
    *(uint32_t *)field = (uint32_t)rate;
    return true;
}

static bool read_scope(json_t *value, void *field, GError **error)
{
    const char *scope = json_string_value(value);
    if (!scope || !g_strv_contains(WORDS("process", "system"), scope))
        return document_refuse(value, "\"process\" or \"system\"", error);
    *(Scope *)field = g_str_equal(scope, "system") ? SCOPE_SYSTEM : SCOPE_PROCESS;
    return true;
}

static bool read_operations(json_t *value, void *field, GError **error)
{
    if (!read_text(value, field, error))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = g_regex_new(json_string_value(value), 0, 0, &cause);
    if (!regex)
        return FAIL(error, ERROR_INPUT, "%s", cause->message);
    return g_regex_get_capture_count(regex) > 0 ||
           document_refuse(value, "a pattern with the count in a group, such as \"([0-9]+) ops\"",
                           error);
}

/* Leaves `fraction` alone where the key is absent. */
static bool read_percent(const json_t *object, const char *key, double *fraction, GError **error)
{
    const json_t *value = json_object_get(object, key);
    if (!value)
        return true;
    g_autofree char *text = json_is_number(value) ? g_strdup_printf("%g", json_number_value(value))
                                                  : g_strdup(json_string_value(value));
    return (text ? percent_parse(text, fraction, error)
                 : document_refuse(value, "a percentage such as \"5%\"", error)) ||
           document_blame(key, error);
}

static bool read_tolerances(json_t *value, void *field, GError **error)
{
    if (!json_is_object(value))
        return document_refuse(value, "an object such as {\"total\": \"5%\", \"symbol\": \"10%\"}",
                               error);
    bool valid = document_check_keys(value, TOLERANCE_NAMES, error);
    for (const char *const *name = TOLERANCE_NAMES; valid && *name; name++)
        valid = read_percent(value, *name, tolerance_named(field, *name), error);
    return valid;
}

static bool read_rule(const json_t *value, SymbolRule *rule, GError **error)
{
    if (!document_check_keys(value, WORDS("tolerance", "max_share", "max_exponent", "ignore"),
                             error) ||
        !read_percent(value, "tolerance", &rule->tolerance, error) ||
        !read_percent(value, "max_share", &rule->max_share, error))
        return false;
    if (rule->max_share > 1)
        return FAIL(error, ERROR_INPUT, "\"max_share\": no share exceeds 100%%");
    const json_t *exponent = json_object_get(value, "max_exponent");
    rule->max_exponent = json_is_number(exponent) ? json_number_value(exponent) : NAN;
    if (exponent && !(rule->max_exponent >= 0 && rule->max_exponent <= 4))
        return document_refuse(exponent, "a bare number from 0 to 4, such as 1.5", error) ||
               document_blame("max_exponent", error);
    json_t *ignore = json_object_get(value, "ignore");
    return !ignore || read_flag(ignore, &rule->ignore, error) || document_blame("ignore", error);
}

static void clear_rule(void *rule)
{
    g_free(((SymbolRule *)rule)->pattern);
}

static bool read_rules(json_t *value, void *field, GError **error)
{
    if (!json_is_object(value))
        return document_refuse(value, "an object such as {\"log_*\": {\"ignore\": true}}", error);
    GArray *rules = *(GArray **)field = g_array_new(FALSE, FALSE, sizeof(SymbolRule));
    g_array_set_clear_func(rules, clear_rule);
    const char *pattern;
    json_t *item;
    json_object_foreach (value, pattern, item) {
        SymbolRule rule = {.tolerance = NAN, .max_share = NAN, .max_exponent = NAN};
        if (!read_rule(item, &rule, error))
            return document_blame(pattern, error);
        rule.pattern = g_strdup(pattern);
        g_array_append_val(rules, rule);
    }
    return true;
}

#define AT(member) offsetof(Workload, member)

static const struct {
    const char *name;
    KeyReader *read;
    size_t offset;
} KEYS[] = {
    {"command", read_command, AT(command)},
    {"build", read_command, AT(build)},
    {"requires", read_command, AT(requires)},
    {"setup", read_command, AT(setup)},
    {"prepare", read_command, AT(prepare)},
    {"teardown", read_command, AT(teardown)},
    {"env", read_environment, AT(env)},
    {"directory", read_directory, AT(directory)},
    {"stdin", read_text, AT(stdin_path)},
    {"timeout", read_timeout, AT(timeout_seconds)},
    {"scope", read_scope, AT(scope)},
    {"focus", read_patterns, AT(focus)},
    {"processes", read_patterns, AT(processes)},
    {"threads", read_patterns, AT(threads)},
    {"operations", read_operations, AT(operations)},
    {"sampler", read_text, AT(sampler)},
    {"event", read_text, AT(event)},
    {"rate", read_rate, AT(rate_hz)},
    {"tolerance", read_tolerances, AT(policy)},
    {"symbols", read_rules, AT(policy.rules)},
    {"pass_on_shares", read_flag, AT(policy.pass_on_shares)},
    {"scale", scale_read, AT(sizes)},
    {"description", read_comment, 0},
    {"$schema", read_comment, 0},
};

Workload *workload_from_json(const char *name, json_t *json, GError **error)
{
    const char *known[G_N_ELEMENTS(KEYS) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        known[i] = KEYS[i].name;
    if (!document_check_keys(json, known, error))
        return NULL;
    g_autoptr(Workload) workload = workload_new(name, NULL);
    workload->timeout_seconds = WORKLOAD_DEFAULT_TIMEOUT_SECONDS;
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        json_t *value = json_object_get(json, KEYS[i].name);
        const bool required = KEYS[i].offset == AT(command);
        if ((value || required) && !KEYS[i].read(value, (char *)workload + KEYS[i].offset, error)) {
            document_blame(KEYS[i].name, error);
            return NULL;
        }
    }
    return scale_check(workload, error) ? g_steal_pointer(&workload) : NULL;
}
