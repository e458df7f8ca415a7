/* What the writer and the reader of saved results agree on: docs/schemas/result.schema.json. */
#pragma once

#include "analyzers/base/json.h"
#include "harness/report/result.h"

#define RESULT_FORMAT "hotgate-result"

enum {
    RESULT_VERSION = 1
};

/* By the values of their enumerations; NULL-terminated. */
extern const char *const VERDICT_NAMES[];
extern const char *const STATUS_NAMES[];
extern const char *const ACTION_NAMES[];
extern const char *const METHOD_NAMES[];
extern const char *const KIND_NAMES[];
extern const char *const METRIC_NAMES[];
extern const char *const SIDE_NAMES[];
