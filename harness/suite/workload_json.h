/* The content of a workload file. */
#pragma once

#include "analyzers/base/json.h"
#include "harness/suite/workload.h"

/* Strict: an unknown key or a value of the wrong kind is an error that names the key. */
Workload *workload_from_json(const char *name, json_t *json, GError **error);
