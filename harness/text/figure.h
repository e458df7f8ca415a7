/* Numbers as a reader sees them. */
#pragma once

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
