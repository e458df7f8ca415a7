#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/suite/document.h"
#include "harness/suite/percent.h"
#include "harness/suite/suite.h"
#include "harness/suite/workload_json.h"
#include "harness/text/line.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unchecked, since the whole text is checked before it is written. */
static void set_text(json_t *json, const char *key, const char *text)
{
    if (text)
        json_object_set_new(json, key, json_string_nocheck(text));
}

static void set_words(json_t *json, const char *key, char *const *words)
{
    if (!words)
        return;
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, json_string_nocheck(*words));
    json_object_set_new(json, key, list);
}

static bool is_shell_line(char *const *command)
{
    return !command[1] && strpbrk(command[0], " \t\n|&;<>()$`*?\"'") &&
           !g_file_test(command[0], G_FILE_TEST_EXISTS);
}

static void set_tolerances(json_t *json, Policy given)
{
    g_autoptr(json_t) tolerances = json_object();
    for (const char *const *name = TOLERANCE_NAMES; *name; name++) {
        const double fraction = *tolerance_named(&given, *name);
        if (!isnan(fraction))
            json_object_set_new(tolerances, *name, json_sprintf("%.12g%%", fraction * 100));
    }
    if (json_object_size(tolerances) > 0)
        json_object_set(json, "tolerance", tolerances);
}

/* `directory` leads from the root to the current folder; NULL where they are the same. */
static json_t *describe(const Options *options, const char *directory)
{
    json_t *json = json_object();
    if (is_shell_line(options->command))
        set_text(json, "command", options->command[0]);
    else
        set_words(json, "command", options->command);
    if (options->build && directory) {
        /* Builds start at the root, and this one was typed for the current folder. */
        g_autofree char *relative = g_strconcat("./", directory, NULL);
        g_autofree char *folder = text_shell_word(relative);
        g_autofree char *build = g_strdup_printf("cd %s || exit; %s", folder, options->build);
        set_text(json, "build", build);
    } else {
        set_text(json, "build", options->build);
    }
    set_text(json, "directory", directory);
    set_words(json, "focus", options->focus);
    set_words(json, "processes", options->processes);
    set_words(json, "threads", options->threads);
    set_text(json, "sampler", options->sampling.sampler);
    set_text(json, "event", options->sampling.event);
    if (options->sampling.rate_hz > 0)
        json_object_set_new(json, "rate", json_integer(options->sampling.rate_hz));
    set_tolerances(json, options->tolerances);
    return json;
}

static bool write_workload(const char *root, const char *name, json_t *json, bool force,
                           GError **error)
{
    g_autofree char *encoded = json_dumps(json, 0);
    if (!encoded)
        return FAIL(error, ERROR_INPUT, "a workload file is UTF-8, and an argument is not");
    g_autoptr(Workload) workload = workload_from_json(name, json, error);
    if (!workload)
        return false;
    g_autofree char *path = suite_workload_path(name);
    g_autofree char *full = g_build_filename(root, path, NULL);
    struct stat status;
    if (!force && lstat(full, &status) == 0)
        return FAIL(error, ERROR_INPUT, "%s already exists; edit it, or replace it with --force",
                    path);
    g_autoptr(GString) text = document_format(json, 0);
    return document_write(root, path, text, error);
}

static bool has_place_for_size(char *const *command)
{
    g_autofree char *line = g_strjoinv(" ", (char **)command);
    return g_regex_match_simple("(?<!\\$)\\{N\\}", line, G_REGEX_RAW, 0);
}

static bool add(const Options *options, GError **error)
{
    const char *name = options->arguments[0];
    if (!suite_check_name(name, error))
        return false;
    if (!options->command)
        return FAIL(error, ERROR_INPUT,
                    "no command to measure; usage: hotgate add NAME -- COMMAND...");
    g_autofree char *here = getcwd(NULL, 0);
    if (!here)
        return FAIL(error, ERROR_SYSTEM, "the current folder is gone or out of reach");
    g_autofree char *found = suite_find_root(NULL);
    const char *root = found ? found : here;
    const char *below = here + strlen(root);
    g_autoptr(json_t) json = describe(options, *below ? below + (*below == '/') : NULL);
    if (!write_workload(root, name, json, options->force, error))
        return false;
    g_autofree char *path = suite_workload_path(name);
    g_autofree char *word = text_shell_word(name);
    printf("Wrote %s%s%s\n", *below ? root : "", *below ? "/" : "", path);
    if (!found && !g_file_test(".git", G_FILE_TEST_EXISTS))
        printf("This folder is now the project's root: run hotgate in it or below.\n");
    if (has_place_for_size(options->command))
        printf("{N} is passed on as it is until the file gives its sizes, such as: "
               "\"scale\": {\"N\": [2000, 4000, 8000, 16000]}\n");
    printf("Next, store its baseline: hotgate update %s\n", word);
    return true;
}

Verdict command_add(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    return add(options, error) ? VERDICT_PASS : VERDICT_ERROR;
}
