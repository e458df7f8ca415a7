#include "harness/suite/suite.h"

#include "analyzers/base/error.h"
#include "harness/suite/document.h"
#include "harness/suite/workload_json.h"
#include "harness/text/suggest.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOW_TO_ADD "define one with: hotgate add NAME -- COMMAND..."

enum {
    LONGEST_NAME = 200,
    MOST_MEBIBYTES = 1
};

static bool holds(const char *folder, const char *name, struct stat *status)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return stat(path, status) == 0;
}

/* Cuts an absolute path down to its parent; false at the top. */
static bool ascend(char *folder)
{
    if (!folder[1])
        return false;
    char *slash = strrchr(folder, '/');
    slash[slash == folder] = '\0';
    return true;
}

char *suite_git_root(const char *start)
{
    g_autofree char *folder = g_canonicalize_filename(start, NULL);
    struct stat status;
    do {
        if (holds(folder, ".git", &status))
            return g_steal_pointer(&folder);
    } while (ascend(folder));
    return NULL;
}

char *suite_find_root(GError **error)
{
    g_autofree char *start = getcwd(NULL, 0);
    if (!start) {
        (void)FAIL(error, ERROR_SYSTEM, "cannot find the current folder: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *git_root = suite_git_root(start);
    const size_t limit = git_root ? strlen(git_root) : 0;
    g_autofree char *folder = g_strdup(start);
    do {
        /* With no repository to bound the search, it could reach another user's, as in /tmp. */
        struct stat status;
        if (holds(folder, WORKLOADS_FOLDER, &status) && S_ISDIR(status.st_mode) &&
            (limit > 0 || status.st_uid == geteuid() || g_str_equal(folder, start)))
            return g_steal_pointer(&folder);
    } while (strlen(folder) > limit && ascend(folder));
    (void)FAIL(error, ERROR_UNAVAILABLE, "no workloads/ folder here or above; " HOW_TO_ADD);
    return NULL;
}

bool suite_check_name(const char *name, GError **error)
{
    bool plain = *name && *name != '.' && *name != '-' && strlen(name) <= LONGEST_NAME &&
                 g_utf8_validate(name, -1, NULL);
    for (const char *at = name; plain && *at; at = g_utf8_next_char(at))
        plain = *at != '/' && *at != '\\' && !g_unichar_iscntrl(g_utf8_get_char(at));
    return plain || FAIL(error, ERROR_INPUT,
                         "'%s' cannot name a workload: use a plain file name of up to %d bytes, "
                         "with no slash and no leading dot or dash",
                         name, LONGEST_NAME);
}

char *suite_workload_path(const char *name)
{
    return g_strconcat(WORKLOADS_FOLDER "/", name, ".json", NULL);
}

char **suite_list(const char *root, GError **error)
{
    g_autofree char *folder = g_build_filename(root, WORKLOADS_FOLDER, NULL);
    return document_list(folder, ".json", error);
}

static bool check_known(const char *name, char **all, GError **error)
{
    if (g_strv_contains((const char *const *)all, name))
        return true;
    g_autofree char *joined = g_strjoinv(", ", all);
    g_autofree char *listing = g_strconcat("; the workloads are ", joined, NULL);
    g_autofree char *hint = suggest(name, (const char *const *)all, listing);
    return FAIL(error, ERROR_INPUT, "no workload is called '%s'%s", name, hint);
}

char **suite_select(const char *root, const char *const *names, GError **error)
{
    g_auto(GStrv) all = suite_list(root, error);
    if (!all)
        return NULL;
    if (!*all) {
        (void)FAIL(error, ERROR_INPUT, "workloads/ holds no NAME.json file; " HOW_TO_ADD);
        return NULL;
    }
    if (!names || !*names)
        return g_steal_pointer(&all);
    g_auto(GStrv) chosen = g_new0(char *, g_strv_length(all) + 1);
    for (size_t count = 0; *names; names++) {
        if (!check_known(*names, all, error))
            return NULL;
        if (!g_strv_contains((const char *const *)chosen, *names))
            chosen[count++] = g_strdup(*names);
    }
    return g_steal_pointer(&chosen);
}

Workload *suite_load(const char *root, const char *name, GError **error)
{
    if (!suite_check_name(name, error))
        return NULL;
    g_autofree char *path = suite_workload_path(name);
    g_autoptr(json_t) json = document_read(root, path, MOST_MEBIBYTES, error);
    if (!json)
        return NULL;
    Workload *workload = workload_from_json(name, json, error);
    if (!workload)
        g_prefix_error(error, "%s: ", path);
    return workload;
}
