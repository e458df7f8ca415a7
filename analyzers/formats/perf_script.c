/* The text of `perf script`: a header line for each sample, which ends with the sampled place or
 * is followed by a call chain, one frame on each line. */
#include "analyzers/formats/perf_tally.h"
#include "analyzers/formats/text_cache.h"

#include <inttypes.h>

/* Which fields identify a header. One file has one layout. */
typedef enum {
    LAYOUT_BARE,
    LAYOUT_EVENT,
    LAYOUT_TIME,
} Layout;

typedef struct {
    uint64_t address;
    FrameId frame; /* NO_ID for a header that names no place */
    bool has_object;
} KnownPlace;

typedef struct {
    Reading *reading;
    Layout layout;
    PerfTally *tally;
    TextCache *frames; /* KnownPlace, by line */
    TextCache *tails;  /* KnownPlace, by the tail of a header */
    GString *previous; /* in the bare layout, the line before, which frames would make a header */
    double lost;
    bool pasted;         /* the line being read lost its line breaks */
    bool leaf_in_header; /* the open sample's only frame */
    bool has_chains;
    bool has_objects;
    bool has_places;
    bool has_events;
} Script;

static void script_clear(Script *script)
{
    perf_tally_free(script->tally);
    text_cache_free(script->frames);
    text_cache_free(script->tails);
    g_string_free(script->previous, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Script, script_clear)

static bool is_record(const PerfHeader *header)
{
    return span_starts_with(header->event, "PERF_RECORD_") ||
           span_starts_with(span_trim(header->tail), "PERF_RECORD_");
}

static KnownPlace know_place(Script *script, Span text)
{
    PerfPlace place;
    if (!perf_line_place(text, &place))
        return (KnownPlace){.frame = NO_ID};
    Reading *reading = script->reading;
    const bool has_object = place.object.length > 0;
    const bool inlined = span_equals(place.object, "inlined");
    if (inlined || span_equals(place.object, SYMBOL_UNKNOWN) ||
        span_equals(place.object, "unknown"))
        place.object.length = 0;
    FrameId id;
    if (place.name.length == 0 && !has_object)
        id = reading_add_address(reading, place.address, place.object);
    else if (place.name.length == 0 || span_equals(place.name, SYMBOL_UNKNOWN))
        id = reading_add_nameless(reading, place.address, place.object);
    else
        id = reading_add_frame(reading, place.name, place.object);
    if (inlined) {
        const SymbolId symbol = profile_frame(reading->profile, id)->symbol;
        id = profile_add_frame(reading->profile, (Frame){.symbol = symbol, .inlined = 1});
    }
    return (KnownPlace){place.address, id, has_object};
}

/* Whether the last line of the file lacks the object that the lines before it end with. */
static bool is_cut_short(const Script *script, const KnownPlace *place)
{
    return script->reading->line.unterminated && script->has_objects && !place->has_object;
}

static void add_place(Script *script, const KnownPlace *place)
{
    if (is_cut_short(script, place) && !script->pasted) {
        reading_broken_line(script->reading);
        return;
    }
    perf_tally_add_frame(script->tally, place->frame, place->address);
    script->has_objects |= place->has_object;
    script->has_places = true;
    reading_used_line(script->reading);
}

static void add_chain_frame(Script *script, const KnownPlace *place)
{
    /* Where a call chain follows, an address in the header was that of data. */
    if (script->leaf_in_header && !script->pasted)
        perf_tally_drop_frames(script->tally);
    script->leaf_in_header = false;
    script->has_chains = true;
    add_place(script, place);
}

static void start_sample(Script *script, const PerfHeader *header)
{
    if (script->reading->line.unterminated && script->has_events && header->event.length == 0) {
        reading_broken_line(script->reading);
        return;
    }
    script->has_events |= header->event.length > 0;
    perf_tally_start(script->tally, header);
    reading_used_line(script->reading);
    script->leaf_in_header = false;
    if (header->tail.length <= 1)
        return;
    const KnownPlace *place = text_cache_find(script->tails, header->tail);
    if (!place) {
        const KnownPlace parsed = know_place(script, perf_line_leaf(header->tail));
        place = text_cache_add(script->tails, header->tail, &parsed);
    }
    script->leaf_in_header = place->frame != NO_ID;
    if (script->leaf_in_header)
        add_place(script, place);
}

static void read_record(Script *script, const PerfHeader *header)
{
    Span rest = header->tail;
    uint64_t count;
    if (span_equals(span_take_word(&rest), "PERF_RECORD_LOST") &&
        span_to_integer(span_take_last_word(&rest), &count))
        script->lost += (double)count;
    perf_tally_end(script->tally);
}

/* The srcline field: "file:line", or where that is unknown "object[address]" or "symbol+offset". */
static bool read_position(Script *script, Span line)
{
    if (perf_tally_depth(script->tally) == 0 || perf_line_is_indented_frame(line))
        return false;
    const bool is_indented = span_starts_with(line, "  ");
    const bool inlined = span_ends_with(span_trim(line), " (inlined)");
    Span rest = line;
    const Span word = span_take_word(&rest);
    uint64_t number;
    if (span_to_hex(word, &number) ||
        (script->layout == LAYOUT_BARE && perf_line_leaf(line).length))
        return false;
    Span file;
    uint32_t line_number;
    if (span_to_position(line, &file, &line_number)) {
        if (!is_indented && span_find(file, " "))
            return false;
    } else if (!is_indented || !(span_ends_with(word, "]") || span_find(line, "+"))) {
        return false;
    }
    perf_tally_set_position(script->tally, file, line_number, inlined);
    return true;
}

/* Fields that follow a call chain on a line of their own, and source code. */
static bool is_extra(Span line)
{
    static const char *const starts[] = {"insn:", "ilen:", "ABI:", "IPC:", "|", "PERF_RECORD_"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (span_starts_with(span_trim(line), starts[i]))
            return true;
    const Span word = span_take_word(&line);
    return span_starts_with(word, "0x") && span_find(word, "/0x"); /* a branch stack */
}

static bool read_frame(Script *script, Span line)
{
    const KnownPlace *known = text_cache_find(script->frames, line);
    if (!known) {
        const KnownPlace place = know_place(script, line);
        /* "add more text" starts with a hexadecimal number too. */
        if (place.frame == NO_ID ||
            (!place.has_object && script->has_objects && !text_is_blank(*line.text)))
            return false;
        known = text_cache_add(script->frames, line, &place);
    }
    if (perf_tally_is_open(script->tally))
        add_chain_frame(script, known);
    else
        reading_broken_line(script->reading);
    return true;
}

static void read_bare_line(Script *script, Span line)
{
    PerfHeader header;
    if (perf_line_is_indented_frame(line)) {
        if (!perf_tally_is_open(script->tally) || script->previous->len > 0) {
            reading_used_line_before(script->reading);
            perf_line_bare_header(span_of(script->previous->str), &header);
            start_sample(script, &header);
        }
        g_string_truncate(script->previous, 0);
        read_frame(script, line);
        return;
    }
    perf_line_bare_header(line, &header);
    if (header.tail.length > 0) {
        start_sample(script, &header);
        return;
    }
    g_string_truncate(script->previous, 0);
    if (!text_is_chatter(line.text))
        g_string_append_len(script->previous, line.text, (gssize)line.length);
    reading_skip_line(script->reading);
}

static bool parse_header(const Script *script, Span line, PerfHeader *header)
{
    if (script->layout == LAYOUT_BARE || !perf_line_header(line, header))
        return false;
    if (script->layout == LAYOUT_TIME)
        return header->time.length > 0;
    /* Prose has words that end in a colon too. */
    return !text_is_chatter(line.text) &&
           (header->thread.length > 0 || header->has_period || header->tail.length <= 1 ||
            perf_line_leaf(header->tail).length > 0 || span_find(header->event, ":"));
}

static void read_other_line(Script *script, Span line)
{
    if (span_trim(line).length == 0) {
        /* Only a frame is indented with a tab. */
        if (script->reading->line.unterminated && span_starts_with(line, "\t"))
            reading_broken_line(script->reading);
        perf_tally_end(script->tally);
        g_string_truncate(script->previous, 0);
        return;
    }
    if (*line.text == '#' || is_extra(line) || read_position(script, line))
        return;
    if (script->layout == LAYOUT_BARE) {
        read_bare_line(script, line);
    } else if (!read_frame(script, line)) {
        if (script->reading->line.unterminated && !text_is_chatter(line.text) &&
            strpbrk(line.text, "0123456789"))
            reading_broken_line(script->reading);
        else
            reading_skip_line(script->reading);
    }
}

static bool holds_another_sample(const PerfHeader *header)
{
    enum {
        SHORTEST = 100
    };
    if (header->tail.length < SHORTEST)
        return false;
    if (header->event.length > 0)
        return memmem(header->tail.text, header->tail.length, header->event.text,
                      header->event.length + 1);
    for (Span rest = header->tail; rest.length > 0;)
        if (perf_line_is_time(span_take_word(&rest)))
            return true;
    return false;
}

/* Every line of the original ended with an object. */
static bool read_pasted(Script *script, Span text, GError **error)
{
    script->pasted = true;
    for (const char *end; (end = perf_line_object_end(text));) {
        const Span piece = span_trim(span_between(text.text, end));
        PerfHeader header;
        if (parse_header(script, piece, &header)) {
            if (holds_another_sample(&header))
                break;
            start_sample(script, &header);
        } else if (!read_frame(script, piece)) {
            reading_broken_line(script->reading);
        }
        text = span_between(end, span_end(text));
    }
    script->pasted = false;
    PerfHeader header;
    if (parse_header(script, text, &header) && holds_another_sample(&header))
        return FAIL(error, ERROR_INPUT,
                    "line %" PRIu64 " holds many samples that cannot be told apart; save the "
                    "output of `perf script` with its line breaks",
                    script->reading->line.number);
    if (!text_is_chatter(text.text))
        reading_broken_line(script->reading);
    return true;
}

static bool read_line(Script *script, Span line, GError **error)
{
    if (perf_tally_is_open(script->tally) && !script->leaf_in_header &&
        script->previous->len == 0 && line.length > 0) {
        const KnownPlace *known = text_cache_find(script->frames, line);
        if (known) {
            add_chain_frame(script, known);
            return true;
        }
    }
    PerfHeader header;
    if (line.length == 0 || *line.text == '#' || !parse_header(script, line, &header))
        read_other_line(script, line);
    else if (is_record(&header))
        read_record(script, &header);
    else if (holds_another_sample(&header))
        return read_pasted(script, line, error);
    else
        start_sample(script, &header);
    return true;
}

typedef struct {
    size_t lines;
    size_t timed;      /* headers with a time */
    size_t with_event; /* headers without one, which name a place or have a frame below */
    size_t places;     /* other lines with a padded address */
    bool has_preamble; /* of --header */
} Survey;

static Survey survey_head(const Head *head)
{
    Survey survey = {0};
    for (const char *const *text = head->lines; *text; text++) {
        const Span line = span_of(*text);
        survey.has_preamble |= span_starts_with(line, "# captured on");
        if (**text == '#' || text_is_chatter(*text))
            continue;
        survey.lines++;
        PerfHeader header;
        PerfPlace place;
        if (!perf_line_header(line, &header)) {
            perf_line_bare_header(line, &header);
            survey.places += perf_line_is_indented_frame(line) || header.tail.length > 0;
        } else if (header.time.length > 0) {
            survey.timed++;
        } else {
            survey.with_event +=
                perf_line_leaf(header.tail).length > 0 ||
                (text[1] && perf_line_place(span_of(text[1]), &place) &&
                 (place.object.length || perf_line_is_indented_frame(span_of(text[1]))));
        }
    }
    return survey;
}

static Match recognise_script(const Head *head)
{
    if (head->binary)
        return MATCH_NONE;
    const Survey survey = survey_head(head);
    if (survey.timed + survey.with_event > 0)
        return survey.places > 0 || 2 * (survey.timed + survey.with_event) >= survey.lines
                   ? MATCH_LIKELY
                   : MATCH_WEAK;
    return 3 * survey.places > survey.lines || survey.has_preamble ? MATCH_WEAK : MATCH_NONE;
}

static void check_ending(Script *script)
{
    const PerfTally *tally = script->tally;
    const bool lacks_place = perf_tally_depth(tally) == 0 && script->has_places;
    if (perf_tally_is_open(tally) &&
        (lacks_place || (script->has_chains && perf_tally_stops_early(tally))))
        reading_damage(script->reading, "The file is cut off in a sample, at line %" PRIu64 ".",
                       script->reading->line.number);
}

static bool read_script(Reading *reading, GError **error)
{
    const Survey survey = survey_head(reading->head);
    g_auto(Script) script = {.reading = reading,
                             .tally = perf_tally_new(reading),
                             .frames = text_cache_new(sizeof(KnownPlace)),
                             .tails = text_cache_new(sizeof(KnownPlace)),
                             .previous = g_string_new(NULL)};
    /* Where --header fills the head, perf's usual fields are assumed. */
    if (survey.timed > 0 || survey.with_event > 0 || (survey.has_preamble && survey.places == 0))
        script.layout = survey.timed >= survey.with_event ? LAYOUT_TIME : LAYOUT_EVENT;
    while (reading_next_line(reading))
        if (!read_line(&script, (Span){reading->line.text, reading->line.length}, error) ||
            !reading_check_depth(perf_tally_depth(script.tally), error))
            return false;
    check_ending(&script);
    if (!perf_tally_finish(script.tally, error))
        return false;
    if (reading->profile->runs->len == 0)
        return true;
    profile_run(reading->profile, 0)->lost = script.lost;
    return script.has_places ||
           FAIL(error, ERROR_INPUT,
                "its samples name no code; print them with `perf script -F +ip,+sym,+dso`");
}

const Format format_perf_script = {"perf script", recognise_script, read_script};
