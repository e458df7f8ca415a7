/* hotgate log: a baseline's history, from git. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/history/chapter.h"
#include "harness/history/versions.h"
#include "harness/suite/baseline.h"
#include "harness/suite/suite.h"
#include "harness/text/suggest.h"

static void free_chapter(void *chapter)
{
    chapter_free(chapter);
}

static bool refuse_symbol(const Series *latest, const char *pattern, GError **error)
{
    g_autofree const char **known =
        (const char **)g_hash_table_get_keys_as_array(latest->by_name, NULL);
    g_autofree char *hint = suggest(pattern, known, "; leave it out to see the costliest");
    return FAIL(error, ERROR_INPUT, "no version of the baseline has a symbol '%s'%s", pattern,
                hint);
}

static bool print_log(const Options *options, const Policy *policy, const GPtrArray *all,
                      const GPtrArray *notes, GError **error)
{
    const char *pattern = options->arguments[1];
    g_autoptr(GPtrArray) chapters = g_ptr_array_new_with_free_func(free_chapter);
    for (guint i = 0; i < all->len; i++) {
        Chapter *chapter = chapter_new(all->pdata[i], policy, pattern, options->top);
        if (pattern && chapter->rows->len == 0)
            chapter_free(chapter);
        else
            g_ptr_array_add(chapters, chapter);
    }
    if (chapters->len == 0)
        return refuse_symbol(all->pdata[all->len - 1], pattern, error);
    const Log log = {options->arguments[0], chapters, notes};
    const TextStyle style = text_style_for(stdout);
    g_autoptr(GString) out = g_string_new(NULL);
    if (g_strcmp0(options->format, "json") == 0)
        log_write_json(out, &log);
    else
        log_write_text(out, &log, &style);
    fputs(out->str, stdout);
    return true;
}

static bool refuse_empty(const char *root, const char *name, const GPtrArray *notes, GError **error)
{
    if (notes->len > 0)
        return FAIL(error, ERROR_INPUT, "no version of the baseline of %s can be read. %s", name,
                    (const char *)notes->pdata[0]);
    g_auto(GStrv) known = suite_select(root, WORDS(name), error);
    return known && FAIL(error, ERROR_UNAVAILABLE,
                         "no baseline of %s has been committed; run `hotgate update %s` and "
                         "commit " BASELINES_FOLDER "/",
                         name, name);
}

static void note_shallow(const Repository *repository, GPtrArray *notes)
{
    if (git_is_shallow(repository))
        notes_add(notes, "This clone is shallow. For older versions, run: git fetch --unshallow");
}

static bool show_log(const Options *options, const char *root, GError **error)
{
    const char *name = options->arguments[0];
    g_autoptr(Repository) repository = suite_check_name(name, error) ? git_open(root, error) : NULL;
    if (!repository)
        return false;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *head = git_resolve(repository, "HEAD", NULL);
    g_autoptr(GPtrArray) all =
        head ? versions_read(repository, name, options->inclusive, notes, error)
             : g_ptr_array_new();
    if (!all || all->len == 0)
        return all && refuse_empty(root, name, notes, error);
    note_shallow(repository, notes);
    /* A workload that has been deleted still has a history. */
    g_autoptr(GError) failure = NULL;
    g_autoptr(Workload) workload = suite_load(root, name, &failure);
    if (failure)
        notes_add(notes, "The default tolerances apply: %s", failure->message);
    const Policy policy =
        policy_overridden(workload ? &workload->policy : &POLICY_UNSET, &options->tolerances);
    return print_log(options, &policy, all, notes, error);
}

Verdict command_log(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    g_autofree char *root = suite_find_root(error);
    return root && show_log(options, root, error) ? VERDICT_PASS : VERDICT_ERROR;
}
