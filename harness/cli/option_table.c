#include "harness/cli/option_table.h"

#include "analyzers/base/error.h"
#include "harness/suite/percent.h"
#include "harness/suite/workload.h"
#include "harness/text/suggest.h"

#include <stddef.h>
#include <string.h>

static void *field(const OptionSpec *spec, Options *options)
{
    return (char *)options + spec->offset;
}

static bool read_switch(const OptionSpec *spec, const char *text G_GNUC_UNUSED, Options *options,
                        GError **error G_GNUC_UNUSED)
{
    *(bool *)field(spec, options) = true;
    return true;
}

static bool read_text(const OptionSpec *spec, const char *text, Options *options, GError **error)
{
    char **value = field(spec, options);
    if (*value && !g_str_equal(*value, text))
        return FAIL(error, ERROR_INPUT, "given twice, as '%s' and '%s'; it takes one", *value,
                    text);
    if (!*value)
        *value = g_strdup(text);
    return true;
}

static bool read_list(const OptionSpec *spec, const char *text, Options *options,
                      GError **error G_GNUC_UNUSED)
{
    char ***list = field(spec, options);
    const guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(text);
    (*list)[length + 1] = NULL;
    return true;
}

static bool parse_count(const char *text, uint32_t most, uint32_t *count)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return false;
    *count = (uint32_t)value;
    return true;
}

static bool read_count(const OptionSpec *spec, const char *text, Options *options, GError **error)
{
    return parse_count(text, INT32_MAX, field(spec, options)) ||
           FAIL(error, ERROR_INPUT, "'%s' is not a whole number from 1 to %d", text, INT32_MAX);
}

static bool read_rate(const OptionSpec *spec, const char *text, Options *options, GError **error)
{
    return parse_count(text, WORKLOAD_MOST_RATE_HZ, field(spec, options)) ||
           FAIL(error, ERROR_INPUT, "'%s' is not a whole number of samples a second, from 1 to %d",
                text, WORKLOAD_MOST_RATE_HZ);
}

static bool read_seconds(const OptionSpec *spec, const char *text, Options *options, GError **error)
{
    char *end;
    const double seconds = g_ascii_strtod(text, &end);
    if ((*end && !g_str_equal(end, "s")) || !(seconds > 0 && seconds <= WORKLOAD_MOST_SECONDS))
        return FAIL(error, ERROR_INPUT,
                    "'%s' is not a number of seconds above 0 and up to %d, such as 10 or 0.5", text,
                    WORKLOAD_MOST_SECONDS);
    *(double *)field(spec, options) = seconds;
    return true;
}

static bool read_shard(const OptionSpec *spec G_GNUC_UNUSED, const char *text, Options *options,
                       GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    if (g_strv_length(parts) == 2 && parse_count(parts[1], UINT16_MAX, &options->shard_count) &&
        parse_count(parts[0], options->shard_count, &options->shard))
        return true;
    return FAIL(error, ERROR_INPUT, "'%s' is not I/N with I from 1 to N, such as 2/4", text);
}

static bool read_tolerances(const OptionSpec *spec, const char *text, Options *options,
                            GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) != 2)
            return FAIL(error, ERROR_INPUT,
                        "'%s' is not a list such as total=5%%,symbol=10%%,floor=0.5%%,memory=10%%",
                        text);
        double *tolerance = tolerance_named(field(spec, options), g_strstrip(parts[0]));
        if (!tolerance) {
            g_autofree char *hint =
                suggest(parts[0], TOLERANCE_NAMES, "; there are total, symbol, floor and memory");
            return FAIL(error, ERROR_INPUT, "no tolerance is called '%s'%s", parts[0], hint);
        }
        if (!percent_parse(parts[1], tolerance, error))
            return false;
    }
    return true;
}

#define AT(member) offsetof(Options, member)

const OptionSpec OPTIONS[] = {
    {"build", 0, "COMMAND", read_text, AT(build), "a shell command that builds the program"},
    {"against", 0, "REF", read_text, AT(against), "compare with the merge base of REF and HEAD"},
    {"from", 0, "FILE", read_text, AT(from), "take a recorded file in place of measuring"},
    {"output", 'o', "FILE", read_text, AT(output), "the file to write"},
    {"format", 0, "FORMAT", read_text, AT(format), "of standard output"},
    {"report", 0, "FILE", read_list, AT(reports),
     "also write a .txt, .json, .md, .xml or .html report; repeatable"},
    {"time", 0, "SECONDS", read_seconds, AT(seconds), "the measuring budget of each workload"},
    {"runs", 0, "N", read_count, AT(runs), "measure this many runs of each side"},
    {"sampler", 0, "NAME", read_text, AT(sampling.sampler), "how to sample (default: auto)"},
    {"event", 0, "NAME", read_text, AT(sampling.event), "what to sample, or which event of a file"},
    {"rate", 0, "HZ", read_rate, AT(sampling.rate_hz), "samples a second"},
    {"tolerance", 0, "LIST", read_tolerances, AT(tolerances),
     "any of total=5%,symbol=10%,floor=0.5%,memory=10%; repeatable"},
    {"focus", 0, "PATTERN", read_list, AT(focus),
     "count only cost under matching functions; repeatable"},
    {"process", 0, "PATTERN", read_list, AT(processes), "count only these processes; repeatable"},
    {"thread", 0, "PATTERN", read_list, AT(threads), "count only these threads; repeatable"},
    {"shard", 0, "I/N", read_shard, AT(shard), "take share I of N of the workloads"},
    {"pid", 0, "PID", read_count, AT(pid), "attach to a running process for --time"},
    {"symfs", 0, "DIR", read_text, AT(symfs), "a root under which a perf.data's binaries lie"},
    {"maps", 0, "FILE", read_text, AT(maps), "name raw addresses by this file of mappings"},
    {"exact-names", 0, NULL, read_switch, AT(exact_names), "keep names as the file spells them"},
    {"inclusive", 0, NULL, read_switch, AT(inclusive), "rank by cost with callees included"},
    {"waiting", 0, NULL, read_switch, AT(waiting), "show time spent waiting, not running"},
    {"symbol", 0, "PATTERN", read_text, AT(symbol), "show one function's callers and callees"},
    {"by", 0, "KEY", read_text, AT(by), "group cost by object, command or thread"},
    {"top", 0, "N", read_count, AT(top), "show this many rows"},
    {"force", 0, NULL, read_switch, AT(force), "rewrite a file that would be left alone"},
    {"directory", 'C', "DIR", read_text, AT(directory), "start in DIR"},
    {"help", 'h', NULL, read_switch, AT(help), "print this help"},
    {"version", 0, NULL, read_switch, AT(version), "print the version"},
    {0},
};

const OptionSpec *option_find(const char *spelling)
{
    for (const OptionSpec *spec = OPTIONS; spec->name; spec++) {
        const char brief[] = {'-', spec->letter, '\0'};
        if (g_str_has_prefix(spelling, "--") ? g_str_equal(spelling + 2, spec->name)
                                             : spec->letter && g_str_equal(spelling, brief))
            return spec;
    }
    return NULL;
}

void options_init(Options *options)
{
    *options = (Options){.tolerances = POLICY_UNSET};
}

void options_clear(Options *options)
{
    for (const OptionSpec *spec = OPTIONS; spec->name; spec++) {
        if (spec->read == read_text)
            g_free(*(char **)field(spec, options));
        else if (spec->read == read_list)
            g_strfreev(*(char ***)field(spec, options));
    }
    g_strfreev(options->arguments);
    g_strfreev(options->command);
    options_init(options);
}
