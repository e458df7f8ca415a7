/* A workload's `scale`, and the further sizes of its measurement, as JSON. */
#pragma once

#include "analyzers/base/json.h"
#include "analyzers/profile/prune.h"
#include "harness/suite/measurement.h"

/* Reads the value of the key into a GArray of double, smallest first. */
bool scale_read(json_t *value, void *field, GError **error);

/* Checks that the sizes, the places for them and the rules about them go together. */
bool scale_check(const Workload *workload, GError **error);

/* Adds the keys "smaller" and "exponents" where the measurement has sizes. */
void scale_write_measurement(const Measurement *measurement, const char *root, PruneLimits limits,
                             json_t *json);

/* For a measurement whose running vector has been read. */
bool scale_read_measurement(const json_t *json, Measurement *measurement, GError **error);
