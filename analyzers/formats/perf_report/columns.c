#include "analyzers/formats/perf_report/columns.h"

#include <math.h>

static const struct {
    const char *title;
    ColumnKind kind;
} TITLES[] = {
    {"Overhead", COLUMN_SELF},
    {"Self", COLUMN_SELF},
    {"Children", COLUMN_CHILDREN},
    {"Samples", COLUMN_SAMPLES},
    {"Period", COLUMN_PERIOD},
    {"Latency", COLUMN_OTHER_FIGURE},
    {"sys", COLUMN_OTHER_FIGURE},
    {"usr", COLUMN_OTHER_FIGURE},
    {"us", COLUMN_OTHER_FIGURE},
    {"guest sys", COLUMN_OTHER_FIGURE},
    {"guest usr", COLUMN_OTHER_FIGURE},
    {"Command", COLUMN_COMMAND},
    {"Pid:Command", COLUMN_TASK},
    {"Tgid:Command", COLUMN_TASK},
    {"Shared Object", COLUMN_OBJECT},
    {"Source Shared Object", COLUMN_OBJECT},
    {"Source:Line", COLUMN_PLACE},
    {"Symbol", COLUMN_SYMBOL},
    {"Source Symbol", COLUMN_SYMBOL},
    {"Source File", COLUMN_OTHER_TEXT},
    {"[IPC Coverage]", COLUMN_OTHER_TEXT},
};

enum {
    MARK_LENGTH = 3 /* of the "[.]" or "[k]" before a symbol */
};

/* How the cells of one row are told apart. */
typedef struct {
    const Columns *columns;
    bool aligned; /* by wide gaps; else a paste has left single spaces */
    ReportRow *row;
} Cells;

bool span_to_percent(Span span, double *value)
{
    return span_ends_with(span, "%") && span_to_number((Span){span.text, span.length - 1}, value);
}

/* Whether a wide gap covers `at`, which is neither the first character nor the last. */
static bool is_gap(const Columns *columns, const char *at)
{
    if (columns->separator)
        return *at == columns->separator;
    return *at == '\t' || (*at == ' ' && (text_is_blank(at[-1]) || text_is_blank(at[1])));
}

static const char *find_gap(const Columns *columns, Span text, bool from_end)
{
    for (size_t i = 1; i + 1 < text.length; i++) {
        const char *at = from_end ? span_end(text) - 1 - i : text.text + i;
        if (is_gap(columns, at))
            return at;
    }
    return NULL;
}

static Span trim_cell(const Columns *columns, Span text)
{
    text = span_trim(text);
    if (columns->separator && text.length > 0 && *text.text == columns->separator)
        text = span_between(text.text + 1, span_end(text));
    if (columns->separator && text.length > 0 && span_end(text)[-1] == columns->separator)
        text.length--;
    return span_trim(text);
}

static Span take_cell(const Columns *columns, Span *rest, bool from_end)
{
    const Span text = trim_cell(columns, *rest);
    const char *gap = find_gap(columns, text, from_end);
    if (!gap) {
        *rest = (Span){text.text, 0};
        return text;
    }
    const Span before = span_between(text.text, gap);
    const Span after = span_between(gap + 1, span_end(text));
    *rest = from_end ? before : after;
    return span_trim(from_end ? after : before);
}

static ColumnKind take_title(const Columns *columns, Span *rest, bool aligned)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TITLES); i++) {
        const char *end = rest->text + strlen(TITLES[i].title);
        if (span_starts_with(*rest, TITLES[i].title) &&
            (end == span_end(*rest) || text_is_blank(*end) || *end == columns->separator)) {
            *rest = span_between(end, span_end(*rest));
            return TITLES[i].kind;
        }
    }
    if (aligned && !columns->hierarchy)
        take_cell(columns, rest, false);
    else
        span_take_word(rest);
    return COLUMN_OTHER_TEXT;
}

bool columns_have(const Columns *columns, ColumnKind kind)
{
    for (uint32_t i = 0; i < columns->count; i++)
        if (columns->kinds[i] == kind)
            return true;
    return false;
}

static void add_column(Columns *columns, ColumnKind kind)
{
    if (columns_have(columns, kind))
        kind = kind < COLUMN_COMMAND ? COLUMN_OTHER_FIGURE : COLUMN_OTHER_TEXT;
    if (kind < COLUMN_COMMAND && columns->first_text == columns->count)
        columns->first_text++;
    columns->kinds[columns->count++] = kind;
}

static char separator_of(Span titles)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TITLES); i++) {
        const size_t length = strlen(TITLES[i].title);
        if (titles.length > length && span_starts_with(titles, TITLES[i].title) &&
            g_ascii_ispunct(titles.text[length]) && titles.text[length] != ':')
            return titles.text[length];
    }
    return 0;
}

bool columns_from_titles(Columns *columns, Span titles)
{
    titles = span_trim(titles);
    Columns found = {.events = columns->events,
                     .event = columns->event,
                     .separator = separator_of(titles),
                     .hierarchy = span_find(titles, " / ")};
    const bool aligned = find_gap(&found, titles, false);
    uint32_t unknown = 0;
    for (; titles.length > 0; titles = trim_cell(&found, titles)) {
        if (found.count == MOST_COLUMNS)
            return false;
        if (span_starts_with(titles, "/ ")) {
            span_take_word(&titles);
            continue;
        }
        const ColumnKind kind = take_title(&found, &titles, aligned);
        unknown += kind == COLUMN_OTHER_TEXT;
        add_column(&found, kind);
    }
    const bool has_cost =
        columns_have(&found, COLUMN_SELF) || columns_have(&found, COLUMN_CHILDREN) ||
        columns_have(&found, COLUMN_SAMPLES) || columns_have(&found, COLUMN_PERIOD);
    /* A sentence may hold the word "Overhead" too. */
    if (!has_cost || found.first_text == found.count || (!aligned && 2 * unknown >= found.count))
        return false;
    *columns = found;
    return true;
}

const char *columns_find_symbol(Span line, char separator)
{
    for (size_t i = 0; i + MARK_LENGTH <= line.length; i++) {
        const char *at = line.text + i;
        if (at[0] == '[' && at[2] == ']' && strchr(".kguH", at[1]) &&
            (i == 0 || text_is_blank(at[-1]) || at[-1] == separator))
            return at;
    }
    return NULL;
}

bool columns_guess(Columns *columns, Span row)
{
    Columns found = {.events = 1};
    const char *symbol = columns_find_symbol(row, 0);
    Span rest = span_between(row.text, symbol ? symbol : row.text);
    double value;
    if (!span_to_percent(span_take_word(&rest), &value))
        return false;
    Span after = rest;
    if (span_to_percent(span_take_word(&after), &value)) {
        add_column(&found, COLUMN_CHILDREN);
        rest = after;
    }
    add_column(&found, COLUMN_SELF);
    after = rest;
    if (span_all_of(span_take_word(&after), "0123456789")) {
        add_column(&found, COLUMN_SAMPLES);
        rest = after;
    }
    const bool has_object = span_take_word(&rest).length > 0;
    if (span_trim(rest).length > 0)
        add_column(&found, COLUMN_COMMAND);
    if (has_object)
        add_column(&found, COLUMN_OBJECT);
    add_column(&found, COLUMN_SYMBOL);
    *columns = found;
    return true;
}

Columns columns_of_level(const Columns *columns, uint32_t level)
{
    Columns layout = *columns;
    layout.kinds[columns->first_text] = columns->kinds[columns->first_text + level];
    layout.count = columns->first_text + 1;
    return layout;
}

static Span take_word(Span *rest, bool from_end)
{
    return from_end ? span_take_last_word(rest) : span_take_word(rest);
}

static bool take_figures(const Cells *cells, ColumnKind kind, Span *rest, bool from_end)
{
    const Columns *columns = cells->columns;
    const bool is_share = kind == COLUMN_SELF || kind == COLUMN_CHILDREN;
    Span cell = columns->separator ? take_cell(columns, rest, from_end) : *rest;
    for (uint32_t i = 0; i < columns->events; i++) {
        const Span word = take_word(&cell, from_end);
        double value = NAN;
        const bool is_figure = span_to_percent(word, &value) ||
                               ((!is_share || columns->separator) && span_to_number(word, &value));
        if (!is_figure && (kind == COLUMN_SELF || !span_equals(word, "N/A")))
            return false;
        if (columns->event == (from_end ? columns->events - 1 - i : i))
            cells->row->figures[kind] = is_figure ? value : NAN;
    }
    if (!columns->separator)
        *rest = cell;
    return true;
}

/* The objects that perf itself names with spaces: "name (deleted)" and "[JIT] tid 7". */
static Span take_last_object(Span *rest)
{
    const Span last = span_take_last_word(rest);
    Span before = *rest;
    Span first = span_take_last_word(&before);
    if (span_equals(first, "tid"))
        first = span_take_last_word(&before);
    if (!span_equals(last, "(deleted)") && !span_equals(first, "[JIT]"))
        return last;
    *rest = before;
    return span_between(first.text, span_end(last));
}

static bool take_column(const Cells *cells, uint32_t index, Span *rest, bool from_end)
{
    const ColumnKind kind = cells->columns->kinds[index];
    if (kind < COLUMN_COMMAND)
        return take_figures(cells, kind, rest, from_end);
    Span *text = &cells->row->texts[kind];
    if (cells->aligned)
        *text = take_cell(cells->columns, rest, from_end);
    else if (kind == COLUMN_OBJECT && from_end)
        *text = take_last_object(rest);
    else
        *text = take_word(rest, from_end);
    return text->length > 0;
}

/* Works inwards from both ends of the columns from `first` up to `end`. What is left belongs to the
 * column `middle`, which may therefore hold anything. */
static bool take_columns(const Cells *cells, uint32_t first, uint32_t middle, uint32_t end,
                         Span rest)
{
    for (uint32_t i = first; i < middle; i++)
        if (!take_column(cells, i, &rest, false))
            return false;
    for (uint32_t i = end; i > middle + 1; i--)
        if (!take_column(cells, i - 1, &rest, true))
            return false;
    rest = trim_cell(cells->columns, rest);
    if (middle == end)
        return rest.length == 0;
    cells->row->texts[cells->columns->kinds[middle]] = rest;
    return true;
}

/* --verbose puts an address and a letter for its origin before the symbol. */
static Span drop_address(Span before)
{
    Span rest = before;
    const bool has_address = span_take_last_word(&rest).length == 1 &&
                             span_starts_with(span_take_last_word(&rest), "0x");
    return has_address ? rest : before;
}

static bool take_row(const Cells *cells, Span line)
{
    const Columns *columns = cells->columns;
    uint32_t symbol = 0;
    while (symbol < columns->count && columns->kinds[symbol] != COLUMN_SYMBOL)
        symbol++;
    uint32_t middle = symbol;
    for (uint32_t i = 0; i < symbol; i++)
        if (columns->kinds[i] >= COLUMN_COMMAND &&
            (middle == symbol || columns->kinds[i] < columns->kinds[middle]))
            middle = i;
    if (symbol == columns->count)
        return take_columns(cells, 0, middle, symbol, line);
    const char *mark = columns_find_symbol(line, columns->separator);
    return mark &&
           take_columns(cells, 0, middle, symbol, drop_address(span_between(line.text, mark))) &&
           take_columns(cells, symbol, symbol, columns->count,
                        span_between(mark + MARK_LENGTH, span_end(line)));
}

bool columns_parse_row(const Columns *columns, Span line, ReportRow *row)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(row->figures); kind++)
        row->figures[kind] = NAN;
    for (size_t kind = 0; kind < G_N_ELEMENTS(row->texts); kind++)
        row->texts[kind] = span_of("");
    line = span_trim(line);
    return (find_gap(columns, line, false) && take_row(&(Cells){columns, true, row}, line)) ||
           take_row(&(Cells){columns, false, row}, line);
}
