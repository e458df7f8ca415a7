/* Runs git. No shell is involved, and git takes no optional lock and asks no question. */
#pragma once

#include "harness/text/texts.h"

#include <glib.h>
#include <stdbool.h>

/* Returns its output. `index_file`, where not NULL, stands in for the repository's index.
 * ERROR_INPUT with git's own message where it fails; ERROR_UNAVAILABLE where it cannot start. */
GString *git_run(const char *folder, const char *index_file, const char *const *arguments,
                 GError **error);

/* The same with something on its standard input. */
GString *git_feed(const char *folder, const GString *input, const char *const *arguments,
                  GError **error);

/* The output without white space at its end. */
char *git_text(const char *folder, const char *const *arguments, GError **error);

/* The output's NUL-terminated fields, as -z gives them. */
char **git_fields(const char *folder, const char *const *arguments, GError **error);

/* Removes from this process's environment the variables that tie a hook to its repository, so that
 * git, when a build in a checkout calls it, sees that checkout. */
void git_leave_hook(void);
