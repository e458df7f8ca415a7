#include "harness/suite/outline.h"

#include <stdbool.h>
#include <string.h>

enum {
    MOST_CONDITIONALS = 32
};

typedef struct {
    const char *at;
    uint32_t line;
    GArray *functions;
    GRegex *container;

    GString *heading;
    const char *start; /* of the heading; NULL before it begins */
    uint32_t start_line;
    int brackets; /* open in the heading */
    int depth;    /* of braces in a function; 0 outside one */

    int depth_at_if[MOST_CONDITIONALS];
    size_t conditionals;
} Scan;

/* g_str_has_prefix would measure all the text that is left. */
static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void advance_to(Scan *scan, const char *end)
{
    for (; scan->at < end; scan->at++)
        scan->line += *scan->at == '\n';
}

static const char *past(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);
    return found ? found + strlen(closing) : text + strlen(text);
}

/* Stops at the end of the line, so that a stray quote costs one line only. */
static const char *past_escaped(const char *text, char closing)
{
    for (; *text && *text != closing && *text != '\n'; text++) {
        if (*text == '\\' && text[1])
            text += begins(text, "\\\r\n") ? 2 : 1;
    }
    return *text == closing && closing != '\n' ? text + 1 : text;
}

/* Each branch of an #if may open the same block. */
static void follow_conditional(Scan *scan)
{
    const char *word = scan->at + 1 + strspn(scan->at + 1, " \t");
    if (begins(word, "if"))
        scan->depth_at_if[scan->conditionals++ % MOST_CONDITIONALS] = scan->depth;
    else if (scan->conditionals > 0 && begins(word, "el"))
        scan->depth = scan->depth_at_if[(scan->conditionals - 1) % MOST_CONDITIONALS];
    else if (scan->conditionals > 0 && begins(word, "endif"))
        scan->conditionals--;
}

/* The end of the comment, literal, attribute or directive that begins here; NULL for code. */
static const char *past_inert(Scan *scan)
{
    const char *at = scan->at;
    if (at[0] == '/' && at[1] == '/')
        return strchrnul(at, '\n');
    if (at[0] == '/' && at[1] == '*')
        return past(at + 2, "*/");
    if (begins(at, "R\"("))
        return past(at, ")\"");
    if (at[0] == '`')
        return past(at + 1, "`");
    /* A lone apostrophe is a lifetime or separates digits. */
    if (at[0] == '"' || (at[0] == '\'' && at[1] && (at[1] == '\\' || at[2] == '\'')))
        return past_escaped(at + 1, at[0]);
    if (at[0] != '#')
        return NULL;
    follow_conditional(scan);
    return past_escaped(at + 1, at[1] == '[' ? ']' : '\n');
}

static void drop_heading(Scan *scan)
{
    g_string_truncate(scan->heading, 0);
    scan->start = NULL;
    scan->brackets = 0;
}

static void finish_function(Scan *scan)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (const char *at = scan->start; at < scan->at;) {
        const char *end = memchr(at, '\r', (size_t)(scan->at - at));
        end = end ? end : scan->at;
        g_checksum_update(sum, (const guchar *)at, end - at);
        at = end + 1;
    }
    const SourceFunction function = {g_strdup(scan->heading->str),
                                     g_strdup(g_checksum_get_string(sum)), scan->start_line,
                                     scan->line};
    g_array_append_val(scan->functions, function);
    drop_heading(scan);
}

static void scan_body(Scan *scan)
{
    scan->depth += (*scan->at == '{') - (*scan->at == '}');
    if (scan->depth > 0 || !scan->start)
        return;
    /* Braces that a comma or the real body follows belong to the heading: `Tree() : size{0} {`. */
    const char next = scan->at[1 + strspn(scan->at + 1, " \t\r\n")];
    if (next != ',' && next != '{')
        finish_function(scan);
}

static bool heads_function(const Scan *scan)
{
    return strchr(scan->heading->str, '(') &&
           !g_regex_match(scan->container, scan->heading->str, 0, NULL);
}

static void scan_heading(Scan *scan)
{
    const char letter = *scan->at;
    const bool blank_line = letter == '\n' && scan->at[1 + strspn(scan->at + 1, " \t\r")] == '\n';
    if (scan->brackets == 0 && letter == '{' && heads_function(scan)) {
        scan->depth = 1;
    } else if (scan->brackets == 0 && (blank_line || strchr(";{}", letter))) {
        drop_heading(scan);
    } else if (scan->start || !g_ascii_isspace(letter)) {
        if (!scan->start) {
            scan->start = scan->at;
            scan->start_line = scan->line;
        }
        g_string_append_c(scan->heading, letter);
        if (letter == '(' || letter == '[')
            scan->brackets++;
        else if (scan->brackets > 0 && (letter == ')' || letter == ']'))
            scan->brackets--;
    }
}

static void clear_function(void *function)
{
    g_free(((SourceFunction *)function)->heading);
    g_free(((SourceFunction *)function)->digest);
}

GArray *outline_functions(const char *text)
{
    g_autoptr(GRegex) container = g_regex_new("^\\s*(pub\\S*\\s+|unsafe\\s+|inline\\s+)*((impl|mod|"
                                              "trait|namespace)\\b(?!::)|class\\b[^>]*\\z)",
                                              G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) heading = g_string_new(NULL);
    Scan scan = {.at = text,
                 .line = 1,
                 .container = container,
                 .heading = heading,
                 .functions = g_array_new(FALSE, FALSE, sizeof(SourceFunction))};
    g_array_set_clear_func(scan.functions, clear_function);
    while (*scan.at) {
        const char *end = past_inert(&scan);
        if (!end && scan.depth > 0)
            scan_body(&scan);
        else if (!end)
            scan_heading(&scan);
        advance_to(&scan, end ? end : scan.at + 1);
    }
    return scan.functions;
}
