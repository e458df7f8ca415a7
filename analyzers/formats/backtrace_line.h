/* The lines of a backtrace by gdb, pstack (which runs gdb) or eu-stack. */
#pragma once

#include "analyzers/formats/text.h"

typedef struct {
    PrintedFrame printed;
    bool has_address;
    bool by_gdb;
} BacktraceFrame;

/* 'Thread 3 (LWP 12 "name"):' or "TID 12:". Only gdb's threads have a number. */
bool backtrace_line_thread(Span text, uint64_t *number, Span *name);

/* "#12 " and then the frame, which is left in `frame`. */
bool backtrace_line_number(Span text, uint64_t *number, Span *frame);

bool backtrace_line_frame(Span text, BacktraceFrame *frame);

/* Whether gdb wrapped the frame within its arguments. */
bool backtrace_line_is_open(Span text);

/* Removes and returns the text up to the next thread or frame: all of it, unless pasting lost the
 * line breaks. */
Span backtrace_line_take(Span *rest);
