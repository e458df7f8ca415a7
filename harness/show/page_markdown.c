#include "harness/show/page.h"

#include <math.h>

enum {
    WIDEST_NAME = 120
};

/* Other people's text goes into code spans, without the characters that could end a span or a
 * table's cell. */
static void append_span(GString *out, const char *safe)
{
    g_autoptr(GString) text = g_string_new(safe);
    g_string_replace(text, "`", "\\x60", 0);
    g_string_replace(text, "|", "\\x7c", 0);
    if (text->len > 0)
        g_string_append_printf(out, "`%s`", text->str);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *safe = text_safe(text);
    append_span(out, safe);
}

static void write_list(GString *out, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        g_string_append(out, i == 0 ? "\n- " : "- ");
        append_text(out, lines->pdata[i]);
        g_string_append_c(out, '\n');
    }
}

static void write_table(GString *out, const Page *page, const PageSection *section)
{
    const char *other = section->other_title;
    g_string_append_printf(out, "\n| %s | per run |", section->cost_title);
    if (other)
        g_string_append_printf(out, " %s |", other);
    g_string_append_printf(out, " %s | where |\n|--:|--:|%s---|---|\n", section->noun,
                           other ? "--:|" : "");
    for (guint i = 0; i < section->rows->len; i++) {
        const PageRow *row = &g_array_index(section->rows, PageRow, i);
        g_string_append_printf(out, "| %.2f%% | %s", 100 * row->cost / section->total,
                               page_cost(page, row->cost).text);
        if (row->spread > 0)
            g_string_append_printf(out, " ±%.0f%%", 100 * row->spread / row->cost);
        if (other)
            g_string_append_printf(out, " | %.2f%%", 100 * row->other / section->total);
        g_autofree char *name = text_shorten(row->name, WIDEST_NAME);
        g_string_append(out, " | ");
        append_span(out, name);
        g_string_append(out, " | ");
        append_text(out, row->detail);
        g_string_append(out, " |\n");
    }
}

void page_write_markdown(GString *out, const Page *page)
{
    g_string_append(out, "## ");
    append_text(out, page->title);
    g_string_append(out, page->damaged ? " (damaged)\n" : "\n");
    write_list(out, page->facts);
    for (guint i = 0; i < page->sections->len; i++) {
        const PageSection *section = page->sections->pdata[i];
        if (section->heading) {
            g_string_append_printf(out, "\n### %s ", section->heading);
            append_text(out, section->subject);
            g_string_append_c(out, '\n');
        }
        if (section->rows->len > 0)
            write_table(out, page, section);
        write_list(out, section->lines);
        if (section->rest)
            g_string_append_printf(out, "\n%s\n", section->rest);
    }
    if (page->notes->len > 0)
        g_string_append(out, "\n### Notes\n");
    write_list(out, page->notes);
}
