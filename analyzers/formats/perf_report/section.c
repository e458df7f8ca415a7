#include "analyzers/formats/perf_report/section.h"

#include <inttypes.h>
#include <math.h>

/* The most that printing two decimals changes a percentage. */
#define ROUNDING 0.005

Section *section_new(Span event)
{
    Section *section = g_new0(Section, 1);
    section->event = g_strndup(event.text, event.length);
    section->entries = g_array_new(FALSE, FALSE, sizeof(ReportEntry));
    return section;
}

void section_free(void *section)
{
    g_free(((Section *)section)->event);
    g_array_unref(((Section *)section)->entries);
    g_free(section);
}

static const char *own(Profile *profile, Span text)
{
    return profile_text(profile, text.text, text.length);
}

static FrameId frame_of(Profile *profile, const ReportRow *row)
{
    Span name = row->texts[COLUMN_SYMBOL];
    Frame frame = {.inlined = report_take_inlined(&name)};
    report_parse_place(profile, row->texts[COLUMN_PLACE], &frame);
    const char *object = own(profile, row->texts[COLUMN_OBJECT]);
    g_autofree char *unnamed = NULL;
    if (name.length == 0) {
        unnamed = *object == '[' ? g_strdup(object) : g_strconcat("[", object, "]", NULL);
        name = span_of(*object ? unnamed : SYMBOL_UNKNOWN);
    }
    frame.symbol = profile_add_symbol(profile, own(profile, name), object, NULL);
    return profile_add_frame(profile, frame);
}

static Span command_of(const ReportRow *row)
{
    const Span task = row->texts[COLUMN_TASK];
    const char *colon = span_find(task, ":");
    return colon ? span_between(colon + 1, span_end(task)) : row->texts[COLUMN_COMMAND];
}

void section_add_row(Section *section, Profile *profile, const ReportRow *row)
{
    const double *figures = row->figures;
    section->measure = !isnan(figures[COLUMN_SELF])      ? COLUMN_SELF
                       : !isnan(figures[COLUMN_PERIOD])  ? COLUMN_PERIOD
                       : !isnan(figures[COLUMN_SAMPLES]) ? COLUMN_SAMPLES
                                                         : COLUMN_CHILDREN;
    ReportEntry entry = {.frame = frame_of(profile, row),
                         .command = own(profile, command_of(row)),
                         .self = figures[section->measure],
                         .children = figures[COLUMN_CHILDREN],
                         .samples = figures[COLUMN_SAMPLES]};
    /* A period gives the same share with more digits. */
    const double precise = 100 * figures[COLUMN_PERIOD] / section->total;
    if (section->measure == COLUMN_SELF && fabs(precise - entry.self) <= ROUNDING)
        entry.self = precise;
    g_array_append_val(section->entries, entry);
}

static ReportEntry *entry_at(const Section *section, guint index)
{
    return &g_array_index(section->entries, ReportEntry, index);
}

static double sum_self(const Section *section)
{
    double sum = 0;
    for (guint i = 0; i < section->entries->len; i++)
        sum += entry_at(section, i)->self;
    return sum;
}

/* Makes shares of the counts in a table that has no percentages of its own. */
static void derive_shares(Section *section)
{
    const double stated = section->measure == COLUMN_PERIOD ? section->total : section->samples;
    section->total = MAX(stated, sum_self(section));
    for (guint i = 0; i < section->entries->len && section->total > 0; i++) {
        ReportEntry *entry = entry_at(section, i);
        entry->self *= 100 / section->total;
        entry->tree.share = isnan(entry->children) ? entry->self : entry->children;
    }
}

static int compare_self(const void *left, const void *right)
{
    const double a = ((const ReportEntry *)left)->self;
    const double b = ((const ReportEntry *)right)->self;
    return (a > b) - (a < b);
}

/* Rows that were rounded up can add up to over 100%. The smallest, which rounding distorts most,
 * give it back, so that the rest stay as printed. False when rounding cannot be the cause. */
static bool absorb_excess(Section *section, double excess)
{
    g_array_sort(section->entries, compare_self);
    for (guint i = 0; i < section->entries->len && excess > 0; i++) {
        ReportEntry *entry = entry_at(section, i);
        const double taken = MIN(MIN(excess, ROUNDING), entry->self);
        entry->self -= taken;
        excess -= taken;
    }
    return excess < 1e-6;
}

/* Returns the samples that no row has. */
static double share_out_samples(const Section *section)
{
    double rest = section->samples;
    for (guint i = 0; i < section->entries->len; i++) {
        ReportEntry *entry = entry_at(section, i);
        if (isnan(entry->samples))
            entry->samples = section->samples * entry->self / 100;
        rest -= entry->samples;
    }
    return MAX(rest, 0);
}

static void add_remainder(const Section *section, Reading *reading, double share, double samples)
{
    Profile *profile = reading->profile;
    const FrameId frame = profile_add_named_frame(profile, SYMBOL_REMAINDER, NULL);
    profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, &frame, 1),
                       share * section->total / 100, samples);
    if (!section->complete && share > MIN(ROUNDING * (section->entries->len + 1), 1))
        reading_damage(reading,
                       "The report is cut off after line %" PRIu64 ": its rows cover only %.2f%%.",
                       section->last_line, 100 - share);
}

/* perf draws the children of each row even where --fields leaves out their column. */
static void drop_unexplained_trees(const Section *section, const Forest *forest, Profile *profile)
{
    if (!isnan(entry_at(section, 0)->children) || !forest_outweighs_rows(forest))
        return;
    for (guint i = 0; i < section->entries->len; i++)
        entry_at(section, i)->tree.count = 0;
    profile_note(profile, "The call graphs are not used: they count children, and the table does "
                          "not. Run perf report with --no-children.");
}

bool section_deliver(Section *section, Forest *forest, Reading *reading, GError **error)
{
    if (section->entries->len == 0)
        return true;
    if (section->measure == COLUMN_CHILDREN)
        return FAIL(error, ERROR_INPUT,
                    "the report has no Self column; run perf report with --no-children");
    const char *unit =
        section->measure == COLUMN_SAMPLES ? UNIT_SAMPLES : event_period_unit(section->event);
    if (section->measure != COLUMN_SELF) {
        derive_shares(section);
    } else if (section->total == 0) {
        unit = UNIT_PERCENT;
        section->total = 100;
    }
    const double covered = sum_self(section);
    if (covered > 100 && !absorb_excess(section, covered - 100))
        return FAIL(error, ERROR_INPUT,
                    "the report's rows add up to %.2f%%; give one report, with its header",
                    covered);
    profile_set_event(reading->profile, section->event, unit);
    drop_unexplained_trees(section, forest, reading->profile);
    const double other_samples = share_out_samples(section);
    const Report report = {reading, section->entries, forest, section->symbol_first};
    report_add_stacks(&report, section->total);
    if (covered < 100 - 1e-9)
        add_remainder(section, reading, 100 - covered, other_samples);
    return true;
}
