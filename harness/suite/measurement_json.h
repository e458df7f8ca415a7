/* A measurement as JSON: the content of a baseline, and each side of a saved result. */
#pragma once

#include "analyzers/base/json.h"
#include "analyzers/profile/prune.h"
#include "harness/suite/measurement.h"

enum {
    MEASUREMENT_VERSION = 1
};

/* The most that a baseline keeps. */
#define BASELINE_LIMITS ((PruneLimits){.batches = 20, .symbols = 400, .nodes = 2000})

/* Prunes the vectors to `limits`. A path beneath `root`, which may be NULL, becomes relative to it,
 * and any other absolute path its base name. Notes are left out. Sampled costs are rounded far
 * below their noise; exact counts stay exact. */
json_t *measurement_to_json(const Measurement *measurement, const char *root, PruneLimits limits);

/* Validates every index and figure. A message names the key, not the file. */
Measurement *measurement_from_json(const json_t *json, GError **error);
