/* SystemTap's stacks, leaf first, each followed by its count on a line of its own. A frame is
 * "0xADDRESS : name+0xOFFSET/0xSIZE [module] (inexact)", or any part of that. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/text_cache.h"

#include <inttypes.h>

typedef struct {
    uint64_t address;
    Span name;
    Span object;
    bool is_typical; /* no other format spells a frame so */
} StapFrame;

static bool parse_address(Span word, uint64_t *address)
{
    return span_starts_with(word, "0x") && span_to_hex(word, address);
}

static bool parse_frame(Span text, StapFrame *frame)
{
    *frame = (StapFrame){.object = {text.text, 0}};
    if (span_starts_with(text, "Returning ") && span_find(text, ": "))
        text = span_between(span_find(text, ": ") + 1, span_end(text));
    if (span_ends_with(text, " (inexact)"))
        text.length -= strlen(" (inexact)");
    const char *open = span_ends_with(text, "]") ? span_opening_bracket(text) : NULL;
    if (open && open > text.text && open[-1] == ' ') {
        frame->object = span_without_offset(span_between(open + 1, span_end(text) - 1));
        text = span_between(text.text, open);
    }
    Span rest = text = span_trim(text);
    if (parse_address(span_take_word(&rest), &frame->address)) {
        const bool is_named = span_equals(span_take_word(&rest), ":");
        frame->name = span_without_offset(span_trim(rest));
        frame->is_typical = is_named || frame->object.length > 0;
        return is_named ? frame->name.length > 0 : !span_find(text, " ");
    }
    frame->name = span_without_offset(text);
    const bool has_offset = frame->name.length < text.length;
    frame->is_typical = has_offset && frame->object.length > 0;
    return has_offset;
}

/* A stack as backtrace() gives it: addresses on one line. */
static bool is_address_list(Span text)
{
    uint64_t address;
    while (text.length > 0)
        if (!parse_address(span_take_word(&text), &address))
            return false;
    return true;
}

typedef struct {
    size_t lines;
    size_t frames;
    size_t typical;
    size_t counts;
} Survey;

static Survey survey_head(const Head *head)
{
    Survey survey = {0};
    for (const char *const *line = head->lines; *line; line++) {
        const Span text = span_trim(span_of(*line));
        StapFrame frame;
        uint64_t count;
        if (text_is_chatter(*line))
            continue;
        survey.lines++;
        survey.counts += survey.frames > 0 && span_to_integer(text, &count);
        if (parse_frame(text, &frame) || is_address_list(text)) {
            survey.frames++;
            survey.typical += frame.is_typical;
        }
    }
    return survey;
}

static Match recognise_systemtap(const Head *head)
{
    const Survey survey = survey_head(head);
    if (head->binary || survey.frames == 0 || 2 * (survey.frames + survey.counts) < survey.lines)
        return MATCH_NONE;
    if (survey.typical > 0)
        return MATCH_LIKELY;
    return survey.counts > 0 ? MATCH_WEAK : MATCH_NONE;
}

/* Appends the frames that the line holds; false when it holds none. */
static bool read_frames(Reading *reading, TextCache *cache, Span text, GArray *frames)
{
    const FrameId *known = text_cache_find(cache, text);
    StapFrame frame;
    if (!known && parse_frame(text, &frame)) {
        FrameId id;
        if (frame.name.length > 0)
            id = reading_add_frame(reading, frame.name, frame.object);
        else if (frame.object.length > 0)
            id = reading_add_nameless(reading, frame.address, frame.object);
        else
            id = reading_add_address(reading, frame.address, frame.object);
        known = text_cache_add(cache, text, &id);
    }
    if (known) {
        g_array_append_vals(frames, known, 1);
        return true;
    }
    if (!is_address_list(text))
        return false;
    while (text.length > 0 && frames->len <= LIMIT_STACK_DEPTH)
        read_frames(reading, cache, span_take_word(&text), frames);
    return true;
}

static void end_stack(Profile *profile, GArray *frames, double count)
{
    if (count > 0)
        profile_add_weight(
            profile, profile_add_stack(profile, (Origin){0}, (FrameId *)frames->data, frames->len),
            count, count);
    g_array_set_size(frames, 0);
}

static bool read_systemtap(Reading *reading, GError **error)
{
    /* A script that prints each stack as it is sampled has blank lines in place of counts. */
    const bool has_counts = survey_head(reading->head).counts > 0;
    g_autoptr(TextCache) cache = text_cache_new(sizeof(FrameId));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    Profile *profile = reading->profile;
    while (reading_next_line(reading)) {
        const Span text = span_trim((Span){reading->line.text, reading->line.length});
        uint64_t count;
        if (span_find(text, " : ") != span_find_last(text, " : ") && span_starts_with(text, "0x"))
            return FAIL(error, ERROR_INPUT,
                        "line %" PRIu64 " holds many frames; save them with their line breaks",
                        reading->line.number);
        if (text.length == 0) {
            if (!has_counts && frames->len > 0)
                end_stack(profile, frames, 1);
        } else if (has_counts && span_to_integer(text, &count)) {
            end_stack(profile, frames, (double)count);
            reading_used_line(reading);
        } else if (read_frames(reading, cache, text, frames)) {
            reading_used_line(reading);
        } else if (span_starts_with(text, "0x")) {
            reading_broken_line(reading);
        } else if (!span_starts_with(text, "WARNING:")) {
            reading_skip_line(reading);
        }
        if (!reading_check_depth(frames->len, error))
            return false;
    }
    if (has_counts && frames->len > 0)
        reading_damage(reading, "The file is cut off: the stack at line %" PRIu64 " has no count.",
                       reading->line.number);
    else if (frames->len > 0)
        end_stack(profile, frames, 1);
    if (!has_counts)
        profile_note(profile,
                     "The stacks have no counts: each one up to a blank line counts once.");
    return true;
}

const Format format_systemtap = {"SystemTap stacks", recognise_systemtap, read_systemtap};
