#include "harness/report/github.h"

#include "analyzers/base/error.h"
#include "harness/report/wording.h"
#include "harness/report/writers.h"
#include "harness/suite/source_path.h"
#include "harness/suite/suite.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    MOST_ANNOTATIONS = 10,
    MOST_MESSAGE_CHARACTERS = 4000,
    WIDEST_IN_TITLE = 80,
    MOST_SUMMARY_BYTES = 1024 * 1024,
};

typedef struct {
    GString *out;
    const char *root;
    const char *repository;
    unsigned count;
} Annotator;

static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_printf(out, "%%%02X", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
}

static void append_property(GString *out, const char *value)
{
    g_autofree char *safe = text_safe(value);
    append_escaped(out, safe, "%:,");
}

static void annotate(Annotator *annotator, const char *file, uint32_t line, const char *title,
                     const char *message)
{
    if (annotator->count++ >= MOST_ANNOTATIONS)
        return;
    GString *out = annotator->out;
    g_string_append(out, "::error ");
    if (file) {
        g_string_append(out, "file=");
        append_property(out, file);
        g_string_append_printf(out, ",line=%u,", MAX(line, 1U));
    }
    g_string_append(out, "title=");
    append_property(out, title);
    g_string_append(out, "::");
    g_autofree char *cut =
        g_utf8_substring(message, 0, MIN(g_utf8_strlen(message, -1), MOST_MESSAGE_CHARACTERS));
    append_escaped(out, g_strstrip(cut), "%\r\n");
    g_string_append_c(out, '\n');
}

/* The nearest frame in the repository that the diff touched; failing that, the nearest in the
 * repository, which is the symbol itself unless it belongs to a library. */
static char *find_guilty(const Annotator *annotator, const Finding *finding, uint32_t *line)
{
    for (int any = 0; any <= 1; any++) {
        for (guint i = 0; i <= finding->via->len; i++) {
            const Place *place =
                i == 0 ? &finding->place : &g_array_index(finding->via, Place, i - 1);
            char *file = any || place->touched
                             ? source_path_find(annotator->root, place->file, annotator->repository)
                             : NULL;
            *line = place->line;
            if (file)
                return file;
        }
    }
    return NULL;
}

static void annotate_finding(Annotator *annotator, const WorkloadResult *workload,
                             const Finding *finding)
{
    g_auto(WorkloadWords) whole = wording_workload(workload);
    g_auto(FindingWords) words = wording_finding(workload->comparison, finding);
    g_autofree char *name = text_shorten(whole.name, WIDEST_IN_TITLE);
    g_autofree char *subject = text_shorten(words.subject, WIDEST_IN_TITLE);
    g_autofree char *title =
        g_strdup_printf("hotgate: %s %s in %s", subject, words.change.text, name);
    g_autoptr(GString) message = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    text_write_finding(message, workload->comparison, finding, &plain);
    if (*whole.next_command)
        g_string_append_printf(message, "%s %s", whole.next_reason, whole.next_command);
    uint32_t line = 0;
    g_autofree char *file = find_guilty(annotator, finding, &line);
    annotate(annotator, file, line, title, message->str);
}

static void annotate_workload(Annotator *annotator, const WorkloadResult *workload)
{
    g_autofree char *name = text_shorten(workload->name, WIDEST_IN_TITLE);
    g_autofree char *title = g_strconcat("hotgate: ", name, NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    text_write_workload(message, workload, &plain);
    annotate(annotator, NULL, 0, title, message->str);
}

void github_write_annotations(GString *out, const Result *result)
{
    g_autofree char *root = result->root ? g_strdup(result->root) : g_get_current_dir();
    g_autofree char *repository = suite_git_root(root);
    Annotator annotator = {out, root, repository ? repository : root, 0};
    g_autoptr(GPtrArray) order = outcome_order(result);
    /* Each workload gets its worst finding in before any gets a second. */
    for (guint rank = 0; rank < MOST_ANNOTATIONS; rank++) {
        for (guint i = 0; i < order->len && annotator.count < MOST_ANNOTATIONS; i++) {
            const WorkloadResult *workload = order->pdata[i];
            if (outcome_of_workload(workload) > OUTCOME_INCONCLUSIVE)
                break;
            g_autoptr(GPtrArray) findings = wording_findings(workload, FINDING_REGRESSION);
            if (rank < findings->len)
                annotate_finding(&annotator, workload, findings->pdata[rank]);
            else if (rank == 0)
                annotate_workload(&annotator, workload);
        }
    }
}

bool github_append_summary(const char *path, const Result *result, GError **error)
{
    g_autoptr(GString) summary = g_string_new("\n");
    const TextStyle plain = text_style_plain();
    markdown_write(summary, result, &plain);
    struct stat status;
    if (stat(path, &status) == 0 && (size_t)status.st_size + summary->len > MOST_SUMMARY_BYTES)
        return FAIL(error, ERROR_SYSTEM,
                    "this step's job summary is full; run hotgate in a step of its own");
    FILE *file = fopen(path, "ae");
    const bool written = file && fputs(summary->str, file) != EOF;
    if (!file || fclose(file) != 0 || !written)
        return FAIL(error, ERROR_SYSTEM, "cannot write the job summary %s: %s", path,
                    g_strerror(errno));
    return true;
}
