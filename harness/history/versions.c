#include "harness/history/versions.h"

#include "analyzers/base/error.h"
#include "harness/suite/baseline.h"
#include "harness/suite/machine.h"

#include <stdlib.h>

enum {
    MOST_NAMED_UNREADABLE = 5,
    VERSIONS_AT_ONCE = 100, /* whose texts are in memory together */
};

/* Its strings are borrowed from git's listing. */
typedef struct {
    const char *commit;
    const char *date;
    const char *subject;
    const char *machine;
    const char *blob;
} Entry;

typedef struct {
    bool inclusive;
    GPtrArray *series;
    GPtrArray *notes;
    unsigned unreadable;
} Reading;

/* A commit is three fields, and each file that it changed is ":MODE MODE ID ID STATUS" and a path.
 * The options undo what a user's configuration could change. */
static char **list_changes(const Repository *repository, const char *folder, GError **error)
{
    return git_fields(repository->top,
                      WORDS("log", "-z", "--format=%H%x00%cs%x00%s", "--encoding=UTF-8", "--raw",
                            "--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature",
                            "--no-color", "--root", "--first-parent", "--diff-merges=first-parent",
                            "--reverse", "HEAD", "--", folder),
                      error);
}

/* Cuts both fields down in place. False for a deletion, or a file that is no baseline. */
static bool read_change(char *change, char *path, const char *folder, Entry *entry)
{
    char *status = strrchr(change, ' ');
    if (!status || status[1] == 'D' || !g_str_has_prefix(path, folder) ||
        !g_str_has_suffix(path, ".json"))
        return false;
    *status = '\0';
    path[strlen(path) - strlen(".json")] = '\0';
    entry->blob = strrchr(change, ' ') + 1;
    entry->machine = path + strlen(folder);
    return machine_name_is_valid(entry->machine);
}

static int by_machine(const void *left, const void *right)
{
    return strcmp(((const Entry *)left)->machine, ((const Entry *)right)->machine);
}

static GArray *entries_of(char **fields, const char *folder)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    Entry entry = {0};
    while (fields[0] && fields[1]) {
        if (*g_strchug(fields[0]) == ':') {
            if (read_change(fields[0], fields[1], folder, &entry))
                g_array_append_val(entries, entry);
            fields += 2;
        } else {
            entry = (Entry){.commit = fields[0], .date = fields[1], .subject = fields[2]};
            fields += fields[2] ? 3 : 2;
        }
    }
    g_array_sort(entries, by_machine); /* which is stable */
    return entries;
}

static void add_version(Reading *reading, const Entry *entry, const Measurement *measurement)
{
    GPtrArray *all = reading->series;
    Series *series = all->len > 0 ? all->pdata[all->len - 1] : NULL;
    const bool same_machine = series && g_str_equal(series->machine, entry->machine);
    const char *cause = same_machine ? series_break(series, measurement) : NULL;
    if (!same_machine || cause) {
        series = series_new(entry->machine, measurement, reading->inclusive);
        series->cause = cause;
        g_ptr_array_add(all, series);
    }
    series_add(series, measurement, entry->commit, entry->date, entry->subject);
}

/* Git answers "ID blob SIZE", the text and a line break, or "ID missing". Returns what follows. */
static const char *read_version(Reading *reading, const Entry *entry, const char *at,
                                const char *end)
{
    const char *line_end = memchr(at, '\n', (size_t)(end - at));
    const char *text = line_end ? line_end + 1 : end;
    const char *blob = g_strstr_len(at, text - at, " blob ");
    const size_t size = blob ? strtoul(blob + strlen(" blob "), NULL, 10) : 0;
    const bool whole = blob && size < (size_t)(end - text);
    g_autofree char *label = g_strconcat(entry->machine, ".json", NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Measurement) measurement = whole ? baseline_parse(text, size, label, &failure) : NULL;
    if (measurement)
        add_version(reading, entry, measurement);
    else if (reading->unreadable++ < MOST_NAMED_UNREADABLE)
        notes_add(reading->notes, "The version of %.7s is unreadable and skipped: %s",
                  entry->commit, failure ? failure->message : "git does not have its content");
    return whole ? text + size + 1 : text;
}

static bool read_versions(Reading *reading, const Repository *repository, const Entry *entries,
                          guint count, GError **error)
{
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(wanted, "%s\n", entries[i].blob);
    g_autoptr(GString) texts =
        git_feed(repository->top, wanted, WORDS("cat-file", "--batch", "--buffer"), error);
    if (!texts)
        return false;
    const char *at = texts->str;
    for (guint i = 0; i < count; i++)
        at = read_version(reading, &entries[i], at, texts->str + texts->len);
    return true;
}

static void free_series(void *series)
{
    series_free(series);
}

GPtrArray *versions_read(const Repository *repository, const char *name, bool inclusive,
                         GPtrArray *notes, GError **error)
{
    g_autofree char *folder =
        g_strconcat(repository->prefix, BASELINES_FOLDER "/", name, "/", NULL);
    g_auto(GStrv) fields = list_changes(repository, folder, error);
    if (!fields)
        return NULL;
    g_autoptr(GArray) entries = entries_of(fields, folder);
    g_autoptr(GPtrArray) series = g_ptr_array_new_with_free_func(free_series);
    Reading reading = {inclusive, series, notes, 0};
    for (guint first = 0; first < entries->len; first += VERSIONS_AT_ONCE)
        if (!read_versions(&reading, repository, &g_array_index(entries, Entry, first),
                           MIN(entries->len - first, (guint)VERSIONS_AT_ONCE), error))
            return NULL;
    if (reading.unreadable > MOST_NAMED_UNREADABLE)
        notes_add(notes, "%u more versions are unreadable and skipped.",
                  reading.unreadable - MOST_NAMED_UNREADABLE);
    return g_steal_pointer(&series);
}
