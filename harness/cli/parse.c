#include "harness/cli/parse.h"

#include "analyzers/base/error.h"
#include "harness/text/suggest.h"

#include <string.h>

typedef struct {
    Options *options;
    GPtrArray *given; /* const OptionSpec * */
} Parse;

static gboolean take_option(const char *spelling, const char *text, void *context, GError **error)
{
    Parse *parse = context;
    const OptionSpec *spec = option_find(spelling);
    g_ptr_array_add(parse->given, (void *)spec);
    if (spec->value && (!text || !*text || g_str_has_prefix(text, "--")))
        return FAIL(error, ERROR_INPUT, "%s needs a value: %s %s", spelling, spelling, spec->value);
    if (spec->read(spec, text, parse->options, error))
        return true;
    g_prefix_error(error, "%s: ", spelling);
    return false;
}

/* Reads and removes every option that any command knows. */
static bool take_options(Parse *parse, char ***words, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    GOptionGroup *group = g_option_group_new("", "", "", parse, NULL);
    g_option_context_set_main_group(context, group);
    for (const OptionSpec *spec = OPTIONS; spec->name; spec++) {
        /* As file names, values keep their bytes in any locale. */
        const GOptionEntry entries[2] = {
            {.long_name = spec->name,
             .short_name = spec->letter,
             .flags = spec->value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
             .arg = G_OPTION_ARG_CALLBACK,
             .arg_data = (void *)take_option}};
        g_option_group_add_entries(group, entries);
    }
    return g_option_context_parse_strv(context, words, error);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool refuse_option(const CommandSpec *command, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const OptionSpec *known = option_find(name);
    if (known && known->value)
        return FAIL(error, ERROR_INPUT, "put a space between %s and its value", name);
    if (known)
        return FAIL(error, ERROR_INPUT, "%s takes no value", name);
    g_auto(GStrv) names = command_option_names(command);
    g_autofree char *see = g_strdup_printf(
        "; %ssee hotgate %s%s--help",
        command && command->takes_command ? "put -- before the command to run, or " : "",
        command ? command->name : "", command ? " " : "");
    g_autofree char *hint = suggest(name, (const char *const *)names, see);
    return FAIL(error, ERROR_INPUT, "unknown option '%s'%s", name, hint);
}

/* GOption would find -o in -format, and would take --force=no for --force. */
static const char *find_misleading(char *const *words)
{
    for (words++; *words; words++) {
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        const OptionSpec *spec = option_find(name);
        const bool joined = !g_str_equal(name, *words);
        const bool brief = is_option(*words) && (*words)[1] != '-';
        if ((brief && (!spec || joined)) || (spec && !spec->value && joined))
            return *words;
        if (spec && spec->value && !joined && words[1])
            words++;
    }
    return NULL;
}

static const CommandSpec *find_any_command(char *const *words)
{
    for (; *words; words++) {
        if (command_find(*words))
            return command_find(*words);
    }
    return NULL;
}

static bool find_command(const char *name, const CommandSpec **command, GError **error)
{
    *command = command_find(name);
    if (*command)
        return true;
    g_auto(GStrv) names = command_names();
    g_autofree char *hint = suggest(name, (const char *const *)names, "; see hotgate --help");
    return FAIL(error, ERROR_INPUT, "unknown command '%s'%s", name, hint);
}

static bool check_format(const CommandSpec *command, const char *format, GError **error)
{
    g_auto(GStrv) known = g_strsplit(command->formats, " ", -1);
    if (g_strv_contains((const char *const *)known, format))
        return true;
    g_autofree char *list = g_strjoinv(", ", known);
    g_autofree char *choices = g_strconcat("; use one of: ", list, NULL);
    g_autofree char *hint = suggest(format, (const char *const *)known, choices);
    return FAIL(error, ERROR_INPUT, "%s has no format '%s'%s", command->name, format, hint);
}

static bool check_use(const CommandSpec *command, const Parse *parse, GError **error)
{
    for (guint i = 0; i < parse->given->len; i++) {
        const OptionSpec *option = parse->given->pdata[i];
        if (!command_takes(command, option))
            return FAIL(error, ERROR_INPUT, "%s does not take --%s; see hotgate %s --help",
                        command->name, option->name, command->name);
    }
    char **arguments = parse->options->arguments;
    const guint count = g_strv_length(arguments);
    if (count < command->fewest_words)
        return FAIL(error, ERROR_INPUT, "too few arguments; usage: hotgate %s %s", command->name,
                    command->usage);
    if (count > command->most_words)
        return FAIL(error, ERROR_INPUT, "unexpected argument '%s'; usage: hotgate %s %s",
                    arguments[command->most_words], command->name, command->usage);
    return !parse->options->format || check_format(command, parse->options->format, error);
}

bool cli_parse(const char *const *words, const CommandSpec **command, Options *options,
               GError **error)
{
    *command = NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words && !g_str_equal(*words, "--"); words++)
        g_strv_builder_add(builder, *words);
    g_auto(GStrv) own = g_strv_builder_end(builder);
    const char *const *tail = *words ? words + 1 : words;
    if (find_misleading(own))
        return refuse_option(find_any_command(own), find_misleading(own), error);

    g_autoptr(GPtrArray) given = g_ptr_array_new();
    Parse parse = {options, given};
    if (!take_options(&parse, &own, error))
        return false;
    for (char **word = own + 1; *word; word++) {
        if (is_option(*word))
            return refuse_option(find_any_command(own), *word, error);
    }
    char **rest = own + 1;
    if (*rest && g_str_equal(*rest, "help")) {
        options->help = true;
        rest++;
    }
    if (*rest && !find_command(*rest, command, error))
        return false;
    if (options->help || options->version)
        return true;
    if (!*command)
        return FAIL(error, ERROR_INPUT, "no command given; see hotgate --help");

    g_strv_builder_addv(builder, (const char **)rest + 1);
    if (!(*command)->takes_command)
        g_strv_builder_addv(builder, (const char **)tail);
    else if (*tail)
        options->command = g_strdupv((char **)tail);
    options->arguments = g_strv_builder_end(builder);
    return check_use(*command, &parse, error);
}
