/* The indentation is gone, but the bars are not. Before each branch perf prints a line with a bar
 * for every list of siblings that is still open, and on the branch's own line the same bars again,
 * the last of them joined to the branch unless it ends its list. Their number gives its depth. */
#include "analyzers/formats/perf_report/pasted.h"

#include "analyzers/formats/perf_report/columns.h"
#include "analyzers/formats/perf_report/forest.h"

#include <math.h>

enum {
    MASK_BITS = 32, /* perf keeps the open lists in an int, so deep levels reuse its bits */
    MOST_LEVELS = 1024,
};

/* The latest branch at one depth, with the bars that perf draws before and after it. */
typedef struct {
    uint32_t before;
    uint32_t after;
} Level;

struct Pasted {
    Span rest;
    GString *line;
    uint32_t bars; /* lone ones, since the latest text */
    Level levels[MOST_LEVELS];
    uint32_t depth;
};

bool pasted_is_run_together(Span line)
{
    const char *first = span_find(line, "%");
    if (!first)
        return false;
    if (span_find(span_between(line.text, first), " # ...."))
        return true;
    const char *symbol = columns_find_symbol(span_between(first, span_end(line)), 0);
    const char *next = symbol ? span_find(span_between(symbol, span_end(line)), "% ") : NULL;
    return next && g_ascii_isdigit(next[-1]) &&
           columns_find_symbol(span_between(next, span_end(line)), 0);
}

bool pasted_is_collapsed(Span line)
{
    return span_starts_with(line, "|") || span_starts_with(line, " |") ||
           pasted_is_run_together(line);
}

Pasted *pasted_new(void)
{
    Pasted *pasted = g_new0(Pasted, 1);
    pasted->line = g_string_new(NULL);
    return pasted;
}

void pasted_free(Pasted *pasted)
{
    if (!pasted)
        return;
    g_string_free(pasted->line, TRUE);
    g_free(pasted);
}

void pasted_feed(Pasted *pasted, Span text)
{
    pasted->rest = text;
}

static Span peek_word(Span rest)
{
    return span_take_word(&rest);
}

static bool is_percent(Span word)
{
    double value;
    return span_to_percent(word, &value);
}

static bool is_drawing(Span word)
{
    return span_equals(word, "|") || span_starts_with(word, "|--") || span_starts_with(word, "--");
}

static bool starts_line(Span word)
{
    return word.length == 0 || span_equals(word, "#") || is_drawing(word) || is_percent(word);
}

static Span restored(const Pasted *pasted, size_t start)
{
    return (Span){pasted->line->str + start, pasted->line->len - start};
}

static void copy_word(Pasted *pasted)
{
    const Span word = span_take_word(&pasted->rest);
    g_string_append_len(pasted->line, word.text, (gssize)word.length);
    g_string_append_c(pasted->line, ' ');
}

static void restore_comment(Pasted *pasted)
{
    copy_word(pasted);
    for (Span word; (word = peek_word(pasted->rest)).length > 0 && !span_equals(word, "#");) {
        if (is_percent(word) && span_all_of(restored(pasted, 0), "#. "))
            break;
        copy_word(pasted);
    }
}

static void restore_row(Pasted *pasted)
{
    pasted->depth = 0;
    g_string_append_c(pasted->line, ' ');
    while (is_percent(peek_word(pasted->rest)))
        copy_word(pasted);
    while (!starts_line(peek_word(pasted->rest)))
        copy_word(pasted);
}

static uint32_t count_bars(uint32_t mask, uint32_t levels)
{
    const uint32_t partial = mask & ((1U << levels % MASK_BITS) - 1);
    return (uint32_t)__builtin_popcount(mask) * (levels / MASK_BITS) +
           (uint32_t)__builtin_popcount(partial);
}

/* What the words of a name so far say about the next. */
typedef struct {
    int open; /* brackets */
    bool started;
    bool is_operator;
    bool wants_more;
} NameState;

static void follow_name(NameState *name, Span word)
{
    for (const char *at = word.text; at < span_end(word); at++)
        name->open += (strchr("(<[{", *at) != NULL) - (strchr(")>]}", *at) != NULL);
    name->started |= word.length > 0;
    name->is_operator |= span_find(word, "operator") != NULL;
    name->wants_more = span_ends_with(word, ",") || span_ends_with(word, "operator");
}

/* Whether `word` goes on the name that is being restored, where no bar would show a new line. */
static bool continues_name(const NameState *name, Span word)
{
    return !name->started || (name->open > 0 && !name->is_operator) || name->wants_more ||
           strchr(">,*&", *word.text) || span_equals(word, "(inlined)") ||
           span_equals(word, "const");
}

static void copy_name(Pasted *pasted, size_t start)
{
    const bool has_bars =
        pasted->depth > 0 && count_bars(pasted->levels[pasted->depth - 1].after, pasted->depth) > 0;
    NameState name = {0};
    follow_name(&name, span_trim(restored(pasted, start)));
    for (Span word; !starts_line(word = peek_word(pasted->rest)); copy_word(pasted)) {
        if (!has_bars && !continues_name(&name, word))
            break;
        follow_name(&name, word);
    }
}

/* The deepest place for a branch that would be drawn with the bars that were seen; else 0. */
static uint32_t place_branch(Pasted *pasted, bool is_last, bool has_own_line)
{
    for (uint32_t depth = MIN(pasted->depth + 1, (uint32_t)MOST_LEVELS); depth > 0; depth--) {
        const uint32_t bit = 1U << (depth - 1) % MASK_BITS;
        Level level = pasted->levels[depth - 1];
        if (depth > pasted->depth)
            level.before = (depth > 1 ? pasted->levels[depth - 2].after : 0) | bit;
        else if (!(level.after & bit))
            continue;
        level.after = is_last ? level.before & ~bit : level.before;
        const uint32_t own = count_bars(level.after, depth - 1);
        if (pasted->bars == own + (has_own_line ? 0 : count_bars(level.before, depth))) {
            pasted->levels[depth - 1] = level;
            return depth;
        }
    }
    return 0;
}

static void restore_branch(Pasted *pasted)
{
    Span word = span_take_word(&pasted->rest);
    const bool is_last = *word.text != '|';
    word = span_between(word.text + !is_last, span_end(word));
    Span name = word;
    double value;
    bool counted;
    bool placed = forest_take_branch(&name, &value, &counted);
    if (placed && isnan(value)) {
        pasted->depth = 0;
    } else if (placed) {
        const Span first = name.length > 0 ? name : peek_word(pasted->rest);
        pasted->depth = place_branch(pasted, is_last, span_equals(first, LABEL_LEFT_OUT));
        placed = pasted->depth > 0;
    }
    /* A branch that fits nowhere must not be read as if it did. */
    g_string_printf(pasted->line, placed ? "%*s" : "%*s-- ", (int)pasted->depth + 1, "");
    g_string_append_len(pasted->line, word.text, (gssize)word.length);
    const size_t start = pasted->line->len - name.length;
    g_string_append_c(pasted->line, ' ');
    copy_name(pasted, start);
}

bool pasted_next_line(Pasted *pasted, Span *line)
{
    Span word;
    for (; span_equals(word = peek_word(pasted->rest), "|"); pasted->bars++)
        span_take_word(&pasted->rest);
    if (word.length == 0)
        return false;
    g_string_truncate(pasted->line, 0);
    if (span_equals(word, "#")) {
        restore_comment(pasted);
    } else if (is_percent(word)) {
        restore_row(pasted);
    } else if (is_drawing(word)) {
        restore_branch(pasted);
    } else {
        g_string_append_c(pasted->line, ' ');
        copy_name(pasted, 0);
    }
    pasted->bars = 0;
    *line = (Span){pasted->line->str, pasted->line->len};
    return true;
}
