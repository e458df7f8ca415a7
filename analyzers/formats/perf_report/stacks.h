/* Turns the rows of a perf report, and their trees, into stacks of each row's self cost. */
#pragma once

#include "analyzers/formats/format.h"
#include "analyzers/formats/perf_report/forest.h"

typedef struct {
    FrameId frame;
    const char *command;
    double self;     /* in percent */
    double children; /* in percent; NaN where the report has none */
    double samples;
    Tree tree;
} ReportEntry;

typedef struct {
    Reading *reading;
    GArray *entries; /* ReportEntry */
    Forest *forest;
    bool symbol_first; /* sorted first by symbol, where perf leaves out a lone root's first frame */
} Report;

/* Removes the "(inlined)" that perf adds to a name, and tells whether it was there. */
bool report_take_inlined(Span *name);

/* Sets the frame's file and line from "file:line". */
bool report_parse_place(Profile *profile, Span place, Frame *frame);

/* `total` is what 100% weighs. */
void report_add_stacks(const Report *report, double total);
