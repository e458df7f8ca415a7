#include "harness/report/text_style.h"

#include "analyzers/profile/profile.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ELLIPSIS "…"

enum {
    PLAIN_WIDTH = 120,
    NARROWEST = 40,
    WIDEST = 1000,
    DEEPEST_BRACKETS_KEPT = 3,
};

/* At most three significant digits, with no trailing zeros. */
static Figure rounded(const char *sign, double value, const char *suffix)
{
    Figure figure = {"?"};
    if (!isfinite(value))
        return figure;
    const double size = fabs(value);
    if (size >= 99.95 && size < 1e15)
        g_snprintf(figure.text, sizeof figure.text, "%s%.0f%s", sign, value, suffix);
    else
        g_snprintf(figure.text, sizeof figure.text, "%s%.*g%s", sign, size < 1 ? 2 : 3,
                   size > 0 ? value : 0, suffix);
    return figure;
}

static Figure scaled(double value, double step, const char *const *suffixes)
{
    for (; suffixes[1] && fabs(value) >= step - 0.5; suffixes++)
        value /= step;
    return rounded("", value, *suffixes);
}

Figure figure_cost(double value, const char *unit)
{
    static const char *const times[] = {" ns", " µs", " ms", " s", NULL};
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
    static const char *const counts[] = {"", " k", " M", " G", " T", NULL};
    if (g_strcmp0(unit, UNIT_PERCENT) == 0)
        return rounded("", value, "%");
    if (value == 0)
        return (Figure){"0"};
    if (g_strcmp0(unit, UNIT_NANOSECONDS) == 0)
        return scaled(value, 1000, times);
    if (g_strcmp0(unit, UNIT_BYTES) == 0)
        return scaled(value, 1024, sizes);
    return fabs(value) < 10000 ? rounded("", value, "") : scaled(value, 1000, counts);
}

static double rounded_percent(double fraction)
{
    const double percent = fraction * 100;
    /* 99.7% must not read as all of it. */
    const bool nearly_all = fabs(percent) > 99 && fabs(percent) < 100;
    const double steps = fabs(percent) < 1 ? 100 : fabs(percent) < 10 || nearly_all ? 10 : 1;
    return round(percent * steps) / steps;
}

Figure figure_size(double size)
{
    Figure figure = {"?"};
    if (!(size >= 0 && size < 1e30))
        return figure;
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", size);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    g_strlcpy(figure.text, digits->str, sizeof figure.text);
    return figure;
}

Figure figure_exponent(double exponent)
{
    Figure figure = {"?"};
    if (isfinite(exponent))
        g_snprintf(figure.text, sizeof figure.text, "N^%.1f", exponent);
    return figure;
}

Figure figure_share(double fraction)
{
    return rounded("", rounded_percent(fraction), "%");
}

Figure figure_change(double fraction)
{
    const double percent = rounded_percent(fraction);
    return rounded(percent >= 0 ? "+" : "", percent, "%");
}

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

TextStyle text_style_plain(void)
{
    return (TextStyle){PLAIN_WIDTH, "", "", "", "", "", "", ""};
}

TextStyle text_style_for(FILE *stream)
{
    TextStyle style = text_style_plain();
    const char *no_color = g_getenv("NO_COLOR");
    if (isatty(fileno(stream)) && !(no_color && *no_color) &&
        g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        style = (TextStyle){PLAIN_WIDTH, "\033[1m",  "\033[2m",  "\033[31m",
                            "\033[32m",  "\033[33m", "\033[36m", "\033[0m"};

    const char *columns = g_getenv("COLUMNS");
    guint64 width = 0;
    struct winsize window;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, WIDEST, &width, NULL))
        style.width = width;
    else if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        style.width = window.ws_col;
    style.width = MAX(style.width, NARROWEST);
    return style;
}
