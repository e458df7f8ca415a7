#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "analyzers/formats/folded.h"
#include "analyzers/formats/pprof.h"
#include "analyzers/formats/whole.h"
#include "harness/report/html.h"
#include "harness/show/loading.h"
#include "harness/show/page.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
    SHOW_TEXT,
    SHOW_MARKDOWN,
    SHOW_JSON,
    /* These hold the whole cost vector. */
    SHOW_HTML,
    SHOW_FOLDED,
    SHOW_PPROF,
} ShowFormat;

static const struct {
    const char *name;
    const char *extensions[4];
} FORMATS[] = {
    [SHOW_TEXT] = {"text", {NULL}},          [SHOW_MARKDOWN] = {"markdown", {".md"}},
    [SHOW_JSON] = {"json", {".json"}},       [SHOW_HTML] = {"html", {".html"}},
    [SHOW_FOLDED] = {"folded", {".folded"}}, [SHOW_PPROF] = {"pprof", {".pprof", ".pb.gz"}},
};

static bool writes_file(const Options *options)
{
    return options->output && !g_str_equal(options->output, "-");
}

/* Without --format, the output's extension decides. */
static ShowFormat choose_format(const Options *options)
{
    for (ShowFormat format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        if (g_strcmp0(options->format, FORMATS[format].name) == 0)
            return format;
        for (const char *const *extension = FORMATS[format].extensions; *extension; extension++)
            if (!options->format && options->output &&
                g_str_has_suffix(options->output, *extension))
                return format;
    }
    return SHOW_TEXT;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    const bool found = (g_str_equal(one, "-") ? fstat(STDIN_FILENO, &a) : stat(one, &a)) == 0;
    return found && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool check_request(const Options *options, ShowFormat format, GError **error)
{
    if (format >= SHOW_HTML && (options->symbol || options->by))
        return FAIL(error, ERROR_INPUT,
                    "--symbol and --by do not apply to %s; --focus keeps one function's stacks",
                    FORMATS[format].name);
    if (writes_file(options) && is_same_file(options->arguments[0], options->output))
        return FAIL(error, ERROR_INPUT, "-o %s would overwrite the profile; choose another name",
                    options->output);
    if (format == SHOW_PPROF && !writes_file(options) && isatty(STDOUT_FILENO))
        return FAIL(error, ERROR_INPUT, "pprof is binary; write it to a file with -o");
    return true;
}

static void write_page(GString *out, const Shown *shown, const GPtrArray *spaces, ShowFormat format)
{
    g_autoptr(Page) page = spaces ? page_new(shown->title, shown->profile) : page_of_profile(shown);
    if (spaces)
        page_add_spaces(page, spaces);
    const TextStyle style =
        writes_file(shown->options) ? text_style_plain() : text_style_for(stdout);
    if (format == SHOW_MARKDOWN)
        page_write_markdown(out, page);
    else
        page_write_text(out, page, &style);
}

static void write_folded(GString *out, const CostVector *costs)
{
    double scale;
    g_autoptr(CostVector) whole = costs_new(whole_weights(costs, &scale), 0);
    folded_write(whole, out);
    if (scale > 1)
        fprintf(stderr, "hotgate: The weights are multiplied by %.0f to make them whole.\n", scale);
}

/* An export has no place for the notes. */
static bool write_export(GString *out, const Shown *shown, ShowFormat format, GError **error)
{
    if (shown->costs->table->stacks->len == 0)
        return FAIL(error, ERROR_INPUT, "%s has no samples to export; show it as text",
                    shown->title);
    for (guint i = 0; format != SHOW_HTML && i < shown->profile->notes->len; i++) {
        g_autofree char *note = text_safe(shown->profile->notes->pdata[i]);
        fprintf(stderr, "hotgate: %s\n", note);
    }
    if (format == SHOW_PPROF)
        return pprof_write(shown->costs, out, error);
    if (format == SHOW_FOLDED)
        write_folded(out, shown->costs);
    else
        html_write_profile(out, shown->costs, shown->title);
    return true;
}

/* The file is written in place, since it may be a device, a pipe or a link. */
static bool deliver(const GString *out, const Options *options, GError **error)
{
    FILE *stream = writes_file(options) ? fopen(options->output, "we") : stdout;
    bool written = stream && fwrite(out->str, 1, out->len, stream) == out->len;
    if (stream && stream != stdout)
        written &= fclose(stream) == 0;
    return written ||
           FAIL(error, ERROR_SYSTEM, "cannot write to %s: %s",
                writes_file(options) ? options->output : "standard output", g_strerror(errno));
}

static bool show(const Options *options, GError **error)
{
    const ShowFormat format = choose_format(options);
    if (!check_request(options, format, error))
        return false;
    g_autoptr(GPtrArray) spaces = NULL;
    g_autoptr(Profile) profile = load_profile(options->arguments[0], options, &spaces, error);
    g_autoptr(Shown) shown = profile ? shown_new(options, profile, error) : NULL;
    if (!shown)
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    if (format == SHOW_JSON)
        show_json(out, shown, spaces);
    else if (format < SHOW_JSON)
        write_page(out, shown, spaces, format);
    else if (!write_export(out, shown, format, error))
        return false;
    return deliver(out, options, error);
}

Verdict command_show(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    return show(options, error) ? VERDICT_PASS : VERDICT_ERROR;
}
