/* The report for a terminal or a log. */
#include "harness/report/wording.h"
#include "harness/report/writers.h"

enum {
    MOST_REGRESSIONS = 10,
    MOST_QUIET_FINDINGS = 5, /* of each kind */
    NARROWEST_NAME = 24,
    WIDEST_ALIGNED_NAME = 32, /* of a workload */
    WIDEST_SUBJECT = 72,
    WIDEST_LOCATION = 40,
    VIA_INDENT = 4,
};

#define TOUCHED_MARK "[" WORDING_TOUCHED "]"

typedef struct {
    size_t label;
    size_t name;
    size_t total;
} HeadlineColumns;

typedef struct {
    size_t subject;
    size_t base;
    size_t new_value;
    size_t change;
    size_t interval; /* with its brackets and the space before them */
    size_t location;
} FindingColumns;

static void widen(size_t *column, size_t width)
{
    *column = MAX(*column, width);
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void leave_gap(GString *out)
{
    if (out->len > 0 && !g_str_has_suffix(out->str + out->len - MIN(out->len, 2), "\n\n"))
        g_string_append_c(out, '\n');
}

static const char *colour_of(Outcome outcome, const TextStyle *style)
{
    switch (outcome) {
    case OUTCOME_FAILED:
    case OUTCOME_ERROR:
        return style->red;
    case OUTCOME_INCONCLUSIVE:
    case OUTCOME_SKIPPED:
        return style->yellow;
    case OUTCOME_NEW:
        return style->cyan;
    default:
        return style->green;
    }
}

static void write_label(GString *out, Outcome outcome, size_t width, const TextStyle *style)
{
    g_string_append_printf(out, "%s%s%-*s%s  ", style->bold, colour_of(outcome, style), (int)width,
                           outcome_label(outcome), style->reset);
}

static void write_headline(GString *out, const WorkloadWords *words, HeadlineColumns columns,
                           const TextStyle *style)
{
    g_autoptr(GString) line = g_string_new(NULL);
    text_append_left(line, words->name, columns.name);
    g_string_append(line, "   ");
    text_append_left(line, words->total, columns.total);
    const size_t used = MAX(columns.label, strlen(outcome_label(words->outcome))) + 2 +
                        text_width(line->str) + 3 + text_width(words->effort) + 2;
    const bool fits = used + text_width(words->against) <= style->width;

    write_label(out, words->outcome, columns.label, style);
    g_string_append(out, line->str);
    if (*words->effort || *words->against) {
        const char *separator = !fits ? "\n  " : *words->effort ? ", " : "";
        g_string_append_printf(out, "   %s%s%s%s%s", style->dim, words->effort,
                               *words->against ? separator : "", words->against, style->reset);
    }
    end_line(out);
}

static void measure_finding(FindingColumns *columns, const Comparison *comparison,
                            const Finding *finding)
{
    g_auto(FindingWords) words = wording_finding(comparison, finding);
    g_autofree char *location = wording_location(&finding->place);
    g_autofree char *subject = text_shorten(words.subject, WIDEST_SUBJECT);
    widen(&columns->subject, text_width(subject));
    widen(&columns->base, text_width(words.base.text));
    widen(&columns->new_value, text_width(words.new_value.text));
    widen(&columns->change, text_width(words.change.text));
    widen(&columns->interval, *words.interval ? text_width(words.interval) + 3 : 0);
    widen(&columns->location, *location ? MIN(text_width(location), WIDEST_LOCATION) + 3 : 0);
}

/* A name matters more than a location, which then goes to the next line. */
static void fit_subject(FindingColumns *columns, size_t indent, const TextStyle *style)
{
    const size_t figures = indent + 3 + columns->base + 3 + columns->new_value + 2 +
                           columns->change + columns->interval;
    const size_t room = MAX(style->width, figures + NARROWEST_NAME) - figures;
    if (columns->subject + columns->location > room)
        columns->location = 0;
    columns->subject = MIN(columns->subject, room);
}

/* `emphasis` and `colour` start styles that `reset` ends. */
static void write_figures(GString *out, const FindingWords *words, const FindingColumns *columns,
                          const char *emphasis, const char *colour, const char *reset)
{
    g_autofree char *subject = text_shorten(words->subject, columns->subject);
    g_string_append(out, emphasis);
    text_append_left(out, subject, columns->subject);
    g_string_append_printf(out, "%s   ", reset);
    text_append_right(out, words->base.text, columns->base);
    g_string_append(out, " → ");
    text_append_right(out, words->new_value.text, columns->new_value);
    g_string_append_printf(out, "  %s%s", emphasis, colour);
    text_append_right(out, words->change.text, columns->change);
    g_string_append(out, reset);
    g_autofree char *interval = g_strdup_printf(" (%s)", words->interval);
    text_append_left(out, *words->interval ? interval : "", columns->interval);
}

static void write_location(GString *out, const Place *place, const TextStyle *style)
{
    g_autofree char *location = wording_location(place);
    g_autofree char *shown = text_shorten(location, WIDEST_LOCATION);
    if (*shown)
        g_string_append_printf(out, "   %s%s%s", style->cyan, shown, style->reset);
}

static void write_touched_mark(GString *out, const TextStyle *style)
{
    g_string_append_printf(out, "%s%s" TOUCHED_MARK "%s", style->bold, style->yellow, style->reset);
}

/* Returns the columns that it took. */
static size_t write_caller(GString *out, const Place *place, const TextStyle *style)
{
    if (!place) {
        g_string_append(out, "…");
        return 1;
    }
    g_autofree char *whole_location = wording_location(place);
    g_autofree char *location = text_shorten(whole_location, WIDEST_LOCATION);
    const size_t trailer = (*location ? text_width(location) + 3 : 0) +
                           (place->touched ? strlen(TOUCHED_MARK) + 1 : 0);
    const size_t taken = VIA_INDENT + 2 + trailer;
    g_autofree char *name =
        text_shorten(place->name, MAX(style->width, taken + NARROWEST_NAME) - taken);
    g_string_append_printf(out, "%s%s%s", place->touched ? style->bold : "", name, style->reset);
    if (*location)
        g_string_append_printf(out, " (%s%s%s)", style->cyan, location, style->reset);
    if (place->touched) {
        g_string_append_c(out, ' ');
        write_touched_mark(out, style);
    }
    return text_width(name) + trailer;
}

static void write_via(GString *out, const Finding *finding, const TextStyle *style)
{
    g_autoptr(GPtrArray) callers = wording_via(finding);
    size_t used = VIA_INDENT;
    g_string_append_printf(out, "%*s", VIA_INDENT, "");
    for (guint i = 0; i < callers->len; i++) {
        g_autoptr(GString) caller = g_string_new(NULL);
        const size_t width = write_caller(caller, callers->pdata[i], style);
        if (i > 0 && used + 3 + width > style->width) {
            g_string_append_printf(out, "\n%*s← ", VIA_INDENT, "");
            used = VIA_INDENT + 2;
        } else if (i > 0) {
            g_string_append(out, " ← ");
            used += 3;
        }
        g_string_append(out, caller->str);
        used += width;
    }
    end_line(out);
}

static void write_regression(GString *out, const Comparison *comparison, const Finding *finding,
                             const FindingColumns *columns, const TextStyle *style)
{
    g_auto(FindingWords) words = wording_finding(comparison, finding);
    g_string_append(out, "  ");
    write_figures(out, &words, columns, style->bold, style->red, style->reset);
    if (columns->location > 0)
        write_location(out, &finding->place, style);
    end_line(out);

    g_autoptr(GString) remarks = g_string_new(NULL);
    if (columns->location == 0)
        write_location(remarks, &finding->place, style);
    if (*words.context)
        g_string_append_printf(remarks, "   %s", words.context);
    if (finding->place.touched)
        write_touched_mark(g_string_append(remarks, "   "), style);
    if (remarks->len > 0)
        g_string_append_printf(out, " %s\n", remarks->str);
    if (*words.via_lead) {
        g_string_append_printf(out, "    %s\n", words.via_lead);
        write_via(out, finding, style);
    }
}

void text_write_finding(GString *out, const Comparison *comparison, const Finding *finding,
                        const TextStyle *style)
{
    FindingColumns columns = {0};
    measure_finding(&columns, comparison, finding);
    fit_subject(&columns, 2, style);
    write_regression(out, comparison, finding, &columns, style);
}

static void write_regressions(GString *out, const WorkloadResult *workload, const TextStyle *style)
{
    g_autoptr(GPtrArray) findings = wording_findings(workload, FINDING_REGRESSION);
    const guint shown = MIN(findings->len, (guint)MOST_REGRESSIONS);
    FindingColumns columns = {0};
    for (guint i = 0; i < shown; i++)
        measure_finding(&columns, workload->comparison, findings->pdata[i]);
    fit_subject(&columns, 2, style);
    for (guint i = 0; i < shown; i++) {
        leave_gap(out);
        write_regression(out, workload->comparison, findings->pdata[i], &columns, style);
        leave_gap(out);
    }
    if (shown < findings->len)
        g_string_append_printf(out, "  … and %u more; --format json lists them all\n\n",
                               findings->len - shown);
}

static void write_quiet_findings(GString *out, const WorkloadResult *workload,
                                 const TextStyle *style)
{
    g_autoptr(GPtrArray) improved = wording_findings(workload, FINDING_IMPROVEMENT);
    g_autoptr(GPtrArray) moved = wording_findings(workload, FINDING_MOVED);
    const GPtrArray *const lists[] = {improved, moved};
    FindingColumns columns = {0};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < MIN(lists[list]->len, (guint)MOST_QUIET_FINDINGS); i++)
            measure_finding(&columns, workload->comparison, lists[list]->pdata[i]);
    fit_subject(&columns, strlen("  improved  "), style);

    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < MIN(lists[list]->len, MOST_QUIET_FINDINGS + 1U); i++) {
            const Finding *finding = lists[list]->pdata[i];
            g_auto(FindingWords) words = wording_finding(workload->comparison, finding);
            g_autofree char *detail = text_safe(finding->detail);
            g_string_append_printf(out, "  %s%-10s", style->dim, words.kind);
            if (i == MOST_QUIET_FINDINGS) {
                g_string_append_printf(out, "… and %u more", lists[list]->len - i);
            } else {
                write_figures(out, &words, &columns, "", "", "");
                const char *callees = !finding->inclusive ? ""
                                      : *detail           ? WORDING_INCLUSIVE "; "
                                                          : WORDING_INCLUSIVE;
                g_string_append_printf(out, "   %s%s", callees, detail);
            }
            g_string_append(out, style->reset);
            end_line(out);
        }
    }
}

static void write_workload(GString *out, const WorkloadResult *workload, HeadlineColumns columns,
                           const TextStyle *style)
{
    g_auto(WorkloadWords) words = wording_workload(workload);
    write_headline(out, &words, columns, style);
    if (*words.message)
        g_string_append_printf(out, "  %s\n", words.message);
    for (guint i = 0; i < words.output->len; i++) {
        g_string_append_printf(out, "  %s│%s %s", style->dim, style->reset,
                               (const char *)words.output->pdata[i]);
        end_line(out);
    }
    write_regressions(out, workload, style);
    write_quiet_findings(out, workload, style);
    for (guint i = 0; i < words.remarks->len; i++)
        g_string_append_printf(out, "  %s\n", (const char *)words.remarks->pdata[i]);
    if (*words.next_command)
        g_string_append_printf(out, "  %s %s%s%s\n", words.next_reason, style->bold,
                               words.next_command, style->reset);
}

void text_write_workload(GString *out, const WorkloadResult *workload, const TextStyle *style)
{
    write_workload(out, workload, (HeadlineColumns){0}, style);
}

static HeadlineColumns measure_headlines(const Result *result)
{
    HeadlineColumns columns = {0};
    for (guint i = 0; i < result->workloads->len; i++) {
        g_auto(WorkloadWords) words = wording_workload(result->workloads->pdata[i]);
        widen(&columns.label, strlen(outcome_label(words.outcome)));
        widen(&columns.name, MIN(text_width(words.name), WIDEST_ALIGNED_NAME));
        widen(&columns.total, text_width(words.total));
    }
    return columns;
}

void text_write(GString *out, const Result *result, const TextStyle *style)
{
    const HeadlineColumns columns = measure_headlines(result);
    g_autoptr(GPtrArray) order = outcome_order(result);
    for (guint i = 0; i < order->len; i++) {
        leave_gap(out);
        write_workload(out, order->pdata[i], columns, style);
    }
    if (result->notes->len > 0)
        leave_gap(out);
    for (guint i = 0; i < result->notes->len; i++) {
        g_autofree char *note = text_safe(result->notes->pdata[i]);
        g_string_append_printf(out, "%s\n", note);
    }
    if (order->len != 1 || result->shard > 0 ||
        outcome_of_workload(order->pdata[0]) == OUTCOME_SKIPPED) {
        g_autofree char *tally = outcome_tally(result);
        leave_gap(out);
        write_label(out, outcome_of_result(result), 0, style);
        g_string_append_printf(out, "%s\n", tally);
    }
    if (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
}
