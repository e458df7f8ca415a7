/* The format of callgrind, with cachegrind's as a subset, which other profilers write as well.
 * The parts of a file add up, into the profile's latest run. */
#include "analyzers/formats/format.h"

#include "analyzers/formats/text.h"
#include "analyzers/profile/call_graph.h"

#include <inttypes.h>

/* A summary may exceed the costs that are listed, but not by this much. */
#define LEAST_OF_SUMMARY 0.9

typedef enum {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_KINDS,
} NameKind;

typedef enum {
    ROLE_CURRENT,
    ROLE_CALLED,
    ROLE_JUMPED_TO,
    ROLES,
} Role;

static const struct {
    const char *key;
    NameKind kind;
    Role role;
} NAME_KEYS[] = {
    {"cfn", NAME_FUNCTION, ROLE_CALLED},    {"fn", NAME_FUNCTION, ROLE_CURRENT},
    {"cfi", NAME_FILE, ROLE_CALLED},        {"cfl", NAME_FILE, ROLE_CALLED},
    {"fl", NAME_FILE, ROLE_CURRENT},        {"fi", NAME_FILE, ROLE_CURRENT},
    {"fe", NAME_FILE, ROLE_CURRENT},        {"cob", NAME_OBJECT, ROLE_CALLED},
    {"ob", NAME_OBJECT, ROLE_CURRENT},      {"jfi", NAME_FILE, ROLE_JUMPED_TO},
    {"jfn", NAME_FUNCTION, ROLE_JUMPED_TO},
};

static const char *const HEADER_KEYS[] = {
    "version", "creator", "pid",    "cmd",       "part",    "thread",
    "desc",    "event",   "events", "positions", "summary", "totals",
};

typedef struct {
    Reading *reading;
    Profile *profile;
    CallGraph *graph;
    GHashTable *numbered[NAME_KINDS]; /* the profile's texts, by the number in "(7) name" */
    const char *names[ROLES][NAME_KINDS];
    const char *command;
    bool by_callgrind;
    const char *trailer; /* the line that the file's writer ends it with, until that is seen */

    uint32_t positions;
    uint32_t line_position; /* which of them is the line; NO_ID for none */
    uint32_t event;         /* which of the costs is wanted; NO_ID before "events:" */
    int64_t line;
    SymbolId function;
    FrameId frame;   /* of the current function, file and line; NO_ID until needed */
    SymbolId callee; /* between a "calls=" line and its cost; else NO_ID */
    double part_cost;
    double summary;
} Reader;

/* Takes a decimal or hexadecimal number, with its sign, and the blanks after it. */
static bool take_number(const char **cursor, int64_t *value)
{
    const char *at = *cursor;
    const bool negative = *at == '-';
    at += negative || *at == '+';
    const bool hex = at[0] == '0' && at[1] == 'x';
    const char *first = at += hex ? 2 : 0;
    uint64_t number = 0;
    for (; hex ? g_ascii_isxdigit(*at) : g_ascii_isdigit(*at); at++)
        number = hex ? number * 16 + (uint64_t)g_ascii_xdigit_value(*at)
                     : number * 10 + (uint64_t)(*at - '0');
    if (at - first > (hex ? 16 : 19))
        return false;
    /* "*" repeats a position, and "." is an old cachegrind's zero. */
    at += at == *cursor && (*at == '*' || *at == '.');
    if (at == first || (*at && !text_is_blank(*at)))
        return false;
    while (text_is_blank(*at))
        at++;
    *value = (int64_t)(negative ? -number : number);
    *cursor = at;
    return true;
}

/* Costs that are left out at the end are zero. */
static bool take_cost(const Reader *reader, const char *text, double *cost)
{
    *cost = 0;
    for (uint32_t i = 0; *text && i <= reader->event; i++) {
        int64_t value;
        if (!take_number(&text, &value))
            return false;
        if (i == reader->event)
            *cost = (double)value;
    }
    return true;
}

static bool take_positions(Reader *reader, const char **cursor)
{
    for (uint32_t i = 0; i < reader->positions; i++) {
        const bool relative = !g_ascii_isdigit(**cursor);
        int64_t value;
        if (!take_number(cursor, &value))
            return false;
        if (i != reader->line_position)
            continue;
        const int64_t line = (int64_t)((uint64_t)value + (relative ? (uint64_t)reader->line : 0));
        if (line != reader->line)
            reader->frame = NO_ID;
        reader->line = line;
    }
    return true;
}

static bool read_costs(Reader *reader, const char *text)
{
    const SymbolId callee = reader->callee;
    reader->callee = NO_ID;
    double cost;
    if (reader->function == NO_ID || reader->event == NO_ID || !take_positions(reader, &text) ||
        !take_cost(reader, text, &cost) || (cost < 0 && reader->profile->exact))
        return false;
    if (cost == 0)
        return true;
    if (reader->frame == NO_ID) {
        const Frame frame = {.file = reader->names[ROLE_CURRENT][NAME_FILE],
                             .symbol = reader->function,
                             .line = (uint32_t)CLAMP(reader->line, 0, UINT32_MAX)};
        reader->frame = profile_add_frame(reader->profile, frame);
    }
    if (callee != NO_ID) {
        call_graph_add_call(reader->graph, reader->frame, callee, cost);
    } else {
        call_graph_add_self(reader->graph, reader->frame, cost);
        reader->part_cost += cost;
    }
    return true;
}

/* Only callgrind gives a function one file: cachegrind lists it under every file that was inlined
 * into it, and others do not say which file a callee is in. */
static SymbolId symbol_for(Reader *reader, Role role)
{
    const char *names[NAME_KINDS];
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        names[kind] = reader->names[role][kind] ?: reader->names[ROLE_CURRENT][kind] ?: "";
    return profile_add_symbol(reader->profile,
                              *names[NAME_FUNCTION] ? names[NAME_FUNCTION] : SYMBOL_UNKNOWN,
                              names[NAME_OBJECT], reader->by_callgrind ? names[NAME_FILE] : NULL);
}

/* "name", "(7) name" or "(7)"; NULL for a number that was never given a name. */
static const char *resolve_name(Reader *reader, NameKind kind, Span text)
{
    const char *close = span_starts_with(text, "(") ? memchr(text.text, ')', text.length) : NULL;
    uint64_t number = 0;
    const bool numbered = close && span_to_integer(span_between(text.text + 1, close), &number);
    if (numbered)
        text = span_trim(span_between(close + 1, span_end(text)));
    if (numbered && text.length == 0)
        return g_hash_table_lookup(reader->numbered[kind], GSIZE_TO_POINTER(number));
    const char *name =
        profile_text(reader->profile, text.text, span_equals(text, "???") ? 0 : text.length);
    if (numbered)
        g_hash_table_insert(reader->numbered[kind], GSIZE_TO_POINTER(number), (char *)name);
    return name;
}

static bool read_name(Reader *reader, NameKind kind, Role role, Span text)
{
    const char *name = resolve_name(reader, kind, text);
    reader->names[role][kind] = name ? name : "";
    if (role == ROLE_CURRENT)
        reader->frame = NO_ID;
    if (role == ROLE_CURRENT && kind == NAME_FUNCTION)
        reader->function = symbol_for(reader, role);
    /* Old versions of callgrind never name an unknown object. */
    return name || kind == NAME_OBJECT;
}

static bool read_setting(Reader *reader, Span key, Span value)
{
    if (span_equals(key, "calls")) {
        if (!reader->names[ROLE_CALLED][NAME_FUNCTION])
            return false;
        reader->callee = symbol_for(reader, ROLE_CALLED);
        reader->names[ROLE_CALLED][NAME_OBJECT] = reader->names[ROLE_CALLED][NAME_FILE] = NULL;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(NAME_KEYS); i++)
        if (span_equals(key, NAME_KEYS[i].key))
            return read_name(reader, NAME_KEYS[i].kind, NAME_KEYS[i].role, value);
    return span_equals(key, "jump") || span_equals(key, "jcnd") || span_equals(key, "rec") ||
           span_equals(key, "frfn");
}

static bool read_events(Reader *reader, Span list, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (Span word; (word = span_take_word(&list)).length > 0;)
        g_ptr_array_add(names, g_strndup(word.text, word.length));
    if (reader->event != NO_ID)
        return g_ptr_array_find_with_equal_func(names, reader->profile->event, g_str_equal,
                                                &reader->event) ||
               FAIL(error, ERROR_INPUT, "a later part lacks the event %s; give each part alone",
                    reader->profile->event);
    const int chosen = reading_choose_event(reader->reading, (const char *const *)names->pdata,
                                            names->len, 0, error);
    if (chosen < 0)
        return false;
    reader->event = (uint32_t)chosen;
    const char *event = names->pdata[chosen];
    profile_set_event(reader->profile, event, UNIT_COUNT);
    /* Valgrind counts, except for the time of system calls; other writers measure. */
    reader->profile->exact = g_str_equal(names->pdata[0], "Ir") && !g_str_has_suffix(event, "Time");
    return true;
}

static void read_positions(Reader *reader, Span list)
{
    reader->line_position = NO_ID;
    reader->positions = 0;
    for (Span word; (word = span_take_word(&list)).length > 0; reader->positions++)
        if (span_equals(word, "line"))
            reader->line_position = reader->positions;
}

static void read_total(Reader *reader, Span key, Span value)
{
    double stated;
    if (reader->event == NO_ID || !take_cost(reader, value.text, &stated))
        return;
    if (reader->trailer && span_equals(key, reader->trailer))
        reader->trailer = NULL;
    if (span_equals(key, "summary")) {
        reader->summary = stated;
        return;
    }
    if (stated != reader->part_cost)
        reading_damage(reader->reading,
                       "The costs before line %" PRIu64 " add up to %.0f, but it says %.0f.",
                       reader->reading->line.number, reader->part_cost, stated);
    reader->part_cost = reader->summary = 0;
}

static bool read_header(Reader *reader, Span key, Span value, GError **error)
{
    if (span_equals(key, "events")) {
        if (reader->by_callgrind)
            reader->trailer = "totals";
        return read_events(reader, value, error);
    }
    if (span_equals(key, "positions")) {
        read_positions(reader, value);
    } else if (span_equals(key, "totals") || span_equals(key, "summary")) {
        read_total(reader, key, value);
    } else if (span_equals(key, "creator")) {
        reader->by_callgrind = span_starts_with(value, "callgrind-");
        if (span_starts_with(value, "xdebug"))
            reader->trailer = "summary";
    } else if (span_equals(key, "desc") && !reader->by_callgrind && span_find(value, "I1 cache")) {
        reader->trailer = "summary";
    } else if (span_equals(key, "cmd")) {
        const Span program = span_take_word(&value);
        const char *slash = span_find_last(program, "/");
        const Span name = span_between(slash ? slash + 1 : program.text, span_end(program));
        reader->command = profile_text(reader->profile, name.text, name.length);
    }
    return true;
}

static Span key_of(const char *line)
{
    Span key = {line, 0};
    while (g_ascii_islower(line[key.length]))
        key.length++;
    return key;
}

static bool is_header(Span key)
{
    for (size_t i = 0; *span_end(key) == ':' && i < G_N_ELEMENTS(HEADER_KEYS); i++)
        if (span_equals(key, HEADER_KEYS[i]))
            return true;
    return false;
}

static bool read_line(Reader *reader, GError **error)
{
    Reading *reading = reader->reading;
    const Span line = span_trim((Span){reading->line.text, reading->line.length});
    if (line.length == 0 || *line.text == '#')
        return true;
    const Span key = key_of(line.text);
    const char mark = *span_end(key);
    const Span value =
        span_trim(span_between(MIN(span_end(key) + 1, span_end(line)), span_end(line)));
    bool understood = true;
    if (key.length == 0 && reader->event != NO_ID &&
        (g_ascii_isdigit(mark) || strchr("+-*", mark))) {
        understood = read_costs(reader, line.text);
    } else if (key.length > 0 && mark == '=') {
        understood = read_setting(reader, key, value);
    } else if (!is_header(key)) {
        reading_skip_line(reading);
        return true;
    } else if (!read_header(reader, key, value, error)) {
        return false;
    }
    (understood ? reading_used_line : reading_broken_line)(reading);
    return true;
}

static void check_end(Reader *reader)
{
    if (reader->trailer || reader->callee != NO_ID)
        reading_damage(reader->reading, "The file is cut off after line %" PRIu64 ".",
                       reader->reading->line.number);
    else if (reader->part_cost < LEAST_OF_SUMMARY * reader->summary)
        reading_damage(reader->reading,
                       "The file seems cut off: its costs add up to %.0f, but its summary is %.0f.",
                       reader->part_cost, reader->summary);
}

static bool read_callgrind(Reading *reading, GError **error)
{
    g_autoptr(CallGraph) graph = call_graph_new(reading->profile);
    Reader reader = {.reading = reading,
                     .profile = reading->profile,
                     .graph = graph,
                     .positions = 1,
                     .event = NO_ID,
                     .function = NO_ID,
                     .frame = NO_ID,
                     .callee = NO_ID};
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        reader.numbered[kind] = g_hash_table_new(NULL, NULL);
    bool read = true;
    while (read && reading_next_line(reading))
        read = read_line(&reader, error);
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(reader.numbered[kind]);
    if (read) {
        check_end(&reader);
        call_graph_finish(graph, (Origin){.process = reader.command});
    }
    return read;
}

static Match recognise(const Head *head)
{
    bool has_events = false;
    bool has_more = false;
    for (const char *const *line = head->lines; *line && !head->binary; line++) {
        const Span text = span_trim(span_of(*line));
        if (span_starts_with(text, "events:"))
            has_events = true;
        else
            has_more |= is_header(key_of(text.text)) || span_starts_with(text, "fn=");
        if (span_equals(text, "# callgrind format") || (has_events && has_more))
            return MATCH_CERTAIN;
    }
    return MATCH_NONE;
}

const Format format_callgrind = {"callgrind", recognise, read_callgrind};
