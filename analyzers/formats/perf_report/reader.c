/* The output of `perf report --stdio`: for each event, or group of events, a header and a table. */
#include "analyzers/formats/perf_report/pasted.h"
#include "analyzers/formats/perf_report/section.h"

#include <math.h>

enum {
    LEVEL_INDENT = 3, /* of --hierarchy */
    MOST_IN_GROUP = 256,
};

typedef struct {
    Reading *reading;
    Forest *forest;
    Pasted *pasted;      /* once the white space is known to be collapsed */
    GPtrArray *sections; /* Section * */
    guint current;       /* the table in hand fills the sections from here on */
    Columns columns;
    /* Values that rows lack: those that perf filtered on, and the outer levels of a hierarchy. */
    Span implied[COLUMN_KINDS];
    size_t level_base; /* where the outermost rows of a hierarchy have their percent sign */
    bool in_row;
    uint32_t blanks;
    double lost;
} Reader;

static bool take_prefix(Span *text, const char *prefix)
{
    if (!span_starts_with(*text, prefix))
        return false;
    *text = span_trim(span_between(text->text + strlen(prefix), span_end(*text)));
    return true;
}

static Section *section_at(const Reader *reader, guint index)
{
    return reader->sections->pdata[index];
}

static void imply(Reader *reader, ColumnKind kind, Span text)
{
    reader->implied[kind] =
        (Span){profile_text(reader->reading->profile, text.text, text.length), text.length};
}

/* A group's trees are those of its first event. */
static void end_row(Reader *reader)
{
    if (!reader->in_row)
        return;
    GArray *entries = section_at(reader, reader->current)->entries;
    ReportEntry *entry = &g_array_index(entries, ReportEntry, entries->len - 1);
    const double share = isnan(entry->children) ? entry->self : entry->children;
    const bool is_function =
        columns_have(&reader->columns, COLUMN_SYMBOL) || reader->implied[COLUMN_SYMBOL].length > 0;
    entry->tree = forest_end_tree(reader->forest, share, is_function && entry->self > 0);
    reader->in_row = false;
}

static void end_table(Reader *reader)
{
    end_row(reader);
    for (guint i = reader->current; i < reader->sections->len; i++)
        section_at(reader, i)->complete = true;
}

/* `events` is one name, or a list such as "anon group { cycles, instructions }". */
static void start_sections(Reader *reader, Span events)
{
    const char *brace = span_find(events, "{ ");
    if (brace && span_ends_with(events, " }"))
        events = span_between(brace + 1, span_end(events) - 1);
    reader->current = reader->sections->len;
    reader->columns.events = 0;
    for (const char *comma = events.text; comma && reader->columns.events < MOST_IN_GROUP;) {
        comma = span_find(events, ", ");
        const Span name = span_between(events.text, comma ? comma : span_end(events));
        g_ptr_array_add(reader->sections, section_new(span_trim(name)));
        reader->columns.events++;
        events = span_between(comma ? comma + 1 : span_end(events), span_end(events));
    }
}

/* "89K" and the like; 0 for anything else. */
static double parse_count(Span word)
{
    static const char units[] = {'K', 'M', 'G'};
    const char *unit = word.length > 0 ? memchr(units, span_end(word)[-1], sizeof units) : NULL;
    uint64_t count;
    if (!span_to_integer((Span){word.text, word.length - (unit != NULL)}, &count))
        return 0;
    return (double)count * (unit ? pow(1000, (double)(unit - units + 1)) : 1);
}

/* "7K of event 'cycles'", or in old versions "7K cycles". A group's count is of all its events. */
static void read_samples(Reader *reader, Span text)
{
    const double samples = parse_count(span_take_word(&text));
    const char *open = span_find(text, "'");
    const char *close = span_find_last(text, "'");
    start_sections(reader, open != close ? span_between(open + 1, close) : text);
    if (reader->columns.events == 1)
        section_at(reader, reader->current)->samples = samples;
}

static bool read_header(Reader *reader, Span text)
{
    const char *count = span_find(text, "Event count (approx.):");
    if (take_prefix(&text, "Samples:") || take_prefix(&text, "Events:")) {
        read_samples(reader, text);
    } else if (take_prefix(&text, "Total Lost Samples:")) {
        reader->lost = parse_count(text);
    } else if (take_prefix(&text, "comm:")) {
        imply(reader, COLUMN_COMMAND, text);
    } else if (take_prefix(&text, "dso:")) {
        imply(reader, COLUMN_OBJECT, text);
    } else if (take_prefix(&text, "symbol:")) {
        imply(reader, COLUMN_SYMBOL, text);
    } else if (!count) {
        return columns_from_titles(&reader->columns, text);
    }
    if (count && reader->columns.events == 1) {
        Span rest = span_between(strchr(count, ':') + 1, span_end(text));
        section_at(reader, reader->current)->total = parse_count(span_take_word(&rest));
    }
    return true;
}

static void add_row(Reader *reader, Section *section, ReportRow *row)
{
    const Columns *columns = &reader->columns;
    for (size_t kind = 0; kind < COLUMN_KINDS; kind++)
        if (row->texts[kind].length == 0 && reader->implied[kind].length > 0)
            row->texts[kind] = reader->implied[kind];
    section_add_row(section, reader->reading->profile, row);
    section->symbol_first = columns->kinds[columns->first_text] == COLUMN_SYMBOL &&
                            reader->implied[COLUMN_COMMAND].length == 0;
    section->complete = columns->first_text > 0 && row->figures[columns->kinds[0]] == 0;
}

/* Chooses the layout of a row in a hierarchy, and tells whether it is of the innermost level. */
static bool choose_level(Reader *reader, Span line, Columns *layout)
{
    const char *sign = span_find(line, "%");
    const size_t column = sign ? (size_t)(sign - line.text) : 0;
    if (reader->level_base == 0)
        reader->level_base = column;
    const size_t level =
        column > reader->level_base ? (column - reader->level_base) / LEVEL_INDENT : 0;
    const uint32_t innermost = layout->count - layout->first_text - 1;
    *layout = columns_of_level(layout, (uint32_t)MIN(level, innermost));
    return level >= innermost;
}

static bool read_row(Reader *reader, Span line)
{
    if (reader->columns.count == 0 && !columns_guess(&reader->columns, line))
        return false;
    if (reader->sections->len == 0)
        start_sections(reader, span_of(""));
    Columns layout = reader->columns;
    const bool innermost = !layout.hierarchy || choose_level(reader, line, &layout);
    ReportRow row;
    if (!columns_parse_row(&layout, line, &row))
        return false;
    end_row(reader);
    if (!innermost) {
        imply(reader, layout.kinds[layout.first_text], row.texts[layout.kinds[layout.first_text]]);
        return true;
    }
    do
        add_row(reader, section_at(reader, reader->current + layout.event), &row);
    while (++layout.event < layout.events && columns_parse_row(&layout, line, &row));
    reader->in_row = true;
    return true;
}

static bool starts_with_percent(Span text)
{
    double value;
    return span_to_percent(span_take_word(&text), &value);
}

/* Rows copied from perf's interactive browser start with a sign that they can be unfolded. */
static Span drop_fold_sign(Span line)
{
    Span rest = line;
    const Span sign = span_take_word(&rest);
    return span_equals(sign, "+") || span_equals(sign, "-") ? rest : line;
}

static bool read_data(Reader *reader, Span line)
{
    if (reader->in_row && forest_add_drawing(reader->forest, line))
        return true;
    if (read_row(reader, drop_fold_sign(line)))
        return true;
    return reader->in_row && !starts_with_percent(line) && forest_add_frame(reader->forest, line);
}

static void read_line(Reader *reader, Span line)
{
    Span text = span_trim(line);
    if (take_prefix(&text, "#")) {
        end_table(reader);
        read_header(reader, text);
    } else if (read_data(reader, line)) {
        reading_used_line(reader->reading);
        for (guint i = reader->current; i < reader->sections->len; i++)
            section_at(reader, i)->last_line = reader->reading->line.number;
    } else if (starts_with_percent(text) || span_starts_with(text, "|") ||
               (reader->in_row && span_starts_with(text, "--"))) {
        /* What follows may belong to a row that was not understood. */
        end_row(reader);
        reading_broken_line(reader->reading);
    } else if (reader->in_row || !read_header(reader, text)) {
        reading_skip_line(reader->reading);
    }
}

static void read_lines(Reader *reader)
{
    while (reading_next_line(reader->reading)) {
        Span line = {reader->reading->line.text, reader->reading->line.length};
        if (span_trim(line).length == 0) {
            if (++reader->blanks == 2)
                end_table(reader);
            continue;
        }
        reader->blanks = 0;
        if (!reader->pasted && pasted_is_collapsed(line))
            reader->pasted = pasted_new();
        if (!reader->pasted) {
            read_line(reader, line);
            continue;
        }
        for (pasted_feed(reader->pasted, line); pasted_next_line(reader->pasted, &line);)
            read_line(reader, line);
    }
    end_row(reader);
}

static bool deliver(Reader *reader, GError **error)
{
    const guint count = reader->sections->len;
    if (count == 0)
        return true;
    g_autofree const char **names = g_new(const char *, count);
    guint usual = 0;
    for (guint i = count; i-- > 0;) {
        names[i] = section_at(reader, i)->event;
        if (section_at(reader, i)->entries->len > 0)
            usual = i;
    }
    const int chosen = reading_choose_event(reader->reading, names, count, usual, error);
    profile_add_run(reader->reading->profile)->lost = reader->lost;
    return chosen >= 0 && section_deliver(section_at(reader, (guint)chosen), reader->forest,
                                          reader->reading, error);
}

static bool read_report(Reading *reading, GError **error)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);
    Reader reader = {.reading = reading, .forest = forest_new(), .sections = sections};
    read_lines(&reader);
    const bool read = deliver(&reader, error);
    forest_free(reader.forest);
    pasted_free(reader.pasted);
    return read;
}

static Match recognise(const Head *head)
{
    Match match = MATCH_NONE;
    for (const char *const *line = head->lines; *line && !head->binary; line++) {
        Span text = span_trim(span_of(*line));
        Columns columns = {0};
        if (span_find(text, "# Event count (approx.):") || pasted_is_run_together(text) ||
            (take_prefix(&text, "#") && columns_from_titles(&columns, text) &&
             columns_have(&columns, COLUMN_SELF)))
            return MATCH_CERTAIN;
        if (starts_with_percent(drop_fold_sign(text)) &&
            columns_guess(&columns, drop_fold_sign(text)))
            match = MATCH_LIKELY;
    }
    return match;
}

const Format format_perf_report = {"perf report --stdio", recognise, read_report};
