/* How figures and other people's text look to a reader. Returned strings are newly allocated. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Returned by value, so that `figure_cost(...).text` can be an argument of printf. A figure that
 * is not known reads "?". */
typedef struct {
    char text[64];
} Figure;

#define UNIT_BYTES "bytes"

/* "1.9 ms", "12.5 MiB", "74.2%" or "1.25 M", as the unit asks. Counts do not name their unit. */
Figure figure_cost(double value, const char *unit);

/* A value of N as "16,000". */
Figure figure_size(double size);

/* "N^2.0" */
Figure figure_exponent(double exponent);

/* A fraction as "74%" or "0.52%". */
Figure figure_share(double fraction);

/* A fraction as "+298%" or "-3.1%". */
Figure figure_change(double fraction);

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

/* The escapes are all "" where there is no colour. */
typedef struct {
    size_t width;
    const char *bold;
    const char *dim;
    const char *red;
    const char *green;
    const char *yellow;
    const char *cyan;
    const char *reset;
} TextStyle;

/* For a file or a log. */
TextStyle text_style_plain(void);

/* Colour on a terminal, unless NO_COLOR is set or TERM is dumb. COLUMNS overrides the width. */
TextStyle text_style_for(FILE *stream);
