#include "analyzers/formats/perf_line.h"

/* Widths that perf pads to. They tell apart numbers that look alike. */
enum {
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 16,
    MOST_WORDS = 16, /* up to the time or the event */
};

static bool is_integer(Span word)
{
    uint64_t ignored;
    return span_to_integer(word, &ignored);
}

static bool is_hex(Span word)
{
    uint64_t ignored;
    return span_to_hex(word, &ignored);
}

/* Digits, one of the two separators, and digits. */
static bool is_pair(Span word, char separator, char alternative)
{
    size_t at = 0;
    while (at < word.length && g_ascii_isdigit(word.text[at]))
        at++;
    return at > 0 && at < word.length &&
           (word.text[at] == separator || word.text[at] == alternative) &&
           is_integer(span_between(word.text + at + 1, span_end(word)));
}

bool perf_line_is_time(Span word)
{
    return span_ends_with(word, ":") && is_pair((Span){word.text, word.length - 1}, '.', ',');
}

static bool is_cpu(Span word)
{
    if (!span_starts_with(word, "[") || !span_ends_with(word, "]"))
        return false;
    const Span number = {word.text + 1, word.length - 2};
    return is_integer(number) || span_equals(number, "-01");
}

static bool is_thread(Span word)
{
    return is_integer(word) || is_pair(word, '/', '/') || span_equals(word, "-1") ||
           span_ends_with(word, "/-1");
}

static bool is_event(Span word)
{
    return word.length > 2 && span_ends_with(word, ":") && g_ascii_isalnum(*word.text) &&
           !span_ends_with(word, "::");
}

/* Removes the last word where it is of the kind. */
static Span take_last_if(Span *rest, bool (*is_kind)(Span))
{
    Span before = *rest;
    const Span word = span_take_last_word(&before);
    if (!is_kind(word))
        return (Span){word.text, 0};
    *rest = before;
    return word;
}

static bool is_date_or_clock(Span word)
{
    return word.length >= 8 && (word.text[2] == ':' || word.text[4] == '-') &&
           span_all_of(word, "0123456789-:.");
}

/* The fields before the time, from the right, because a command may hold blanks and digits. */
static void parse_task(Span text, PerfHeader *header)
{
    Span before = text;
    Span word = span_take_last_word(&before);
    while (is_date_or_clock(word)) {
        text = before;
        word = span_take_last_word(&before);
    }
    if (word.length > 0 && g_ascii_isalpha(*word.text) && span_all_of(word, "KUHGgMESp")) {
        Span further = before;
        const Span previous = span_take_last_word(&further);
        if (is_cpu(previous) || is_thread(previous))
            text = before;
    }
    header->cpu = take_last_if(&text, is_cpu);
    header->thread = take_last_if(&text, is_thread);
    header->command = span_trim(text);
}

/* With no time between them, only its width tells a period from a thread id. */
static void parse_task_and_period(Span text, PerfHeader *header)
{
    Span before = text;
    const Span word = span_take_last_word(&before);
    Span further = before;
    const Span previous = span_take_last_word(&further);
    const bool is_wide = span_end(word) - span_end(previous) >= PERIOD_WIDTH;
    if ((is_wide || is_cpu(previous) || is_pair(previous, '/', '/')) &&
        span_to_integer(word, &header->period)) {
        header->has_period = true;
        text = before;
    }
    parse_task(text, header);
}

static void parse_after_time(Span text, PerfHeader *header)
{
    Span rest = text;
    Span word = span_take_word(&rest);
    if (span_to_integer(word, &header->period)) {
        const Span after_number = rest;
        const ptrdiff_t width = span_end(word) - text.text;
        word = span_take_word(&rest);
        /* "400570 face" may be an address and a name that lost their padding. */
        const bool address_follows =
            is_hex(word) && span_end(word) - after_number.text > (ptrdiff_t)strlen(" face");
        header->has_period =
            is_event(word) || (width < ADDRESS_WIDTH && (word.length == 0 || address_follows));
        if (header->has_period)
            text = after_number;
    }
    if (is_event(word)) {
        header->event = (Span){word.text, word.length - 1};
        text = rest;
    }
    header->tail = text;
}

static PerfHeader empty_header(Span line)
{
    const Span none = {line.text, 0};
    return (PerfHeader){none, none, none, none, none, .tail = none};
}

bool perf_line_is_indented_frame(Span line)
{
    Span rest = line;
    const Span word = span_take_word(&rest);
    const ptrdiff_t width = span_end(word) - line.text;
    return is_hex(word) && (*line.text == '\t' || width > ADDRESS_WIDTH + 1);
}

/* JIT names such as "RegExp: x" end a word with a colon too. */
static bool starts_with_address(Span line)
{
    Span rest = line;
    const Span word = span_take_word(&rest);
    return perf_line_is_indented_frame(line) ||
           (is_hex(word) && word.length >= (is_integer(word) ? PERIOD_WIDTH + 1U : 6U));
}

bool perf_line_header(Span line, PerfHeader *header)
{
    *header = empty_header(line);
    if (span_starts_with(line, "\t") && perf_line_is_indented_frame(line))
        return false;
    Span event = header->event;
    Span rest = line;
    for (int i = 0; i < MOST_WORDS && rest.length > 0; i++) {
        const Span word = span_take_word(&rest);
        if (!span_ends_with(word, ":"))
            continue;
        if (perf_line_is_time(word)) {
            header->time = word;
            parse_task(span_between(line.text, word.text), header);
            parse_after_time(rest, header);
            return true;
        }
        /* A colon that a thread id follows is part of the command. */
        Span after = rest;
        const Span next = span_take_word(&after);
        if (event.length == 0 && is_event(word) &&
            !(is_thread(next) && span_end(next) - rest.text < ADDRESS_WIDTH))
            event = word;
    }
    if (event.length == 0 || starts_with_address(line))
        return false;
    parse_task_and_period(span_between(line.text, event.text), header);
    header->event = (Span){event.text, event.length - 1};
    header->tail = span_between(span_end(event), span_end(line));
    return true;
}

/* The last padded address that has a name, or else the last one. A data address comes before the
 * sampled one, and a physical address after it. */
static const char *find_padded_address(Span text)
{
    const char *found = NULL;
    bool named = false;
    for (Span rest = text; rest.length > 0;) {
        const char *start = rest.text;
        const Span word = span_take_word(&rest);
        if (span_equals(word, "=>")) /* a branch's target follows */
            break;
        if (span_end(word) - start <= ADDRESS_WIDTH - (word.text == text.text) || !is_hex(word))
            continue;
        const bool has_name = span_trim(rest).length > 0;
        if (has_name || !named)
            found = start;
        named |= has_name;
    }
    return found;
}

void perf_line_bare_header(Span line, PerfHeader *header)
{
    *header = empty_header(line);
    const char *address = find_padded_address(line);
    header->tail = span_between(address ? address : span_end(line), span_end(line));
    parse_task_and_period(span_between(line.text, header->tail.text), header);
}

Span perf_line_leaf(Span tail)
{
    const char *address = find_padded_address(tail);
    if (address)
        return span_between(address, span_end(tail));
    /* Pasting may have squeezed the padding out. */
    Span rest = tail;
    const Span first = span_take_word(&rest);
    const bool is_address = is_hex(first) && (first.length >= 6 || perf_line_object_end(rest));
    return (Span){tail.text, is_address ? tail.length : 0};
}

const char *perf_line_object_end(Span text)
{
    for (const char *open; (open = span_find(text, " ("));) {
        text = span_between(open + 2, span_end(text));
        if (!span_starts_with(text, "/") && !span_starts_with(text, "[") &&
            !span_starts_with(text, "inlined)"))
            continue;
        size_t depth = 1;
        for (size_t i = 0; i < text.length; i++) {
            depth += (size_t)((text.text[i] == '(') - (text.text[i] == ')'));
            if (depth == 0 && (i + 1 == text.length || text_is_blank(text.text[i + 1])))
                return text.text + i + 1;
            if (depth == 0) {
                text = span_between(text.text + i, span_end(text));
                break;
            }
        }
        if (depth > 0)
            return NULL;
    }
    return NULL;
}

static Span without_extras(Span text)
{
    static const char *const extras[] = {" ilen: ", " insn: ", " ABI:", " IPC: ", " => ", "\t"};
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        const char *found = span_find(text, extras[i]);
        if (found)
            text = span_between(text.text, found);
    }
    return span_trim(text);
}

/* The bracket that opens an object at the end of the text. A list of parameters follows its name
 * without a blank. */
static const char *object_start(Span text)
{
    const char *open = span_ends_with(text, ")") ? span_opening_bracket(text) : NULL;
    return open && (open == text.text || text_is_blank(open[-1])) ? open : NULL;
}

bool perf_line_place(Span text, PerfPlace *place)
{
    if (!span_to_hex(span_take_word(&text), &place->address))
        return false;
    /* An object that is no path, such as a BPF program, can only be told at the end. */
    Span named = span_trim(text);
    const char *open = object_start(named);
    const char *end = perf_line_object_end(text);
    if (end && (!open || (open[1] != '/' && open[1] != '[') || span_find(named, ") => ")))
        named = span_between(named.text, end);
    else if (!open)
        named = without_extras(named);
    open = object_start(named);
    place->rest = span_between(span_end(named), span_end(text));
    place->object = open ? span_between(open + 1, span_end(named) - 1) : (Span){named.text, 0};
    place->name = span_without_offset(span_trim(open ? span_between(named.text, open) : named));
    return true;
}
