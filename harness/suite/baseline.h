/* The baseline store: baselines/NAME/MACHINE.json under the project's root. */
#pragma once

#include "harness/suite/measurement.h"

#define BASELINES_FOLDER "baselines"

/* Relative to the root. */
char *baseline_path(const char *name, const char *machine);

/* ERROR_UNAVAILABLE only where the file is absent. Any other error means that it is there and
 * cannot be used. */
Measurement *baseline_load(const char *root, const char *name, const char *machine, GError **error);

/* The same from the text of a baseline. `label` stands for the file in messages. */
Measurement *baseline_parse(const char *text, size_t size, const char *label, GError **error);

/* Stores it, pruned, under its own machine's name. Whatever happens, the file is whole, old or
 * new. */
bool baseline_store(const char *root, const char *name, const Measurement *measurement,
                    GError **error);

/* The machines for which a workload has a baseline, sorted, without `except`, which may be NULL.
 * Never NULL. */
char **baseline_machines(const char *root, const char *name, const char *except);

/* The names that have baselines but no workload file, sorted. Never NULL. */
char **baseline_orphans(const char *root);
