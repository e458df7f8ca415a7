/* Restores the lines of a perf report whose white space was collapsed by pasting it into a page. */
#pragma once

#include "analyzers/formats/text.h"

typedef struct Pasted Pasted;

/* Whether one line holds several rows, or a table's titles and its rows. */
bool pasted_is_run_together(Span line);

/* Whether a line shows that the report has lost its line breaks or its indentation. */
bool pasted_is_collapsed(Span line);

Pasted *pasted_new(void);
void pasted_free(Pasted *pasted);

/* Gives the next line of the input, which must last until pasted_next_line returns false. */
void pasted_feed(Pasted *pasted, Span text);

/* The next line as perf might have printed it, valid until the next call. */
bool pasted_next_line(Pasted *pasted, Span *line);
