/* The table of a perf report: its titles and its rows. Cells are found by the gaps between them,
 * never by position, which pasting and old versions of perf both disturb. */
#pragma once

#include "analyzers/formats/text.h"

typedef enum {
    COLUMN_SELF,
    COLUMN_CHILDREN,
    COLUMN_SAMPLES,
    COLUMN_PERIOD,
    COLUMN_OTHER_FIGURE,
    /* Text, starting with what most often holds spaces. */
    COLUMN_COMMAND,
    COLUMN_TASK, /* "pid:command" */
    COLUMN_OBJECT,
    COLUMN_PLACE, /* "file:line" */
    COLUMN_OTHER_TEXT,
    COLUMN_SYMBOL,
    COLUMN_KINDS,
} ColumnKind;

enum {
    MOST_COLUMNS = 32
};

typedef struct {
    ColumnKind kinds[MOST_COLUMNS];
    uint32_t count;
    uint32_t first_text; /* the index of the first column that is no figure */
    uint32_t events;     /* in a group of events, each figure is given once for each */
    uint32_t event;      /* the one to take */
    char separator;      /* of --field-separator, or 0 */
    bool hierarchy;      /* each row holds one text column, indented by its level */
} Columns;

/* By ColumnKind. A figure that the row lacks is NaN, and a text is empty. */
typedef struct {
    double figures[COLUMN_COMMAND];
    Span texts[COLUMN_KINDS];
} ReportRow;

/* These leave `columns` alone when they fail, and keep its `events` and `event`. `titles` comes
 * without its "#". A guess, for a report without titles, needs a row with a symbol. */
bool columns_from_titles(Columns *columns, Span titles);
bool columns_guess(Columns *columns, Span row);

bool columns_have(const Columns *columns, ColumnKind kind);

/* The layout of the rows at one level of a hierarchy. */
Columns columns_of_level(const Columns *columns, uint32_t level);

/* The row's texts point into `line`. */
bool columns_parse_row(const Columns *columns, Span line, ReportRow *row);

/* The "[.]" or "[k]" that starts a symbol, or NULL. */
const char *columns_find_symbol(Span line, char separator);

/* A number followed by a percent sign. */
bool span_to_percent(Span span, double *value);
