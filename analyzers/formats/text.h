/* Pieces of lines, taken apart without copying. Nothing here depends on the locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Not NUL-terminated. */
typedef struct {
    const char *text;
    size_t length;
} Span;

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline const char *span_end(Span span)
{
    return span.text + span.length;
}

static inline bool span_starts_with(Span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static inline bool span_ends_with(Span span, const char *suffix)
{
    const size_t length = strlen(suffix);
    return span.length >= length && memcmp(span_end(span) - length, suffix, length) == 0;
}

static inline bool span_equals(Span span, const char *text)
{
    return span.length == strlen(text) && span_starts_with(span, text);
}

static inline bool text_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

Span span_trim(Span span);

/* Removes the first, or the last, word from `rest` and returns it; empty when there is none. */
Span span_take_word(Span *rest);
Span span_take_last_word(Span *rest);

/* Where `text` first, or last, occurs; else NULL. */
const char *span_find(Span span, const char *text);
const char *span_find_last(Span span, const char *text);

/* The bracket that opens the one that `span` ends with, which is ) or ]; else NULL. */
const char *span_opening_bracket(Span span);

/* Whether the span is not empty and has only these characters. */
bool span_all_of(Span span, const char *characters);

/* These take the whole span or fail. A hexadecimal number may start with 0x. */
bool span_to_integer(Span span, uint64_t *value);
bool span_to_hex(Span span, uint64_t *value);
/* Hexadecimal, with its 0x. */
bool span_to_address(Span span, uint64_t *value);
/* Finite and not negative, with a decimal point or a decimal comma, and perhaps an exponent. */
bool span_to_number(Span span, double *value);

/* A function's name without its "+0x1f" or "+0x1f/0x40". */
Span span_without_offset(Span name);

/* Finds "file:line" at the start of the text. Where it is absent or "??:0", `file` is empty and
 * `line` is 0. */
bool span_to_position(Span text, Span *file, uint32_t *line);

/* A frame as a debugger or tracer prints it. What the line does not say is empty, or 0. */
typedef struct {
    uint64_t address;
    Span name;
    Span object;
    Span file;
    uint32_t line;
} PrintedFrame;

static inline PrintedFrame printed_frame_empty(void)
{
    return (PrintedFrame){.name = span_of(""), .object = span_of(""), .file = span_of("")};
}

/* A blank line, a shell prompt, a Markdown fence, or what perf says while it works. */
bool text_is_chatter(const char *line);
