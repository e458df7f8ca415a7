#include "harness/history/chapter.h"

enum {
    MOST_SPARKS = 30,
    COST_WIDTH = 10,
    CHANGE_WIDTH = 9,
    SHARE_WIDTH = 7,
    NARROWEST_NAME = 20,
    MOST_STEPS_OF_A_COMMIT = 6,
};

/* A sparkline spans at least this part of its peak, so that noise looks flat. */
static const double LEAST_SPAN = 0.3;

typedef struct {
    GString *out;
    const TextStyle *style;
    const Chapter *chapter;
    const Series *series;
    size_t name_width;
} Sheet;

G_GNUC_PRINTF(2, 3) static void append_safe(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_safe(text);
    g_string_append(out, safe);
}

static const char *name_of(const Trend *trend)
{
    return trend->name ? trend->name : "total";
}

static guint spark_count(const Series *series)
{
    return MIN(series->versions->len, (guint)MOST_SPARKS);
}

static void fit_name(Sheet *sheet, const Trend *trend)
{
    const size_t figures = spark_count(sheet->series) + 2 * COST_WIDTH + CHANGE_WIDTH + 8;
    const size_t room = MAX(sheet->style->width, figures + NARROWEST_NAME) - figures;
    g_autofree char *name = text_shorten(name_of(trend), room);
    sheet->name_width = MAX(sheet->name_width, text_width(name));
}

static void append_name(const Sheet *sheet, const Trend *trend)
{
    g_autofree char *name = text_shorten(name_of(trend), sheet->name_width);
    text_append_left(sheet->out, name, sheet->name_width);
}

static void append_cost(const Sheet *sheet, const Trend *trend, guint version)
{
    text_append_right(sheet->out,
                      figure_cost(trend_cost(trend, version).value, sheet->series->unit).text,
                      COST_WIDTH);
}

static void append_change(const Sheet *sheet, const Shift *shift)
{
    const double change = shift_change(shift);
    const bool appeared = isnan(change) && trend_cost(shift->trend, shift->to).value > 0;
    const Figure figure = isnan(change) ? (Figure){""} : figure_change(change);
    text_append_right(sheet->out, appeared ? "new" : figure.text, CHANGE_WIDTH);
}

static void append_shift(const Sheet *sheet, const Shift *shift)
{
    append_cost(sheet, shift->trend, shift->from);
    g_string_append(sheet->out, " →");
    append_cost(sheet, shift->trend, shift->to);
    append_change(sheet, shift);
}

/* In a long history, a mark is the mean of several versions. */
static void append_sparkline(const Sheet *sheet, const Trend *trend)
{
    static const char *const marks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const guint count = spark_count(sheet->series);
    const guint versions = sheet->series->versions->len;
    double means[MOST_SPARKS] = {0};
    double low = INFINITY;
    double high = 0;
    for (guint mark = 0; mark < count; mark++) {
        const guint first = mark * versions / count;
        const guint end = (mark + 1) * versions / count;
        for (guint version = first; version < end; version++)
            means[mark] += trend_cost(trend, version).value / (end - first);
        low = fmin(low, means[mark]);
        high = fmax(high, means[mark]);
    }
    const double span = fmax(high - low, LEAST_SPAN * high);
    const size_t top = G_N_ELEMENTS(marks) - 1;
    g_string_append(sheet->out, sheet->style->cyan);
    for (guint mark = 0; mark < count; mark++) {
        const double height = fmin(span > 0 ? (means[mark] - low) / span : 0, 1);
        g_string_append(sheet->out, marks[lround(height * (double)top)]);
    }
    g_string_append(sheet->out, sheet->style->reset);
}

static void write_heading(const Sheet *sheet, const char *name)
{
    const Series *series = sheet->series;
    const guint count = series->versions->len;
    g_string_append(sheet->out, sheet->style->bold);
    append_safe(sheet->out, "%s on %s", name, series->machine);
    g_string_append_printf(sheet->out, "%s\n", sheet->style->reset);
    append_safe(sheet->out, "%u version%s, %s to %s; %s%s per %s", count, count == 1 ? "" : "s",
                series_version(series, 0)->date, series_version(series, count - 1)->date,
                *series->event ? series->event : series->unit,
                series->inclusive ? " with callees" : "",
                series->per_operation ? "operation" : "run");
    if (series->cause)
        g_string_append_printf(sheet->out, "\nThe series starts anew at %.7s, where %s.",
                               series_version(series, 0)->commit, series->cause);
    g_string_append(sheet->out, "\n\n");
}

static void write_rows(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->chapter->rows->len; i++) {
        const Shift whole = {sheet->chapter->rows->pdata[i], 0, sheet->series->versions->len - 1};
        g_string_append(sheet->out, "  ");
        append_name(sheet, whole.trend);
        g_string_append(sheet->out, "  ");
        append_sparkline(sheet, whole.trend);
        append_shift(sheet, &whole);
        g_string_append_c(sheet->out, '\n');
    }
}

static void write_versions(const Sheet *sheet, const Trend *trend)
{
    g_string_append_c(sheet->out, '\n');
    for (guint i = 0; i < sheet->series->versions->len; i++) {
        const Version *version = series_version(sheet->series, i);
        const double total = trend_cost(sheet->series->trends->pdata[0], i).value;
        append_safe(sheet->out, "  %.7s  %s", version->commit, version->date);
        append_cost(sheet, trend, i);
        if (i > 0)
            append_change(sheet, &(Shift){trend, i - 1, i});
        else
            text_append_right(sheet->out, "", CHANGE_WIDTH);
        text_append_right(sheet->out, figure_share(trend_cost(trend, i).value / total).text,
                          SHARE_WIDTH);
        append_safe(sheet->out, " of the run  %s", version->subject);
        g_string_append_c(sheet->out, '\n');
    }
}

static void write_title(const Sheet *sheet, const GArray *shifts, const char *title)
{
    if (shifts->len > 0)
        g_string_append_printf(sheet->out, "\n%s%s%s\n", sheet->style->bold, title,
                               sheet->style->reset);
}

static void write_steps(const Sheet *sheet)
{
    const GArray *steps = sheet->chapter->steps;
    write_title(sheet, steps, "Steps");
    for (guint i = 0, shown = 0; i < steps->len; i++, shown++) {
        const Shift *step = &g_array_index(steps, Shift, i);
        if (i == 0 || step[-1].to != step->to) {
            const Version *version = series_version(sheet->series, step->to);
            append_safe(sheet->out, "  %.7s  %s  %s", version->commit, version->date,
                        version->subject);
            g_string_append_c(sheet->out, '\n');
            shown = 0;
        }
        if (shown == MOST_STEPS_OF_A_COMMIT)
            g_string_append(sheet->out, "    … and more; --format json lists them all\n");
        if (shown >= MOST_STEPS_OF_A_COMMIT)
            continue;
        g_string_append(sheet->out, "    ");
        append_name(sheet, step->trend);
        g_string_append(sheet->out,
                        shift_change(step) < 0 ? sheet->style->green : sheet->style->red);
        append_shift(sheet, step);
        g_string_append_printf(sheet->out, "%s\n", sheet->style->reset);
    }
}

static void write_creep(const Sheet *sheet)
{
    const GArray *creep = sheet->chapter->creep;
    write_title(sheet, creep, "Creep: much dearer, though no one update was a step");
    for (guint i = 0; i < creep->len; i++) {
        const Shift *shift = &g_array_index(creep, Shift, i);
        g_string_append(sheet->out, "    ");
        append_name(sheet, shift->trend);
        g_string_append(sheet->out, sheet->style->yellow);
        append_shift(sheet, shift);
        g_string_append_printf(sheet->out, "%s  over %u updates, %.7s..%.7s\n", sheet->style->reset,
                               shift->to - shift->from,
                               series_version(sheet->series, shift->from)->commit,
                               series_version(sheet->series, shift->to)->commit);
    }
}

static void write_chapter(Sheet *sheet, const char *name)
{
    const Chapter *chapter = sheet->chapter;
    for (guint i = 0; i < chapter->rows->len; i++)
        fit_name(sheet, chapter->rows->pdata[i]);
    for (guint i = 0; i < chapter->steps->len; i++)
        fit_name(sheet, g_array_index(chapter->steps, Shift, i).trend);
    write_heading(sheet, name);
    write_rows(sheet);
    if (chapter->by_version)
        write_versions(sheet, chapter->rows->pdata[0]);
    write_steps(sheet);
    write_creep(sheet);
}

void log_write_text(GString *out, const Log *log, const TextStyle *style)
{
    for (guint i = 0; i < log->chapters->len; i++) {
        const Chapter *chapter = log->chapters->pdata[i];
        if (i > 0)
            g_string_append_c(out, '\n');
        write_chapter(&(Sheet){out, style, chapter, chapter->series, 0}, log->name);
    }
    for (guint i = 0; i < log->notes->len; i++) {
        if (i == 0)
            g_string_append_c(out, '\n');
        append_safe(out, "%s", (const char *)log->notes->pdata[i]);
        g_string_append_c(out, '\n');
    }
}
