#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/show/shown.h"

#include <errno.h>
#include <stdio.h>

static bool deliver(const GString *out, const char *path, GError **error)
{
    if (path && !g_str_equal(path, "-"))
        return g_file_set_contents(path, out->str, (gssize)out->len, error);
    if (fwrite(out->str, 1, out->len, stdout) != out->len || fflush(stdout) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot write the output: %s", g_strerror(errno));
    return true;
}

static bool show(const Options *options, GError **error)
{
    if (g_strv_length(options->arguments) != 1)
        return FAIL(error, ERROR_INPUT, "show takes one file, or - for standard input");
    const ReadOptions reading = {options->sampling.event, options->symfs, options->maps};
    g_autoptr(Profile) profile = formats_read_runs(options->arguments[0], &reading, error);
    g_autoptr(Shown) shown = profile ? shown_new(options, profile, error) : NULL;
    if (!shown)
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    show_json(out, shown);
    return deliver(out, options->output, error);
}

Verdict command_show(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    return show(options, error) ? VERDICT_PASS : VERDICT_ERROR;
}
