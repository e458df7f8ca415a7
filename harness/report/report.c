#include "harness/report/report.h"

#include "analyzers/base/error.h"
#include "harness/report/github.h"
#include "harness/report/writers.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *extensions[3];
    ReportWriter *write;
} ReportFormat;

/* The first is the default. */
static const ReportFormat FORMATS[] = {
    {"text", {".txt", ".log"}, text_write},
    {"json", {".json"}, json_write},
    {"markdown", {".md", ".markdown"}, markdown_write},
    {"junit", {".xml", ".junit"}, junit_write},
    {"html", {".html", ".htm"}, html_write},
};

static const ReportFormat *format_named(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (!name || strcmp(name, FORMATS[i].name) == 0)
            return &FORMATS[i];
    (void)FAIL(error, ERROR_INPUT, "there is no report format '%s'", name);
    return NULL;
}

static const ReportFormat *format_of_file(const char *path, GError **error)
{
    const char *extension = strrchr(path, '.');
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        for (const char *const *known = FORMATS[i].extensions; extension && *known; known++)
            if (g_ascii_strcasecmp(extension, *known) == 0)
                return &FORMATS[i];
        g_string_append_printf(choices, " %s", FORMATS[i].extensions[0]);
    }
    (void)FAIL(error, ERROR_INPUT,
               "--report %s: its extension names no format; end the name with one of:%s", path,
               choices->str);
    return NULL;
}

static bool refuse_file(const char *path, int number, GError **error)
{
    return FAIL(error, ERROR_SYSTEM, "cannot write the report %s: %s", path, g_strerror(number));
}

/* Folders that are missing will be made, so the nearest that exists decides. */
static bool check_writable(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return refuse_file(path, EISDIR, error);
    g_autofree char *folder = g_canonicalize_filename(path, NULL);
    do {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    } while (!g_file_test(folder, G_FILE_TEST_EXISTS));
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return refuse_file(path, ENOTDIR, error);
    return access(folder, W_OK | X_OK) == 0 || refuse_file(path, errno, error);
}

bool report_validate(const ReportRequest *request, GError **error)
{
    for (const char *const *path = request->files; path && *path; path++)
        if (!format_of_file(*path, error) || !check_writable(*path, error))
            return false;
    return true;
}

static bool write_file(const char *path, const Result *result, GError **error)
{
    const ReportFormat *format = format_of_file(path, error);
    if (!format)
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return refuse_file(path, errno, error);
    g_autoptr(GString) out = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    format->write(out, result, &plain);
    return g_file_set_contents(path, out->str, (gssize)out->len, error);
}

static bool write_stream(FILE *stream, const GString *out, GError **error)
{
    if (fwrite(out->str, 1, out->len, stream) != out->len || fflush(stream) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot write the report: %s", g_strerror(errno));
    return true;
}

/* Nobody asked for these, so a failure here does not change the exit status. The runner reads
 * commands from both streams. */
static void tell_github(const Result *result, FILE *stream)
{
    g_autoptr(GString) annotations = g_string_new(NULL);
    github_write_annotations(annotations, result);
    write_stream(stream, annotations, NULL);
    const char *summary = g_getenv("GITHUB_STEP_SUMMARY");
    g_autoptr(GError) error = NULL;
    if (summary && *summary && !github_append_summary(summary, result, &error))
        fprintf(stderr, "hotgate: %s\n", error->message);
}

bool report_deliver(const Result *result, const ReportRequest *request, GError **error)
{
    const ReportFormat *format = format_named(request->format, error);
    if (!format)
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    const TextStyle style = text_style_for(stdout);
    format->write(out, result, &style);
    /* Measuring is dear: one output that fails does not cost the others. */
    bool delivered = write_stream(stdout, out, error);
    for (const char *const *path = request->files; path && *path; path++)
        delivered = write_file(*path, result, delivered ? error : NULL) && delivered;
    if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0)
        tell_github(result, format->write == text_write ? stdout : stderr);
    return delivered;
}
