/* A cost vector as JSON, for measurement_json.c. docs/baselines.md describes the keys. */
#pragma once

#include "analyzers/base/json.h"
#include "analyzers/profile/costs.h"

json_t *costs_to_json(const CostVector *costs, const char *root);
CostVector *costs_from_json(const json_t *json, GError **error);

/* What the writer and the reader share. */

typedef struct {
    const char *key;
    size_t offset;
    bool rounded; /* a large value loses its fraction */
} StoredField;

enum {
    STORED_RUN_FIELD_COUNT = 12,
    STORED_FLAG_COUNT = 4
};

extern const StoredField STORED_RUN_FIELDS[STORED_RUN_FIELD_COUNT]; /* the doubles of a Run */
extern const StoredField STORED_FLAGS[STORED_FLAG_COUNT];           /* the bools of a Profile */

/* Tables are stored by column, and a column of zeros is left out. */
typedef enum {
    FRAME_SYMBOL,
    FRAME_FILE, /* 0 for its symbol's, else a place in "files", from 1 */
    FRAME_LINE,
    FRAME_SITE,
    FRAME_INLINED,
    FRAME_COLUMNS,
} FrameColumn;

typedef enum {
    NODE_UP, /* how many rows back its caller is; 0 for an outermost frame */
    NODE_FRAME,
    NODE_TRUNCATED,
    NODE_WAITING,
    NODE_WEIGHT, /* of the stack that ends here */
    NODE_SAMPLES,
    NODE_COLUMNS,
} NodeColumn;

extern const char *const FRAME_KEYS[FRAME_COLUMNS + 1];
extern const char *const NODE_KEYS[NODE_COLUMNS + 1];
