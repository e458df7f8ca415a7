/* Which functions differ between a commit and the work tree, untracked files included. */
#pragma once

#include "harness/suite/git.h"

#include <stdint.h>

typedef struct Touched Touched;

/* Borrows the repository. */
Touched *touched_new(const Repository *repository, const char *base_commit, GError **error);
void touched_free(Touched *touched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Touched, touched_free)

/* The absolute paths, borrowed, of the plain files on both sides that may differ. */
GPtrArray *touched_modified_files(const Touched *touched);

/* `file` is the source path as the work tree's debug info gives it: absolute, relative to some
 * build folder, or NULL or "" where unknown. `line` is any line inside the function, or 0. `name`
 * is its folded name, which decides where there is no line. */
bool touched_function(Touched *touched, const char *file, uint32_t line, const char *name);
