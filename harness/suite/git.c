#include "harness/suite/git.h"

#include "analyzers/base/error.h"
#include "harness/suite/suite.h"
#include "harness/text/suggest.h"

#define HOW_TO_DEEPEN                                                                              \
    "fetch the history with: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*' "  \
    "(on GitHub Actions, check out with fetch-depth: 0; on GitLab, set GIT_DEPTH: 0)"

enum {
    BRIEF_ID = 7,
    BRIEF_SUBJECT = 50
};

Repository *git_open(const char *root, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GString) output = git_run(
        root, NULL, WORDS("rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir"),
        &cause);
    g_auto(GStrv) lines = g_strsplit(output ? output->str : "", "\n", -1);
    if (g_strv_length(lines) != 4) {
        (void)FAIL(error, ERROR_UNAVAILABLE, "cannot use the project's git repository: %s",
                   cause ? cause->message : "its path holds a line break");
        return NULL;
    }
    Repository *repository = g_new(Repository, 1);
    *repository = (Repository){g_strdup(lines[0]), g_strdup(lines[1]), g_strdup(lines[2])};
    return repository;
}

void git_free(Repository *repository)
{
    if (!repository)
        return;
    g_free(repository->top);
    g_free(repository->prefix);
    g_free(repository->git_dir);
    g_free(repository);
}

char *git_ask(const Repository *repository, const char *const *arguments, GError **error)
{
    return git_text(repository->top, arguments, error);
}

bool git_is_shallow(const Repository *repository)
{
    g_autofree char *answer =
        git_ask(repository, WORDS("rev-parse", "--is-shallow-repository"), NULL);
    return g_strcmp0(answer, "true") == 0;
}

static void explain_unknown(const Repository *repository, const char *ref, GError **error)
{
    g_autofree char *listing =
        git_ask(repository, WORDS("for-each-ref", "--format=%(refname:short)"), NULL);
    g_auto(GStrv) refs = g_strsplit(listing ? listing : "", "\n", -1);
    g_autofree char *remote = g_strconcat("origin/", ref, NULL);
    g_autofree char *hint = NULL;
    if (g_strv_contains((const char *const *)refs, remote))
        hint = suggest(remote, WORDS(remote), "");
    else if (git_is_shallow(repository))
        hint = g_strdup(" in this shallow clone; " HOW_TO_DEEPEN);
    else
        hint = suggest(ref, (const char *const *)refs, "; check its spelling, or fetch it first");
    (void)FAIL(error, ERROR_INPUT, "'%s' names no commit%s", ref, hint);
}

/* Where git ran and said no, the caller has the better message. */
static bool was_refused(GError **cause, GError **error)
{
    if (g_error_matches(*cause, HOTGATE_ERROR, ERROR_INPUT))
        return true;
    if (*cause)
        g_propagate_error(error, g_steal_pointer(cause));
    return false;
}

char *git_resolve(const Repository *repository, const char *ref, GError **error)
{
    g_autofree char *revision = g_strconcat(ref, "^{commit}", NULL);
    g_autoptr(GError) cause = NULL;
    g_autofree char *commit =
        git_ask(repository, WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", revision),
                &cause);
    /* For ^main, git answers with a ^ before the id. */
    if (commit && g_ascii_isxdigit(*commit))
        return g_steal_pointer(&commit);
    if (commit || was_refused(&cause, error))
        explain_unknown(repository, ref, error);
    return NULL;
}

char *git_merge_base(const Repository *repository, const char *ref, GError **error)
{
    g_autofree char *commit = git_resolve(repository, ref, error);
    if (!commit)
        return NULL;
    g_autoptr(GError) cause = NULL;
    char *base = git_ask(repository, WORDS("merge-base", commit, "HEAD"), &cause);
    if (was_refused(&cause, error))
        (void)FAIL(error, ERROR_INPUT, "'%s' and HEAD have no commit in common%s", ref,
                   git_is_shallow(repository) ? " in this shallow clone; " HOW_TO_DEEPEN : "");
    return base;
}

char *git_describe(const Repository *repository, const char *commit)
{
    g_autofree char *text = git_ask(
        repository, WORDS("rev-list", "-1", "--encoding=UTF-8", "--format=%s", commit, "--"), NULL);
    const char *second_line = text ? strchr(text, '\n') : NULL;
    if (!second_line)
        return g_strndup(commit, BRIEF_ID);
    g_autofree char *subject = g_utf8_make_valid(second_line + 1, -1);
    const bool long_one = g_utf8_strlen(subject, -1) > BRIEF_SUBJECT;
    if (long_one)
        *g_utf8_offset_to_pointer(subject, BRIEF_SUBJECT) = '\0';
    return g_strdup_printf("%.*s (%s%s)", BRIEF_ID, commit, subject, long_one ? "..." : "");
}

static char **list_tree(const Repository *repository, const char *commit, const char *path,
                        GError **error)
{
    g_autofree char *full = g_strconcat(repository->prefix, path, NULL);
    return git_fields(repository->top, WORDS("ls-tree", "-z", "--name-only", commit, "--", full),
                      error);
}

bool git_has_path(const Repository *repository, const char *commit, const char *path, bool *found,
                  GError **error)
{
    g_auto(GStrv) names = list_tree(repository, commit, path, error);
    *found = names && *names;
    return names != NULL;
}

bool git_has_workloads(const Repository *repository, const char *commit, bool *found,
                       GError **error)
{
    g_auto(GStrv) names = list_tree(repository, commit, WORKLOADS_FOLDER "/", error);
    *found = false;
    for (char **name = names; name && *name; name++)
        *found |= g_str_has_suffix(*name, ".json");
    return names != NULL;
}

static bool check_committed(const Repository *repository, const char *full, const char *path,
                            GError **error)
{
    g_autofree char *revision = g_strconcat("HEAD:", full, NULL);
    g_autoptr(GError) cause = NULL;
    g_autofree char *committed =
        git_ask(repository, WORDS("rev-parse", "--verify", revision), &cause);
    if (!committed)
        return was_refused(&cause, error) &&
               FAIL(error, ERROR_UNAVAILABLE, "%s is not committed", path);
    g_autofree char *present = git_ask(repository, WORDS("hash-object", "--", full), NULL);
    return g_strcmp0(present, committed) == 0 ||
           FAIL(error, ERROR_UNAVAILABLE, "%s has changes that are not committed", path);
}

/* At the edge of a shallow clone a commit seems to have no parent, and so to add every file. */
static bool check_inside_history(const Repository *repository, const char *commit, const char *path,
                                 GError **error)
{
    g_autofree char *parents =
        git_ask(repository, WORDS("rev-list", "-1", "--parents", commit, "--"), error);
    if (!parents || strchr(parents, ' '))
        return parents != NULL;
    g_autofree char *raw = git_ask(repository, WORDS("cat-file", "commit", commit), error);
    const char *second_line = raw ? strchr(raw, '\n') : NULL;
    if (second_line && g_str_has_prefix(second_line, "\nparent "))
        return FAIL(
            error, ERROR_UNAVAILABLE,
            "this shallow clone ends too soon to tell which commit last changed %s; " HOW_TO_DEEPEN,
            path);
    return raw != NULL;
}

char *git_last_change(const Repository *repository, const char *path, GError **error)
{
    g_autofree char *full = g_strconcat(repository->prefix, path, NULL);
    if (!check_committed(repository, full, path, error))
        return NULL;
    g_autofree char *commit =
        git_ask(repository, WORDS("rev-list", "-1", "HEAD", "--", full), error);
    if (!commit || !check_inside_history(repository, commit, path, error))
        return NULL;
    return g_steal_pointer(&commit);
}
