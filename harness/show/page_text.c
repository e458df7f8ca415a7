#include "harness/show/page.h"

#include <math.h>
#include <string.h>

enum {
    SHARE_WIDTH = 9, /* as wide as the title "inclusive" */
    COST_WIDTH = 10,
    SPREAD_WIDTH = 7,
    BAR_WIDTH = 10,
    EIGHTHS = 8,
    GAP = 2,
    NARROWEST_NAME = 24,
    WIDEST_DETAIL = 40,
};

/* A width of 0 leaves a column out. */
typedef struct {
    size_t cost;
    size_t spread;
    size_t name;
    size_t detail;
    double longest_bar;
} Layout;

static size_t raw_width(const char *text)
{
    g_autofree char *safe = text_safe(text);
    return text_width(safe);
}

static Layout lay_out(const Page *page, const PageSection *section, const TextStyle *style)
{
    Layout layout = {.cost = g_str_equal(page->unit, UNIT_PERCENT) ? 0 : COST_WIDTH};
    for (guint i = 0; i < section->rows->len; i++) {
        const PageRow *row = &g_array_index(section->rows, PageRow, i);
        const size_t name = raw_width(row->name);
        const size_t detail = raw_width(row->detail);
        layout.name = MAX(layout.name, name);
        layout.detail = MAX(layout.detail, MIN(detail, (size_t)WIDEST_DETAIL));
        layout.longest_bar = MAX(layout.longest_bar, row->cost);
        if (row->spread > 0)
            layout.spread = SPREAD_WIDTH;
    }
    const size_t figures = SHARE_WIDTH + layout.cost + layout.spread + GAP + BAR_WIDTH +
                           (section->other_title ? SHARE_WIDTH : 0) + GAP;
    const size_t room = MAX(style->width, figures + NARROWEST_NAME + GAP) - figures - GAP;
    /* The name matters more, and takes up to two thirds of what the two cannot share. */
    const size_t for_name =
        MAX(room - MIN(room, layout.detail), MAX(room * 2 / 3, (size_t)NARROWEST_NAME));
    layout.name = MIN(layout.name, for_name);
    layout.detail = MIN(layout.detail, room - layout.name);
    return layout;
}

static void append_bar(GString *out, double fraction)
{
    static const char *const parts[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long eighths = fraction > 0 ? MAX(lround(fraction * BAR_WIDTH * EIGHTHS), 1) : 0;
    for (int cell = 0; cell < BAR_WIDTH; cell++, eighths -= EIGHTHS)
        g_string_append(out, parts[CLAMP(eighths, 0, EIGHTHS)]);
}

static void append_share(GString *out, const PageSection *section, double cost)
{
    g_string_append_printf(out, "%*.2f%%", SHARE_WIDTH - 1,
                           section->total != 0 ? 100 * cost / section->total : 0);
}

/* The detail loses its object before its location, and is left out before it is garbled. */
static const char *fit_detail(const char *safe, size_t width)
{
    const char *location = g_strrstr(safe, "  ");
    if (text_width(safe) <= width)
        return safe;
    return location && text_width(location + GAP) <= width ? location + GAP : "";
}

static void write_row(GString *out, const Page *page, const PageSection *section,
                      const PageRow *row, const Layout *layout, const TextStyle *style)
{
    append_share(out, section, row->cost);
    if (layout->cost)
        text_append_right(out, page_cost(page, row->cost).text, layout->cost);
    if (layout->spread) {
        g_autofree char *spread = g_strdup_printf("±%.0f%%", 100 * row->spread / row->cost);
        g_string_append(out, style->dim);
        text_append_right(out, row->cost > 0 ? spread : "", layout->spread);
        g_string_append(out, style->reset);
    }
    g_string_append_printf(out, "  %s", style->cyan);
    append_bar(out, row->cost / (section->rows->len > 1 ? layout->longest_bar : section->total));
    g_string_append(out, style->reset);
    if (section->other_title)
        append_share(out, section, row->other);
    g_autofree char *name = text_shorten(row->name, layout->name);
    g_autofree char *safe = text_safe(row->detail);
    const char *detail = fit_detail(safe, layout->detail);
    g_string_append(out, "  ");
    text_append_left(out, name, *detail ? layout->name : 0);
    if (*detail)
        g_string_append_printf(out, "  %s%s%s", style->dim, detail, style->reset);
    g_string_append_c(out, '\n');
}

static void write_table(GString *out, const Page *page, const PageSection *section,
                        const TextStyle *style)
{
    const Layout layout = lay_out(page, section, style);
    g_string_append(out, style->dim);
    text_append_right(out, section->cost_title, SHARE_WIDTH);
    text_append_right(out, "", layout.cost + layout.spread + GAP + BAR_WIDTH);
    if (section->other_title)
        text_append_right(out, section->other_title, SHARE_WIDTH);
    g_string_append_printf(out, "  %s%s\n", section->noun, style->reset);
    for (guint i = 0; i < section->rows->len; i++)
        write_row(out, page, section, &g_array_index(section->rows, PageRow, i), &layout, style);
}

static void write_lines(GString *out, const GPtrArray *lines, const char *prefix,
                        const char *suffix)
{
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *safe = text_safe(lines->pdata[i]);
        g_string_append_printf(out, "%s%s%s\n", prefix, safe, suffix);
    }
}

static void write_section(GString *out, const Page *page, const PageSection *section,
                          const TextStyle *style)
{
    g_string_append_c(out, '\n');
    if (section->heading) {
        g_autofree char *subject =
            section->rows->len > 0
                ? text_shorten(section->subject, style->width - strlen(section->heading) - 1)
                : text_safe(section->subject);
        g_string_append_printf(out, "%s%s %s%s\n", style->bold, section->heading, subject,
                               style->reset);
    }
    if (section->rows->len > 0)
        write_table(out, page, section, style);
    else if (!section->heading)
        g_string_append(out, "  No samples.\n");
    write_lines(out, section->lines, "  ", "");
    if (section->rest)
        g_string_append_printf(out, "%s   %s%s\n", style->dim, section->rest, style->reset);
}

void page_write_text(GString *out, const Page *page, const TextStyle *style)
{
    g_autofree char *title = text_safe(page->title);
    g_string_append_printf(out, "%s%s%s", style->bold, title, style->reset);
    if (page->damaged)
        g_string_append_printf(out, "   %sDAMAGED%s", style->red, style->reset);
    g_string_append_c(out, '\n');
    write_lines(out, page->facts, "", "");
    for (guint i = 0; i < page->sections->len; i++)
        write_section(out, page, page->sections->pdata[i], style);
    if (page->notes->len > 0)
        g_string_append_c(out, '\n');
    write_lines(out, page->notes, page->damaged ? style->yellow : style->dim, style->reset);
}
