/* The JSON files that live in a project, which people edit and merge. */
#pragma once

#include "analyzers/base/json.h"

#include <stdbool.h>

/* `path` is relative to `root`, and is how messages name the file. ERROR_UNAVAILABLE only where
 * the file is absent. */
json_t *document_read(const char *root, const char *path, size_t most_mebibytes, GError **error);

/* The text must hold an object in which no key is repeated. */
json_t *document_parse(const char *text, size_t size, const char *label, GError **error);

/* Refuses what is no object, or has a key besides the NULL-terminated `known` ones. */
bool document_check_keys(const json_t *object, const char *const *known, GError **error);

/* Says what a value is and what it should be. Returns false. */
bool document_refuse(const json_t *value, const char *wanted, GError **error);

/* Puts a key before the message. Returns false. */
bool document_blame(const char *key, GError **error);

/* One line for each key, and for each object in an array. `flags` are jansson's. */
GString *document_format(const json_t *object, size_t flags);

/* Makes the folders and replaces the file atomically and durably. */
bool document_write(const char *root, const char *path, const GString *text, GError **error);

/* The sorted names in a folder that end in `suffix`, without it. Hidden ones are left out. */
char **document_list(const char *folder, const char *suffix, GError **error);
