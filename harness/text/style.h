/* The width and colours of the place that text goes to. */
#pragma once

#include <stdio.h>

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
