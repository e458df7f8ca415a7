/* Other people's text as a line of a report. Returned strings are newly allocated. */
#pragma once

#include <glib.h>

/* One line that is safe on a terminal and in a CI log: invalid UTF-8 is replaced, and control
 * characters and the marks of workflow commands are spelt as escapes such as \x1b. NULL gives "".
 */
char *text_safe(const char *text);

/* The columns that safe text takes on a terminal. */
size_t text_width(const char *safe);

/* Safe text of at most `width` columns. A name loses its template arguments, parameters and outer
 * scopes before its own letters. */
char *text_shorten(const char *name, size_t width);

/* Appends safe text, with spaces to fill `width` columns. */
void text_append_left(GString *out, const char *safe, size_t width);
void text_append_right(GString *out, const char *safe, size_t width);

/* Appends to a text, after `separator` unless the text is still empty. */
void text_add_part(GString *text, const char *separator, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* As text_safe, of formatted text. */
char *text_safe_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A word as it is typed in a shell: in quotes only where it needs them. */
char *text_shell_word(const char *word);
