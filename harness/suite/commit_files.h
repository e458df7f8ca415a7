/* Writes a commit's files, and those of its submodules, into a folder. */
#pragma once

#include "harness/suite/git.h"

/* Makes `folder` a repository that borrows the objects of the user's. Where it holds the commit
 * already, only files that differ are written, and files that git does not track stay. */
bool commit_files_write(const Repository *repository, const char *commit, const char *folder,
                        GError **error);
