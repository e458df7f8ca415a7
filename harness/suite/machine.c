#include "harness/suite/machine.h"

#include "harness/text/texts.h"

#include <sys/utsname.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    LONGEST_PART = 60,
    LONGEST_NAME = 240
};

/* Appends the text in lower case, with one dash for each run of other characters. */
static void append_part(GString *name, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    g_auto(GStrv) words = g_strsplit(g_strcanon(lower, NAME_LETTERS, '-'), "-", -1);
    const size_t limit = name->len + LONGEST_PART;
    for (char **word = words; *word; word++) {
        if (**word)
            g_string_append_printf(name, "%s%s", name->len > 0 ? "-" : "", *word);
    }
    g_string_truncate(name, limit);
}

/* The distinct values of a key over all CPUs, sorted and joined; "" where it is absent. */
static char *cpu_values(char *const *lines, const char *key)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (; *lines; lines++) {
        if (!g_str_has_prefix(*lines, key))
            continue;
        char *value = *lines + strlen(key);
        value += strspn(value, " \t");
        if (*value == ':' && !g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
            g_ptr_array_add(values, value);
    }
    g_ptr_array_sort(values, compare_texts);
    g_ptr_array_add(values, NULL);
    return g_strjoinv("", (char **)values->pdata);
}

/* Virtual machines give many CPUs one name, and ARM gives none, so the numbers follow it. */
static void append_cpu(GString *name, const char *cpuinfo)
{
    g_auto(GStrv) lines = g_strsplit(cpuinfo, "\n", -1);
    g_autoptr(GString) model = g_string_new(NULL);
    for (const char *const *key = WORDS("model name", "cpu", "uarch", "cpu model"); *key; key++) {
        g_autofree char *values = cpu_values(lines, *key);
        g_string_append(model, values);
    }
    g_autoptr(GRegex) filler =
        g_regex_new("\\((r|tm)\\)|\\b(cpu|processor|[0-9]+-core)\\b|@.*| with .*",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *brief = g_regex_replace_literal(filler, model->str, -1, 0, " ", 0, NULL);
    append_part(name, brief);

    g_autoptr(GString) numbers = g_string_new(NULL);
    for (const char *const *key = WORDS("cpu family", "model", "CPU implementer", "CPU part"); *key;
         key++) {
        g_autofree char *values = cpu_values(lines, *key);
        g_string_append(numbers, values);
    }
    append_part(name, numbers->str);
}

char *machine_name_for(const char *architecture, const char *cpuinfo, const Sampling *sampling)
{
    const bool imported = g_strcmp0(sampling->sampler, SAMPLER_IMPORT) == 0;
    const bool timed_here = !imported && g_strcmp0(sampling->sampler, "callgrind") != 0;
    GString *name = g_string_new(NULL);
    if (!imported)
        append_part(name, architecture);
    if (timed_here)
        append_cpu(name, cpuinfo);
    append_part(name, sampling->sampler);
    append_part(name, sampling->event);
    if (timed_here)
        append_part(name, sampling->kernel_visible ? "kernel" : "user");
    return g_string_free(name, FALSE);
}

char *machine_name(const Sampling *sampling)
{
    struct utsname system = {0};
    uname(&system);
    g_autofree char *cpuinfo = NULL;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, NULL, NULL);
    return machine_name_for(system.machine, cpuinfo ? cpuinfo : "", sampling);
}

bool machine_name_is_valid(const char *name)
{
    return name && g_ascii_isalnum(*name) && strlen(name) <= LONGEST_NAME &&
           !name[strspn(name, NAME_LETTERS G_CSET_A_2_Z "-.+")];
}
