/* The part of a perf report that is about one event. */
#pragma once

#include "analyzers/formats/format.h"
#include "analyzers/formats/perf_report/columns.h"
#include "analyzers/formats/perf_report/stacks.h"

typedef struct {
    char *event;
    double samples;     /* 0 where the header does not say; perf rounds it down to K or M */
    double total;       /* the event count; 0 where the header does not say */
    GArray *entries;    /* ReportEntry */
    ColumnKind measure; /* the column that self costs come from */
    bool symbol_first;
    bool complete; /* the table ends as perf ends it, or in rows too small to count */
    uint64_t last_line;
} Section;

Section *section_new(Span event);
void section_free(void *section);

void section_add_row(Section *section, Profile *profile, const ReportRow *row);

/* Makes the section the content of the profile. */
bool section_deliver(Section *section, Forest *forest, Reading *reading, GError **error);
