/* The commits that may still be the first bad one. Git ranks them, and keeps no state for it. */
#pragma once

#include "harness/suite/git.h"

typedef struct Suspects Suspects;

/* Borrows the repository. */
Suspects *suspects_new(const Repository *repository, const char *good, const char *bad);
void suspects_free(Suspects *suspects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suspects, suspects_free)

void suspects_mark(Suspects *suspects, const char *commit, bool bad);

/* It stays a suspect, but is not offered again. Copies `reason`. */
void suspects_skip(Suspects *suspects, const char *commit, const char *reason);

/* NULL for a commit that was not skipped. */
const char *suspects_skip_reason(const Suspects *suspects, const char *commit);

/* All of them, those that split the rest best first. `next` is the one to try, borrowed from the
 * list, or NULL where only the bad commit and skipped ones are left. */
char **suspects_list(const Suspects *suspects, const char **next, GError **error);
