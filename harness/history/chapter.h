/* What `log` says of one series, and its two formats. */
#pragma once

#include "harness/history/series.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"
#include "harness/text/style.h"

typedef struct {
    const Series *series;
    GPtrArray *rows; /* const Trend *, costliest in the last version first */
    GArray *steps;   /* Shift, oldest first, then largest first */
    GArray *creep;   /* Shift, largest first */
    bool by_version; /* list each version of each row */
} Chapter;

/* Borrows the series. With no pattern, the rows are the total, the `top` costliest symbols and
 * those that crept; else the symbols that match. A `top` of 0 takes a screenful of those above the
 * floor. */
Chapter *chapter_new(const Series *series, const Policy *policy, const char *pattern, guint top);
void chapter_free(Chapter *chapter);

typedef struct {
    const char *name;
    const GPtrArray *chapters; /* Chapter * */
    const GPtrArray *notes;    /* char * */
} Log;

void log_write_text(GString *out, const Log *log, const TextStyle *style);
void log_write_json(GString *out, const Log *log);
