#include "harness/suite/commit_files.h"

#include "analyzers/base/error.h"

#include <glib/gstdio.h>

#define SUBMODULE_ENTRY "160000 commit "

/* A commit of the project or of a submodule, on its way to a folder. */
typedef struct {
    const char *git_dir;
    const char *work_tree; /* the user's, which for a submodule may not exist */
    const char *commit;
    const char *folder;
} Copy;

static bool write_copy(const Copy *copy, GError **error);

/* The user's repository, with the folder for its work tree. */
#define IN_SOURCE(copy, ...) WORDS("--git-dir", (copy)->git_dir, "--work-tree", ".", __VA_ARGS__)

static bool write_git_file(const Copy *copy, const char *name, const char *lines, GError **error)
{
    g_autofree char *path = g_build_filename(copy->folder, ".git", name, NULL);
    g_autofree char *text =
        g_strconcat(lines, *lines && !g_str_has_suffix(lines, "\n") ? "\n" : "", NULL);
    g_unlink(path);
    return !*text ||
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Enough of a repository for a build that asks git for its version. */
static bool write_repository(const Copy *copy, const char *common_dir, GError **error)
{
    const size_t sha1_digits = 40;
    const char *format = strlen(copy->commit) > sha1_digits ? "sha256" : "sha1";
    g_autofree char *made = git_text(
        copy->folder, WORDS("init", "--quiet", "--template=", "--object-format", format), error);
    if (!made)
        return false;
    g_autofree char *tags = git_text(
        copy->folder,
        IN_SOURCE(copy, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"), error);
    g_autofree char *objects = g_build_filename(common_dir, "objects", NULL);
    g_autofree char *shallow_path = g_build_filename(common_dir, "shallow", NULL);
    g_autofree char *shallow = NULL;
    g_file_get_contents(shallow_path, &shallow, NULL, NULL);
    return tags && write_git_file(copy, "objects/info/alternates", objects, error) &&
           write_git_file(copy, "packed-refs", tags, error) &&
           write_git_file(copy, "shallow", shallow ? shallow : "", error) &&
           write_git_file(copy, "HEAD", copy->commit, error);
}

/* The user's repository writes them, so that its filters apply, but with the folder's index. */
static bool write_files(const Copy *copy, GError **error)
{
    g_autofree char *index = g_build_filename(copy->folder, ".git", "index", NULL);
    g_autoptr(GString) output =
        git_run(copy->folder, index,
                IN_SOURCE(copy, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false",
                          "-c", "index.sparse=false", "read-tree", "--reset", "-u",
                          "--no-recurse-submodules", copy->commit),
                error);
    return output != NULL;
}

/* Git keeps a submodule's clone under its name, which need not be its path. */
static char *submodule_name(char *const *settings, const char *path)
{
    g_autofree char *ending = g_strconcat(".path\n", path, NULL);
    for (; settings && *settings; settings++) {
        if (g_str_has_prefix(*settings, "submodule.") && g_str_has_suffix(*settings, ending) &&
            !strstr(*settings, "..")) {
            const char *name = *settings + strlen("submodule.");
            return g_strndup(name, strlen(name) - strlen(ending));
        }
    }
    return g_strdup(path);
}

/* One that the user never cloned stays empty, as it is in the work tree. */
static bool write_submodule(const Copy *parent, const char *common_dir, const char *name,
                            const char *path, const char *commit, GError **error)
{
    g_autofree char *work_tree = g_build_filename(parent->work_tree, path, NULL);
    g_autofree char *folder = g_build_filename(parent->folder, path, NULL);
    g_autofree char *in_place = g_build_filename(work_tree, ".git", NULL);
    g_autofree char *own = g_build_filename(parent->git_dir, "modules", name, NULL);
    g_autofree char *shared = g_build_filename(common_dir, "modules", name, NULL);
    bool cloned = false;
    for (const char *const *clone = WORDS(in_place, own, shared); *clone; clone++) {
        if (!g_file_test(*clone, G_FILE_TEST_EXISTS))
            continue;
        cloned = true;
        Copy copy = {*clone, work_tree, commit, folder};
        g_autofree char *found = git_text(folder, IN_SOURCE(&copy, "cat-file", "-e", commit), NULL);
        if (found)
            return write_copy(&copy, error);
    }
    g_autofree char *quoted = g_shell_quote(work_tree);
    return !cloned || FAIL(error, ERROR_INPUT,
                           "submodule %s lacks the commit recorded for it; fetch it with: "
                           "git -C %s fetch origin %s",
                           path, quoted, commit);
}

static bool write_submodules(const Copy *copy, const char *common_dir, GError **error)
{
    g_auto(GStrv) entries =
        git_fields(copy->folder, IN_SOURCE(copy, "ls-tree", "-r", "-z", copy->commit), error);
    g_auto(GStrv) settings = NULL;
    for (char **entry = entries; entry && *entry; entry++) {
        if (!g_str_has_prefix(*entry, SUBMODULE_ENTRY))
            continue;
        if (!settings)
            settings = git_fields(copy->folder,
                                  WORDS("config", "--file", ".gitmodules", "-z", "--list"), NULL);
        g_auto(GStrv) parts = g_strsplit(*entry + strlen(SUBMODULE_ENTRY), "\t", 2);
        g_autofree char *name = submodule_name(settings, parts[1]);
        if (!write_submodule(copy, common_dir, name, parts[1], parts[0], error))
            return false;
    }
    return entries != NULL;
}

static bool write_copy(const Copy *copy, GError **error)
{
    g_autofree char *common_dir =
        git_text(copy->folder,
                 IN_SOURCE(copy, "rev-parse", "--path-format=absolute", "--git-common-dir"), error);
    return common_dir && write_repository(copy, common_dir, error) && write_files(copy, error) &&
           write_submodules(copy, common_dir, error);
}

bool commit_files_write(const Repository *repository, const char *commit, const char *folder,
                        GError **error)
{
    const Copy copy = {repository->git_dir, repository->top, commit, folder};
    return write_copy(&copy, error);
}
