#include "harness/text/line.h"

#include <stdbool.h>

#define ELLIPSIS "…"

enum {
    DEEPEST_BRACKETS_KEPT = 3
};

static bool is_unprintable(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR ||
           (character & 0xfffe) == 0xfffe; /* XML forbids U+FFFE and U+FFFF */
}

/* CI runners obey "::" at the start of a line, and "##[" or "##vso[" anywhere. */
static bool starts_command(const char *text, bool at_start)
{
    return (at_start && strncmp(text, "::", 2) == 0) || strncmp(text, "##[", 3) == 0 ||
           strncmp(text, "##vso[", 6) == 0;
}

char *text_safe(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *safe = g_string_sized_new(strlen(valid));
    bool at_start = true;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (character == '\t')
            g_string_append(safe, "    ");
        else if (is_unprintable(character) || starts_command(at, at_start))
            g_string_append_printf(safe, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(safe, character);
        at_start = at_start && g_unichar_isspace(character);
    }
    return g_string_free(safe, FALSE);
}

static size_t character_width(const char *at)
{
    const gunichar character = g_utf8_get_char(at);
    if (character < 0x80)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *safe)
{
    size_t width = 0;
    for (; *safe; safe = g_utf8_next_char(safe))
        width += character_width(safe);
    return width;
}

/* The length of the operator's name, or the arrow, at `at`: its brackets pair with nothing. */
static size_t operator_length(const char *at)
{
    static const char word[] = "operator";
    if (strncmp(at, "->", 2) == 0)
        return 2;
    if (strncmp(at, word, strlen(word)) != 0)
        return 0;
    const char *sign = at + strlen(word);
    return strlen(word) + (strncmp(sign, "()", 2) == 0 ? 2 : strspn(sign, "<>=-"));
}

/* Replaces what lies inside more than `kept` brackets with an ellipsis. */
static char *collapse_brackets(const char *name, unsigned kept)
{
    GString *out = g_string_new(NULL);
    unsigned depth = 0;
    /* Rust's "<Type as Trait>::method" and Go's "pkg.(*Type).Method" are named by theirs. */
    bool names_type = false;
    for (const char *at = name; *at;) {
        const size_t skipped = operator_length(at);
        const bool opens = !skipped && (*at == '<' || *at == '(');
        const bool closes = !skipped && (*at == '>' || *at == ')') && depth > 0;
        if (opens && depth == 0)
            names_type = at == name || at[-1] == '.';
        depth -= closes;
        const size_t length = MAX(skipped, 1);
        if (depth <= kept + names_type) {
            g_string_append_len(out, at, (gssize)length);
            if (opens && depth == kept + names_type && at[1] != ')' && at[1] != '>')
                g_string_append(out, ELLIPSIS);
        }
        depth += opens;
        at += length;
    }
    return g_string_free(out, FALSE);
}

/* Drops outer scopes until the name fits or none is left. */
static char *drop_scopes(const char *name, size_t width)
{
    const char *rest = name;
    size_t rest_width = text_width(name);
    for (const char *at = name; *at && rest_width + 1 > width; at++) {
        if (at > rest && strncmp(at, "::", 2) == 0) {
            for (; rest < at; rest = g_utf8_next_char(rest))
                rest_width -= character_width(rest);
        }
    }
    return g_strconcat(rest == name ? "" : ELLIPSIS, rest, NULL);
}

/* `name` must be wider than `width`. */
static char *drop_middle(const char *name, size_t width)
{
    const char *head_end = name;
    const char *tail = name + strlen(name);
    size_t used = 1;
    for (; used + character_width(head_end) <= width * 2 / 3; head_end = g_utf8_next_char(head_end))
        used += character_width(head_end);
    while (tail > head_end && used + character_width(g_utf8_prev_char(tail)) <= width) {
        tail = g_utf8_prev_char(tail);
        used += character_width(tail);
    }
    return g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(head_end - name), name, tail);
}

char *text_shorten(const char *name, size_t width)
{
    char *text = text_safe(name);
    for (int kept = DEEPEST_BRACKETS_KEPT; kept >= 0 && text_width(text) > width; kept--) {
        g_autofree char *longer = text;
        text = collapse_brackets(longer, (unsigned)kept);
    }
    if (text_width(text) > width) {
        g_autofree char *longer = text;
        text = drop_scopes(longer, width);
    }
    if (text_width(text) > width) {
        g_autofree char *longer = text;
        text = drop_middle(longer, width);
    }
    return text;
}

static void append_filling(GString *out, const char *safe, size_t width)
{
    for (size_t used = text_width(safe); used < width; used++)
        g_string_append_c(out, ' ');
}

void text_append_left(GString *out, const char *safe, size_t width)
{
    g_string_append(out, safe);
    append_filling(out, safe, width);
}

void text_append_right(GString *out, const char *safe, size_t width)
{
    append_filling(out, safe, width);
    g_string_append(out, safe);
}

void text_add_part(GString *text, const char *separator, const char *format, ...)
{
    if (text->len > 0)
        g_string_append(text, separator);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

char *text_safe_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_safe(text);
}

char *text_shell_word(const char *word)
{
    const bool plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./+")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}
