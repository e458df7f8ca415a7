/* The lines that `perf script` prints, whichever fields were chosen. perf prints them in one
 * order: comm pid/tid [cpu] misc tod time: period event: payload ip sym+offset (dso) extras. */
#pragma once

#include "analyzers/formats/text.h"

/* Spans are empty for fields that the line lacks. */
typedef struct {
    Span command;
    Span thread; /* "tid" or "pid/tid" */
    Span cpu;
    Span time;
    Span event;
    Span tail; /* what follows these fields, with its leading blanks */
    uint64_t period;
    bool has_period;
} PerfHeader;

typedef struct {
    uint64_t address;
    Span name;   /* without its offset */
    Span object; /* "inlined" for an inlined function */
    Span rest;   /* after the object */
} PerfPlace;

/* A sample's first line, where it has a time or an event. */
bool perf_line_header(Span line, PerfHeader *header);

/* A sample's first line, where it has neither. Any text passes for one. */
void perf_line_bare_header(Span line, PerfHeader *header);

/* Whether the line starts as a frame of a call chain does: with an indented address. */
bool perf_line_is_indented_frame(Span line);

/* "address symbol+offset (object)", of which only the address is required. */
bool perf_line_place(Span text, PerfPlace *place);

/* The part of a header's tail that starts with the sampled address; empty when there is none. */
Span perf_line_leaf(Span tail);

/* Whether the word is a time stamp with its colon. */
bool perf_line_is_time(Span word);

/* Where the first object in brackets ends, as in "main (/bin/ls)"; else NULL. */
const char *perf_line_object_end(Span text);
