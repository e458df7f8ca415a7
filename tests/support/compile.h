/* Builds a test's programs as it runs, in a scratch folder. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Workshop Workshop;

Workshop *workshop_new(void);
void workshop_free(Workshop *workshop); /* removes the folder */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workshop, workshop_free)

/* For cmocka_unit_test_setup_teardown: the state is a Workshop, freed even if the test is skipped.
 */
int workshop_setup(void **state);
int workshop_teardown(void **state);

/* Skips the test, saying why, unless the program is installed. */
void workshop_require(const char *program);

/* The strings that these return belong to the workshop. */
const char *workshop_path(Workshop *workshop, const char *name);
const char *workshop_write(Workshop *workshop, const char *name, const char *text); /* its path */

/* Runs a shell command in the folder, with $ROOT set to the repository, and returns its output.
 * The test fails if the command does. */
const char *workshop_run(Workshop *workshop, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The address of a symbol in a program of the folder, as nm gives it. `size` may be NULL. */
uint64_t workshop_symbol(Workshop *workshop, const char *program, const char *symbol,
                         uint64_t *size);
