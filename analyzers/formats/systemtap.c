/* SystemTap's stacks, leaf first, each followed by its count on a line of its own. A frame is
 * "0xADDRESS : name+0xOFFSET/0xSIZE at file:line [module] (inexact)", or any part of that. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/text_cache.h"

#include <inttypes.h>

typedef struct {
    PrintedFrame printed;
    bool is_typical; /* no other format spells a frame so */
} StapFrame;

static bool parse_frame(Span text, StapFrame *parsed)
{
    *parsed = (StapFrame){.printed = printed_frame_empty()};
    PrintedFrame *frame = &parsed->printed;
    if (span_starts_with(text, "Returning ") && span_find(text, ": "))
        text = span_between(span_find(text, ": ") + 1, span_end(text));
    if (span_ends_with(text, " (inexact)"))
        text.length -= strlen(" (inexact)");
    const char *open = span_ends_with(text, "]") ? span_opening_bracket(text) : NULL;
    if (open && open > text.text && open[-1] == ' ') {
        frame->object = span_without_offset(span_between(open + 1, span_end(text) - 1));
        text = span_between(text.text, open);
    }
    const char *at = span_find_last(text, " at ");
    if (at && span_to_position(span_between(at + strlen(" at "), span_end(text)), &frame->file,
                               &frame->line))
        text = span_between(text.text, at);
    Span rest = text = span_trim(text);
    if (span_to_address(span_take_word(&rest), &frame->address)) {
        const bool is_named = span_equals(span_take_word(&rest), ":");
        frame->name = span_without_offset(span_trim(rest));
        parsed->is_typical = is_named || frame->object.length > 0;
        return is_named ? frame->name.length > 0 : !span_find(text, " ");
    }
    frame->name = span_without_offset(text);
    const bool has_offset = frame->name.length < text.length;
    parsed->is_typical = has_offset && frame->object.length > 0;
    return has_offset;
}

/* A stack as backtrace() gives it: addresses on one line. */
static bool is_address_list(Span text)
{
    uint64_t address;
    while (text.length > 0)
        if (!span_to_address(span_take_word(&text), &address))
            return false;
    return true;
}

/* A count set in a rule, as in "---- 12 ----", heads the stack below it. */
static bool parse_heading_count(Span text, uint64_t *count)
{
    static const char rule[] = "-=* ";
    if (span_starts_with(text, "^C"))
        text = span_between(text.text + strlen("^C"), span_end(text));
    Span number = text;
    while (number.length > 0 && strchr(rule, *number.text))
        number = span_between(number.text + 1, span_end(number));
    while (number.length > 0 && strchr(rule, span_end(number)[-1]))
        number.length--;
    return number.text > text.text && span_end(number) < span_end(text) &&
           span_to_integer(number, count);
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
        if (text_is_chatter(*line) || parse_heading_count(text, &count))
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
    if (head->binary || survey.frames == 0)
        return MATCH_NONE;
    if (2 * (survey.frames + survey.counts) < survey.lines) /* a script may print much else */
        return survey.typical > 1 ? MATCH_WEAK : MATCH_NONE;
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
        const PrintedFrame *printed = &frame.printed;
        const FrameId id = printed->name.length + printed->object.length > 0
                               ? reading_add_printed(reading, printed)
                               : reading_add_address(reading, printed->address, printed->object);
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

typedef struct {
    Reading *reading;
    TextCache *cache;
    bool has_counts;      /* below the stacks */
    uint64_t guessed;     /* how many stacks had no count */
    uint64_t figure_line; /* the first of the script's own lines that has a number */

    /* The open stack. */
    GArray *frames;
    GString *first_line;
    bool interrupted; /* by other text */
    bool has_heading;
    uint64_t heading_count;
} Stacks;

static void stacks_clear(Stacks *stacks)
{
    text_cache_free(stacks->cache);
    g_array_unref(stacks->frames);
    g_string_free(stacks->first_line, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stacks, stacks_clear)

static void end_stack(Stacks *stacks, uint64_t count)
{
    Profile *profile = stacks->reading->profile;
    const FrameId *frames = (const FrameId *)stacks->frames->data;
    if (count > 0)
        profile_add_weight(profile,
                           profile_add_stack(profile, (Origin){0}, frames, stacks->frames->len),
                           (double)count, (double)count);
    g_array_set_size(stacks->frames, 0);
    stacks->has_heading = stacks->interrupted = false;
}

/* Where no count will follow to end the stack, something else has. */
static void end_uncounted_stack(Stacks *stacks)
{
    if (stacks->has_counts || stacks->frames->len == 0)
        return;
    stacks->guessed += !stacks->has_heading;
    end_stack(stacks, stacks->has_heading ? stacks->heading_count : 1);
}

/* print_backtrace() puts nothing between stacks. The probed address is no return address, so it
 * comes only first; and nothing calls _start. */
static bool starts_another_stack(const Stacks *stacks, Span text)
{
    if (stacks->has_counts || stacks->has_heading || stacks->frames->len == 0)
        return false;
    const Profile *profile = stacks->reading->profile;
    const FrameId last = g_array_index(stacks->frames, FrameId, stacks->frames->len - 1);
    return span_equals(text, stacks->first_line->str) || span_starts_with(text, "Returning from") ||
           g_str_equal(profile_symbol(profile, profile_frame(profile, last)->symbol)->name,
                       "_start");
}

/* A script prints what it likes between stacks. Within one that awaits its count, other text is
 * damage if more frames follow, since it may have been that count. */
static void read_other_text(Stacks *stacks, Span text)
{
    Reading *reading = stacks->reading;
    end_uncounted_stack(stacks);
    const bool separates = text_is_chatter(text.text) || span_all_of(text, "-=*");
    if (stacks->frames->len > 0 && !separates)
        stacks->interrupted = true;
    if (stacks->figure_line == 0 && strpbrk(text.text, G_CSET_DIGITS) &&
        !text_is_chatter(text.text))
        stacks->figure_line = reading->line.number;
    reading_ignore_line(reading);
}

/* Stacks from an aggregate are all different, and mean nothing without their counts. */
static void note_missing_counts(const Stacks *stacks)
{
    Reading *reading = stacks->reading;
    const bool all_differ = stacks->guessed > 1 && stacks->guessed == reading->profile->stacks->len;
    if (all_differ && stacks->figure_line > 0)
        reading_damage(reading,
                       "No stack repeats, so text such as line %" PRIu64 " may hold their counts; "
                       "print each count alone on the line below its stack.",
                       stacks->figure_line);
    else if (stacks->guessed > 0)
        profile_note(reading->profile, "The stacks have no counts: each one counts once.");
}

static void read_line(Stacks *stacks, Span text)
{
    Reading *reading = stacks->reading;
    if (text.length == 0 || starts_another_stack(stacks, text))
        end_uncounted_stack(stacks);
    if (text.length == 0)
        return;
    if (!stacks->has_counts && stacks->frames->len == 0)
        g_string_append_len(g_string_truncate(stacks->first_line, 0), text.text,
                            (gssize)text.length);
    uint64_t count;
    if (stacks->has_counts && span_to_integer(text, &count)) {
        end_stack(stacks, count);
        reading_used_line(reading);
    } else if (!stacks->has_counts && parse_heading_count(text, &count)) {
        end_uncounted_stack(stacks);
        stacks->has_heading = true;
        stacks->heading_count = count;
        reading_used_line(reading);
    } else if (read_frames(reading, stacks->cache, text, stacks->frames)) {
        if (stacks->interrupted)
            reading_broken_line(reading);
        stacks->interrupted = false;
        if (is_address_list(text) && span_find(text, " "))
            end_uncounted_stack(stacks);
        reading_used_line(reading);
    } else if (span_starts_with(text, "0x") || span_starts_with(text, "ERROR:")) {
        reading_broken_line(reading);
    } else if (!span_starts_with(text, "WARNING:")) {
        read_other_text(stacks, text);
    }
}

static bool read_systemtap(Reading *reading, GError **error)
{
    g_auto(Stacks) stacks = {.reading = reading,
                             .cache = text_cache_new(sizeof(FrameId)),
                             .has_counts = survey_head(reading->head).counts > 0,
                             .frames = g_array_new(FALSE, FALSE, sizeof(FrameId)),
                             .first_line = g_string_new(NULL)};
    while (reading_next_line(reading)) {
        const Span text = span_trim((Span){reading->line.text, reading->line.length});
        if (span_find(text, " : ") != span_find_last(text, " : ") && span_starts_with(text, "0x"))
            return FAIL(error, ERROR_INPUT,
                        "line %" PRIu64 " holds many frames; save them with their line breaks",
                        reading->line.number);
        read_line(&stacks, text);
        if (!reading_check_depth(stacks.frames->len, error))
            return false;
    }
    end_uncounted_stack(&stacks);
    if (stacks.frames->len > 0)
        reading_damage(reading, "The file is cut off: the stack at line %" PRIu64 " has no count.",
                       reading->line.number);
    note_missing_counts(&stacks);
    return true;
}

const Format format_systemtap = {"SystemTap stacks", recognise_systemtap, read_systemtap};
