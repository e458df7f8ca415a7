/* Tells when the two sides of a comparison did not each run a program of their own. */
#pragma once

#include "harness/suite/git.h"
#include "harness/suite/workload.h"

/* NULL, or a program of the work tree's that a run in a checkout used instead of its own. */
char *borrowed_program(const Repository *repository, const char *checkout_root,
                       const Workload *workload, const GPtrArray *executed);

/* NULL, or a program that was written between two times of g_get_real_time and that both sides
 * ran, while the base ran none from its checkout: their builds put it in one place. The checkout
 * keeps a record of it. */
char *shared_program(const char *checkout_root, const GPtrArray *base_executed,
                     const GPtrArray *new_executed, int64_t from, int64_t until);

/* By its suffix, or by being executable. */
bool is_script(const char *path);

/* `paths` may be NULL. */
bool any_is_beneath(const GPtrArray *paths, const char *folder);

/* The folder of a checkout that answers to the top of the work tree. */
char *checkout_top(const Repository *repository, const char *checkout_root);
