/* What `show` tells a reader, before it is laid out as text or as Markdown.
 * Names and details are other people's text, and not yet safe. */
#pragma once

#include "harness/show/shown.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"
#include "harness/text/style.h"

typedef struct {
    char *name;
    char *detail; /* "" for none */
    double cost;
    double other;  /* inclusive beside self, or the reverse; NaN for none */
    double spread; /* the standard deviation of `cost` over runs; NaN for none */
} PageRow;

/* A ranking, or with no rows just a heading over `lines`. */
typedef struct {
    const char *heading; /* NULL for the main table */
    char *subject;       /* follows the heading; may be NULL */
    const char *noun;    /* what the rows are */
    const char *cost_title;
    const char *other_title; /* NULL where it would tell nothing */
    double total;            /* what 100% is */
    GArray *rows;            /* PageRow */
    GPtrArray *lines;        /* char * */
    char *rest;              /* "and 12 more, 3.1%"; may be NULL */
} PageSection;

typedef struct {
    const char *title;
    const char *unit;
    GPtrArray *facts;    /* char *: lines under the title */
    GPtrArray *sections; /* PageSection * */
    GPtrArray *notes;    /* char * */
    bool damaged;
} Page;

/* Borrows `title` and `profile`, whose notes it takes on. */
Page *page_new(const char *title, const Profile *profile);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* A cost in the page's unit. */
Figure page_cost(const Page *page, double cost);

/* Takes `subject`. */
PageSection *page_add_section(Page *page, const char *heading, char *subject);

Page *page_of_profile(const Shown *shown);

/* Lists threads with the same stack together, the largest pile first. */
void page_add_piles(Page *page, const Shown *shown, uint32_t most);

/* `spaces` holds AddressSpace pointers. */
void page_add_spaces(Page *page, const GPtrArray *spaces);

void page_write_text(GString *out, const Page *page, const TextStyle *style);
void page_write_markdown(GString *out, const Page *page);
