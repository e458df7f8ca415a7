/* Questions to the git repository that holds the project. Nothing here writes to it.
 * Commits are full ids; paths are relative to the project's root. */
#pragma once

#include "harness/suite/git_process.h"

typedef struct {
    char *top;     /* of the work tree */
    char *prefix;  /* from there to the project's root: "" or "sub/folder/" */
    char *git_dir; /* the work tree's own */
} Repository;

/* ERROR_UNAVAILABLE where `root` is in no repository, or git is not installed. */
Repository *git_open(const char *root, GError **error);
void git_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, git_free)

bool git_is_shallow(const Repository *repository);

/* The commit that a user's branch, tag or other revision names. */
char *git_resolve(const Repository *repository, const char *ref, GError **error);

/* The merge base of `ref` and HEAD. In a shallow clone that lacks it, the message holds the command
 * that fetches it. */
char *git_merge_base(const Repository *repository, const char *ref, GError **error);

/* Such as "1a2b3c4 (Cache the hint)". Never NULL. */
char *git_describe(const Repository *repository, const char *commit);

/* These fail, rather than answer no, where git cannot tell. */
bool git_has_path(const Repository *repository, const char *commit, const char *path, bool *found,
                  GError **error);
bool git_has_workloads(const Repository *repository, const char *commit, bool *found,
                       GError **error);

/* The commit that gave a file its present content. ERROR_UNAVAILABLE, saying why, where the file is
 * uncommitted or modified, or a shallow clone's history ends too soon to tell. */
char *git_last_change(const Repository *repository, const char *path, GError **error);

/* Runs any git command at the top of the work tree, and returns its output without white space at
 * the end. */
char *git_ask(const Repository *repository, const char *const *arguments, GError **error);
