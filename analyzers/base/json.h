/* What every user of jansson needs so that no value is silently dropped. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string with invalid UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* An integer where the value is whole, else a real; null for NaN and infinity. */
json_t *json_figure(double value);

/* Appends any value, as jansson's flags say. */
void json_append(GString *out, const json_t *value, size_t flags);

/* The same for what may be printed in a CI log, whose runner obeys "##[" even inside a string. */
void json_append_printable(GString *out, const json_t *value, size_t flags);
