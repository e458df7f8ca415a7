/* The project: its root folder and the workload files in it. */
#pragma once

#include "harness/suite/workload.h"

#define WORKLOADS_FOLDER "workloads"

/* The nearest folder, from the current one up to the git root, that holds workloads/, as an
 * absolute path without symbolic links. ERROR_UNAVAILABLE where there is none. */
char *suite_find_root(GError **error);

/* Refuses a name that is not a plain file name. */
bool suite_check_name(const char *name, GError **error);

/* "workloads/NAME.json", relative to the root. */
char *suite_workload_path(const char *name);

/* The name of every workload, sorted; possibly none. */
char **suite_list(const char *root, GError **error);

/* The workloads that a command line names, in its order and each once, or all of them where it
 * names none. An unknown name is an error with a suggestion, and so is an empty suite. */
char **suite_select(const char *root, const char *const *names, GError **error);

Workload *suite_load(const char *root, const char *name, GError **error);

/* The top of the git work tree that holds a folder, found without git; or NULL. */
char *suite_git_root(const char *start);
