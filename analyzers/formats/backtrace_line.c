#include "analyzers/formats/backtrace_line.h"

bool backtrace_line_thread(Span text, uint64_t *number, Span *name)
{
    const Span kind = span_take_word(&text);
    const Span id = span_take_word(&text);
    text = span_trim(text);
    *name = (Span){text.text, 0};
    *number = 0;
    if (span_equals(kind, "TID"))
        return span_ends_with(id, ":") && span_all_of(id, "0123456789:");
    /* With several inferiors, a thread is "2.1". */
    if (!span_equals(kind, "Thread") || !span_all_of(id, "0123456789.") ||
        !span_starts_with(text, "("))
        return false;
    span_to_integer(id, number);
    const char *open = span_find(text, "\"");
    const char *close = span_find_last(text, "\"");
    if (open != close)
        *name = span_between(open + 1, close);
    return true;
}

bool backtrace_line_number(Span text, uint64_t *number, Span *frame)
{
    const Span word = span_take_word(&text);
    *frame = span_trim(text);
    return span_starts_with(word, "#") &&
           span_to_integer((Span){word.text + 1, word.length - 1}, number);
}

/* The index of the last character of the string or character literal at `at`, else `at`. */
static size_t end_of_literal(Span text, size_t at)
{
    if (text.text[at] == '\'' && at + 2 < text.length && text.text[at + 2] == '\'')
        return at + 2;
    /* If an escaped quote could open one, a line of them would be searched once for each. */
    if (text.text[at] != '"' || (at > 0 && text.text[at - 1] == '\\'))
        return at;
    for (size_t i = at + 1; i < text.length; i++) {
        if (text.text[i] == '"')
            return i;
        i += text.text[i] == '\\';
    }
    return at;
}

bool backtrace_line_is_open(Span text)
{
    long depth = 0;
    for (size_t i = 0; i < text.length; i = end_of_literal(text, i) + 1)
        depth += (text.text[i] == '(') - (text.text[i] == ')');
    return depth > 0;
}

/* Whether the text after " (" lists arguments with their values, rather than types. */
static bool are_arguments(Span text)
{
    if (span_equals(text, ")") || span_starts_with(text, ") at ") ||
        span_starts_with(text, ") from ") || span_starts_with(text, "...)"))
        return true;
    size_t i = 0;
    while (i < text.length && !strchr(" (),<=", text.text[i]))
        i++;
    return i > 0 && i < text.length && text.text[i] == '=';
}

/* A C++ name has brackets of its own, as in "std::function<void ()>::swap(int (*)(int))". */
static const char *find_arguments(Span text)
{
    Span rest = text;
    for (const char *open; (open = span_find(rest, " ("));) {
        rest = span_between(open + 2, span_end(text));
        if (are_arguments(rest))
            return open;
    }
    const char *empty = span_find_last(text, " ()");
    return empty ? empty : span_find_last(text, " (");
}

/* What follows the arguments: " at file:line" or " from library". */
static void parse_location(Span text, PrintedFrame *frame)
{
    const char *at = span_find_last(text, ") at ");
    const char *from = span_find_last(text, ") from ");
    const char *quote = span_find_last(text, "\"");
    if (at && (!quote || quote < at)) {
        const Span place = span_between(at + strlen(") at "), span_end(text));
        /* Under a frame filter, gdb says "at" of a library too. */
        if (!span_to_position(place, &frame->file, &frame->line) && span_find(place, ".so"))
            frame->object = place;
    }
    if (!from || (quote && quote > from))
        return;
    Span object = span_between(from + strlen(") from "), span_end(text));
    /* Pasting may have joined other text to it; a library's own name has no blank. */
    const char *suffix = span_find(object, ".so");
    const char *blank = suffix ? span_find(span_between(suffix, span_end(object)), " ") : NULL;
    const char *start = object.text + (span_starts_with(object, "target:") ? strlen("target:") : 0);
    frame->object = span_between(start, blank ? blank : span_end(object));
}

static bool parse_gdb_frame(Span text, PrintedFrame *frame)
{
    if (span_starts_with(text, "<") && span_ends_with(text, ">")) { /* <signal handler called> */
        frame->name = text;
        return true;
    }
    const char *arguments = find_arguments(text);
    if (!arguments || backtrace_line_is_open(span_between(arguments, span_end(text))))
        return false;
    frame->name = span_trim(span_between(text.text, arguments));
    if (span_equals(frame->name, "??"))
        frame->name.length = 0;
    parse_location(span_between(arguments, span_end(text)), frame);
    return true;
}

/* After the address: "[- 1] name [- module] [file:line:column]", of which each may be absent. */
static void parse_eu_stack_frame(Span text, PrintedFrame *frame)
{
    if (span_starts_with(text, " - 1 ") || span_equals(text, " - 1"))
        text = span_between(text.text + strlen(" - 1"), span_end(text));
    Span before = text;
    const Span last = span_take_last_word(&before);
    if (span_find(last, ".") && span_to_position(last, &frame->file, &frame->line))
        text = before;
    const char *dash = span_find_last(text, " - ");
    if (dash)
        frame->object = span_trim(span_between(dash + strlen(" - "), span_end(text)));
    frame->name = span_trim(dash ? span_between(text.text, dash) : text);
}

bool backtrace_line_frame(Span text, BacktraceFrame *frame)
{
    *frame = (BacktraceFrame){.printed = printed_frame_empty()};
    Span rest = text;
    frame->has_address = span_to_address(span_take_word(&rest), &frame->printed.address);
    Span after = rest;
    frame->by_gdb = !frame->has_address || span_equals(span_take_word(&after), "in");
    if (frame->by_gdb)
        return parse_gdb_frame(frame->has_address ? span_trim(after) : text, &frame->printed);
    parse_eu_stack_frame(rest, &frame->printed);
    return true;
}

static bool starts_item(Span text)
{
    enum {
        ENOUGH = 48
    };
    uint64_t number;
    Span rest;
    text.length = MIN(text.length, (size_t)ENOUGH);
    if (*text.text == '#')
        return backtrace_line_number(text, &number, &rest);
    return *text.text == 'T' && backtrace_line_thread(text, &number, &rest);
}

Span backtrace_line_take(Span *rest)
{
    const Span text = span_trim(*rest);
    size_t i = 0;
    for (; i < text.length; i++) {
        if (i > 0 && text_is_blank(text.text[i - 1]) &&
            starts_item((Span){text.text + i, text.length - i}))
            break;
        /* A stray quote must not swallow the frames up to the next one. */
        const size_t end = end_of_literal(text, i);
        if (!span_find((Span){text.text + i, end - i}, " 0x0000"))
            i = end;
    }
    *rest = (Span){text.text + i, text.length - i};
    return span_trim((Span){text.text, i});
}
