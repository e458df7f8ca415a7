#include "analyzers/formats/text.h"

#include <math.h>

enum {
    CHATTER_BYTES = 1024 /* more than any prompt has */
};

Span span_trim(Span span)
{
    while (span.length > 0 && text_is_blank(*span.text)) {
        span.text++;
        span.length--;
    }
    while (span.length > 0 && text_is_blank(span.text[span.length - 1]))
        span.length--;
    return span;
}

Span span_take_word(Span *rest)
{
    const char *end = span_end(*rest);
    const char *start = rest->text;
    while (start < end && text_is_blank(*start))
        start++;
    const char *stop = start;
    while (stop < end && !text_is_blank(*stop))
        stop++;
    *rest = span_between(stop, end);
    return span_between(start, stop);
}

Span span_take_last_word(Span *rest)
{
    const char *stop = span_end(*rest);
    while (stop > rest->text && text_is_blank(stop[-1]))
        stop--;
    const char *start = stop;
    while (start > rest->text && !text_is_blank(start[-1]))
        start--;
    *rest = span_between(rest->text, start);
    return span_between(start, stop);
}

const char *span_find(Span span, const char *text)
{
    return memmem(span.text, span.length, text, strlen(text));
}

const char *span_find_last(Span span, const char *text)
{
    for (size_t length = span.length; length > 0;) {
        const char *found = memrchr(span.text, *text, length);
        if (!found || span_starts_with(span_between(found, span_end(span)), text))
            return found;
        length = (size_t)(found - span.text);
    }
    return NULL;
}

const char *span_opening_bracket(Span span)
{
    if (!span_ends_with(span, ")") && !span_ends_with(span, "]"))
        return NULL;
    const char close = span.text[span.length - 1];
    const char open = close == ')' ? '(' : '[';
    size_t depth = 0;
    for (size_t i = span.length; i-- > 0;) {
        if (span.text[i] == close)
            depth++;
        else if (span.text[i] == open && --depth == 0)
            return span.text + i;
    }
    return NULL;
}

bool span_all_of(Span span, const char *characters)
{
    for (size_t i = 0; i < span.length; i++)
        if (span.text[i] == '\0' || !strchr(characters, span.text[i]))
            return false;
    return span.length > 0;
}

bool span_to_integer(Span span, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < span.length; i++) {
        const unsigned digit = (unsigned)(span.text[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return span.length > 0;
}

bool span_to_hex(Span span, uint64_t *value)
{
    if (span_starts_with(span, "0x"))
        span = (Span){span.text + 2, span.length - 2};
    if (span.length == 0 || span.length > 16)
        return false;
    uint64_t sum = 0;
    for (size_t i = 0; i < span.length; i++) {
        const unsigned c = (unsigned char)span.text[i];
        if (!g_ascii_isxdigit(c))
            return false;
        sum = sum << 4 | ((c & 15) + 9 * (c >> 6));
    }
    *value = sum;
    return true;
}

bool span_to_address(Span span, uint64_t *value)
{
    return span_starts_with(span, "0x") && span_to_hex(span, value);
}

bool span_to_number(Span span, double *value)
{
    uint64_t whole;
    if (span_to_integer(span, &whole)) {
        *value = (double)whole;
        return true;
    }
    char copy[64];
    if (span.length >= sizeof copy || !span_all_of(span, "0123456789.,eE+-") || *span.text == '-')
        return false;
    memcpy(copy, span.text, span.length);
    copy[span.length] = '\0';
    char *end;
    *value = g_ascii_strtod(g_strdelimit(copy, ",", '.'), &end);
    return *end == '\0' && isfinite(*value);
}

Span span_without_offset(Span name)
{
    const char *plus = span_find_last(name, "+0x");
    if (plus && plus > name.text &&
        span_all_of(span_between(plus + 1, span_end(name)), "0123456789abcdefx/"))
        return span_between(name.text, plus);
    return name;
}

bool span_to_position(Span text, Span *file, uint32_t *line)
{
    text = span_trim(text);
    *file = (Span){text.text, 0};
    *line = 0;
    for (size_t colon = 0; colon + 1 < text.length; colon++) {
        if (text.text[colon] != ':' || !g_ascii_isdigit(text.text[colon + 1]))
            continue;
        for (size_t i = colon + 1; i < text.length && g_ascii_isdigit(text.text[i]); i++)
            *line = *line * 10 + (uint32_t)(text.text[i] - '0');
        file->length = span_starts_with(text, "??") ? 0 : colon;
        return true;
    }
    return false;
}

/* "$ perf script", "[root@host ~]# perf script", "(venv) me@host:~/src$" and the like. */
static bool is_prompt(Span line)
{
    bool names_place = false;
    for (int i = 0; i < 4; i++) {
        const Span word = span_take_word(&line);
        if (word.length == 0 || span_find(word, ";"))
            return false;
        names_place |= span_find(word, "@") || span_find(word, "~") ||
                       span_starts_with(word, "bash-") || span_starts_with(word, "sh-");
        const bool ends_prompt = span_ends_with(word, "$") || span_ends_with(word, "#") ||
                                 span_ends_with(word, "%") || span_equals(word, "❯");
        if (ends_prompt &&
            (names_place || (i == 0 && g_utf8_strlen(word.text, (gssize)word.length) == 1)))
            return true;
    }
    return false;
}

bool text_is_chatter(const char *line)
{
    static const char *const starts[] = {
        "```",
        "[ perf record:",
        "[sudo] ",
        "Script started on ",
        "Script done on ",
        "Failed to open ",
        "no symbols found in ",
        "Warning:",
        "Check IO/CPU overload",
        "(gdb)",
        "Processed ",
    };
    /* A line that lost its breaks is asked about once for each of its pieces. */
    line += strspn(line, " \t");
    const Span text = {line, strnlen(line, CHATTER_BYTES)};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (span_starts_with(text, starts[i]))
            return true;
    return text.length == 0 || is_prompt(text);
}
