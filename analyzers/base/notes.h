/* Lists of sentences for the user. */
#pragma once

#include <glib.h>

/* Adds a sentence to an array that owns its strings, unless it is there already. */
void notes_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
