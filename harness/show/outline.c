/* Decides what goes on the page of a profile. */
#include "harness/show/page.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_SYMBOLS = 25,
    USUAL_RELATIVES = 10,
    USUAL_PILES = 8,
    WAITING_SYMBOLS = 5,
    MOST_MATCHES = 5,
};

static uint32_t most_rows(const Shown *shown, uint32_t usual)
{
    return shown->options->top > 0 ? shown->options->top : usual;
}

static void add_fact(GString *line, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_fact(GString *line, const char *format, ...)
{
    if (line->len > 0)
        g_string_append(line, "   ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
}

static char *describe_total(const Page *page, const Shown *shown)
{
    const CostVector *costs = shown->costs;
    const char *unit = costs->table->unit;
    const char *event = shown->view.state == STATE_WAITING ? "waiting" : costs->table->event;
    const Figure total = page_cost(page, costs->total);
    const bool in_samples = g_str_equal(unit, UNIT_SAMPLES);
    const char *per_run = costs->runs > 1 ? " per run" : "";
    GString *line = g_string_new(NULL);
    if (costs->table->thread_dump)
        add_fact(line, "%s threads%s", total.text, per_run);
    else if (g_str_equal(unit, UNIT_PERCENT))
        add_fact(line, "shares%s%s", *event ? " of " : " only", event);
    else if (in_samples && *event && !g_str_equal(event, UNIT_SAMPLES))
        add_fact(line, "%s samples of %s%s", total.text, event, per_run);
    else
        add_fact(line, "%s %s%s", total.text, *event ? event : unit, per_run);
    if (costs->samples > 0 && !in_samples)
        add_fact(line, "%s samples", figure_cost(costs->samples, UNIT_SAMPLES).text);
    if (costs->runs > 1)
        add_fact(line, "%u runs", costs->runs);
    const double whole = shown_whole_stacks(shown);
    if (whole < 100 - 1e-6)
        add_fact(line, "%.4g%% of stacks whole", floor(whole * 10) / 10);
    return g_string_free(line, FALSE);
}

static char *describe_runs(const CostVector *costs)
{
    const Run mean = costs_mean_run(costs);
    GString *line = g_string_new(NULL);
    if (mean.wall_ns > 0) {
        add_fact(line, "wall %s", figure_cost(mean.wall_ns, UNIT_NANOSECONDS).text);
        add_fact(line, "user %s", figure_cost(mean.user_ns, UNIT_NANOSECONDS).text);
        add_fact(line, "system %s", figure_cost(mean.system_ns, UNIT_NANOSECONDS).text);
    }
    if (mean.peak_bytes > 0)
        add_fact(line, "peak memory %s", figure_cost(mean.peak_bytes, UNIT_BYTES).text);
    if (mean.lost > 0)
        add_fact(line, "%.0f samples lost", mean.lost * costs->runs);
    if (mean.throttled > 0)
        add_fact(line, "throttled %.0f times", mean.throttled * costs->runs);
    return g_string_free(line, line->len == 0);
}

static void add_facts(Page *page, const Shown *shown)
{
    g_ptr_array_add(page->facts, describe_total(page, shown));
    char *runs = describe_runs(shown->costs);
    if (runs)
        g_ptr_array_add(page->facts, runs);
    const CostView *view = &shown->view;
    if (view->focus || view->processes || view->threads)
        g_ptr_array_add(page->notes, g_strdup("The total and the shares are of the stacks that "
                                              "pass the filters."));
    if (shown->costs->table->stacks_estimated)
        g_ptr_array_add(page->notes, g_strdup("The file has no whole stacks: how a function's own "
                                              "cost divides among its callers is an estimate."));
}

static bool has_callers(const CostVector *costs)
{
    for (SymbolId id = 0; id < costs->symbol_count; id++)
        if (costs->symbols[id].inclusive > costs->symbols[id].self * (1 + 1e-9))
            return true;
    return false;
}

static void set_columns(PageSection *section, const Shown *shown, const char *noun,
                        bool by_inclusive)
{
    section->noun = noun;
    section->total = shown->costs->total;
    section->cost_title = by_inclusive ? "inclusive" : "self";
    if (has_callers(shown->costs))
        section->other_title = by_inclusive ? "self" : "inclusive";
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static PageRow symbol_row(const Shown *shown, SymbolId id)
{
    const Symbol *symbol = profile_symbol(shown->costs->table, id);
    g_autofree char *location = shown_location(shown, id);
    const char *object = last_part(symbol->object);
    return (PageRow){.name = g_strdup(symbol->name),
                     .detail = g_strconcat(object, *object && location ? "  " : "",
                                           location ? last_part(location) : "", NULL),
                     .spread = NAN};
}

/* A group keeps its whole name; a source line needs no folder. */
static PageRow label_row(const Shown *shown, const char *label)
{
    const char *name = shown->options->by ? label : last_part(label);
    return (PageRow){g_strdup(*name ? name : SYMBOL_UNKNOWN), g_strdup(""), .spread = NAN};
}

/* Self costs add up, so the rows that are left out have a share; inclusive ones do not. */
static void describe_rest(PageSection *section, uint32_t count, double self, bool by_inclusive)
{
    if (count > 0 && by_inclusive)
        section->rest = g_strdup_printf("and %u more", count);
    else if (count > 0)
        section->rest = g_strdup_printf("and %u more, together %s", count,
                                        figure_share(self / section->total).text);
}

static void add_symbols(PageSection *section, const Shown *shown, const SymbolId *ids,
                        uint32_t count, uint32_t most)
{
    const bool by_inclusive = shown->options->inclusive;
    set_columns(section, shown, "symbol", by_inclusive);
    uint32_t left_out = 0;
    double left_self = 0;
    for (uint32_t i = 0; i < count; i++) {
        const SymbolCost *cost = &shown->costs->symbols[ids[i]];
        if (cost->self == 0 && !by_inclusive && !shown->options->symbol)
            continue;
        if (section->rows->len == most) {
            left_out++;
            left_self += cost->self;
            continue;
        }
        PageRow row = symbol_row(shown, ids[i]);
        row.cost = by_inclusive ? cost->inclusive : cost->self;
        row.other = by_inclusive ? cost->self : cost->inclusive;
        row.spread = costs_spread(shown->costs,
                                  by_inclusive ? cost->inclusive_by_batch : cost->self_by_batch);
        g_array_append_val(section->rows, row);
    }
    describe_rest(section, left_out, left_self, by_inclusive);
}

/* One table of a tally. Its items are symbols unless it has labels. */
typedef struct {
    const char *heading;
    const char *noun;
    Tally *tally;
    bool labelled;
    bool by_inclusive;
    uint32_t most;
} Listing;

static void add_listing(Page *page, const Shown *shown, Listing listing, const char *subject,
                        uint32_t owner)
{
    uint32_t count;
    const TallyRow *rows = tally_rows(listing.tally, owner, listing.by_inclusive, &count);
    if (count == 0)
        return;
    PageSection *section = page_add_section(page, listing.heading, g_strdup(subject));
    set_columns(section, shown, listing.noun, listing.by_inclusive);
    double left_self = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i >= listing.most) {
            left_self += rows[i].self;
            continue;
        }
        PageRow row = listing.labelled ? label_row(shown, tally_label(listing.tally, rows[i].item))
                                       : symbol_row(shown, rows[i].item);
        row.cost = listing.by_inclusive ? rows[i].inclusive : rows[i].self;
        row.other = listing.by_inclusive ? rows[i].self : rows[i].inclusive;
        g_array_append_val(section->rows, row);
    }
    describe_rest(section, count - section->rows->len, left_self, listing.by_inclusive);
}

static void add_relatives(Page *page, const Shown *shown)
{
    const uint32_t most = most_rows(shown, USUAL_RELATIVES);
    g_autoptr(Tally) callers = tally_callers(shown->costs);
    g_autoptr(Tally) callees = tally_callees(shown->costs);
    for (guint i = 0; i < MIN(shown->symbols->len, (guint)MOST_MATCHES); i++) {
        const SymbolId id = g_array_index(shown->symbols, SymbolId, i);
        const char *name = profile_symbol(shown->costs->table, id)->name;
        g_autoptr(Tally) lines = tally_lines(shown->costs, id);
        const Listing listings[] = {{"Callers of", "caller", callers, false, true, most},
                                    {"Callees of", "callee", callees, false, true, most},
                                    {"Lines of", "line", lines, true, true, most}};
        add_symbols(page_add_section(page, NULL, NULL), shown, &id, 1, 1);
        for (size_t k = 0; k < G_N_ELEMENTS(listings); k++)
            add_listing(page, shown, listings[k], name, id);
    }
    if (shown->symbols->len > MOST_MATCHES)
        g_ptr_array_add(page->notes, g_strdup_printf("%u more symbols match; narrow the pattern.",
                                                     shown->symbols->len - MOST_MATCHES));
}

static void add_groups(Page *page, const Shown *shown)
{
    static const char *const nouns[] = {
        [GROUP_OBJECT] = "object", [GROUP_COMMAND] = "command", [GROUP_THREAD] = "thread"};
    g_autoptr(Tally) groups = tally_groups(shown->costs, shown->grouping);
    const Listing listing = {NULL, nouns[shown->grouping],    groups,
                             true, shown->options->inclusive, most_rows(shown, USUAL_SYMBOLS)};
    add_listing(page, shown, listing, NULL, 0);
    if (shown->grouping != GROUP_OBJECT && page->sections->len > 0)
        ((PageSection *)page->sections->pdata[0])->other_title = NULL;
}

static void add_ranking(PageSection *section, const Shown *shown, uint32_t most)
{
    add_symbols(section, shown, (const SymbolId *)(void *)shown->symbols->data, shown->symbols->len,
                most);
}

static bool has_waiting(const Profile *profile)
{
    for (StackId id = 0; id < profile->stacks->len; id++)
        if (profile_stack(profile, id)->origin->state == STATE_WAITING)
            return true;
    return false;
}

static void add_waiting(Page *page, const Shown *running)
{
    Options options = *running->options;
    options.waiting = true;
    g_autoptr(Shown) shown = shown_new(&options, running->profile, NULL);
    if (!shown)
        return;
    char *total =
        g_strdup_printf("%s%s; --waiting shows more", page_cost(page, shown->costs->total).text,
                        shown->costs->runs > 1 ? " per run" : "");
    add_ranking(page_add_section(page, "Waiting:", total), shown, WAITING_SYMBOLS);
}

Page *page_of_profile(const Shown *shown)
{
    const Options *options = shown->options;
    Page *page = page_new(shown->title, shown->profile);
    add_facts(page, shown);
    if (options->symbol) {
        add_relatives(page, shown);
    } else if (options->by) {
        add_groups(page, shown);
    } else {
        const bool dump = shown->profile->thread_dump;
        add_ranking(page_add_section(page, NULL, NULL), shown,
                    most_rows(shown, dump ? USUAL_RELATIVES : USUAL_SYMBOLS));
        if (dump)
            page_add_piles(page, shown, most_rows(shown, USUAL_PILES));
        if (!options->waiting && !shown->view.both_states && has_waiting(shown->profile))
            add_waiting(page, shown);
    }
    return page;
}
