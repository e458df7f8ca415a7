#include "harness/show/page.h"

#include <inttypes.h>

static void row_clear(void *data)
{
    PageRow *row = data;
    g_free(row->name);
    g_free(row->detail);
}

static void section_free(void *data)
{
    PageSection *section = data;
    g_free(section->subject);
    g_array_unref(section->rows);
    g_ptr_array_unref(section->lines);
    g_free(section->rest);
    g_free(section);
}

Page *page_new(const char *title, const Profile *profile)
{
    Page *page = g_new0(Page, 1);
    page->title = title;
    page->unit = profile->unit;
    page->damaged = profile->damaged;
    page->facts = g_ptr_array_new_with_free_func(g_free);
    page->sections = g_ptr_array_new_with_free_func(section_free);
    page->notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->notes->len; i++)
        g_ptr_array_add(page->notes, g_strdup(profile->notes->pdata[i]));
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    g_ptr_array_unref(page->facts);
    g_ptr_array_unref(page->sections);
    g_ptr_array_unref(page->notes);
    g_free(page);
}

Figure page_cost(const Page *page, double cost)
{
    static const struct {
        const char *unit;
        double nanoseconds;
    } times[] = {{"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        if (g_str_equal(page->unit, times[i].unit))
            return figure_cost(cost * times[i].nanoseconds, UNIT_NANOSECONDS);
    return figure_cost(cost, page->unit);
}

PageSection *page_add_section(Page *page, const char *heading, char *subject)
{
    PageSection *section = g_new0(PageSection, 1);
    section->heading = heading;
    section->subject = subject;
    section->rows = g_array_new(FALSE, FALSE, sizeof(PageRow));
    g_array_set_clear_func(section->rows, row_clear);
    section->lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(page->sections, section);
    return section;
}

void page_add_spaces(Page *page, const GPtrArray *spaces)
{
    g_ptr_array_add(page->facts, g_strdup_printf("%u address space%s, no samples", spaces->len,
                                                 spaces->len == 1 ? "" : "s"));
    for (guint i = 0; i < spaces->len; i++) {
        const AddressSpace *space = spaces->pdata[i];
        const AddressSpace *next = NULL;
        for (guint later = i + 1; later < spaces->len && !next && space->execs == 0; later++)
            if (((const AddressSpace *)spaces->pdata[later])->pid == space->pid)
                next = spaces->pdata[later];
        const char *when = space->execs > 0 ? " after exec" : next ? " before exec" : "";
        PageSection *section = page_add_section(
            page, "Process",
            g_strdup_printf("%" PRId32 "%s: %s at 0x%" PRIx64, space->pid, when,
                            space->program ? space->program : SYMBOL_UNKNOWN, space->base));
        for (guint r = 0; r < space->regions->len; r++) {
            const MappedRegion *region = &g_array_index(space->regions, MappedRegion, r);
            g_ptr_array_add(section->lines,
                            g_strdup_printf("%012" PRIx64 "-%012" PRIx64 " %-4s %08" PRIx64 " %s",
                                            region->extent.start, region->extent.end,
                                            region->permissions, region->extent.offset,
                                            region->path));
        }
    }
}
