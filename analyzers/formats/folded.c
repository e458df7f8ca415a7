/* Folded stacks: "outer;inner COUNT" on each line. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/text_cache.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Reading *reading;
    TextCache *stacks; /* StackId */
    uint64_t hits;     /* in `stacks` */
    uint64_t misses;
    TextCache *names; /* FrameId */
    /* The latest new stack. Files are usually sorted, so the next one starts like it. */
    GString *text;
    GArray *frames;          /* FrameId, outermost first */
    GArray *ends;            /* size_t: where each frame's name ends in `text` */
    uint64_t doubtful_comma; /* a line with a count like 1,234 */
    bool decimal_comma;      /* some comma cannot separate thousands */
} Folded;

static void folded_clear(Folded *folded)
{
    text_cache_free(folded->stacks);
    text_cache_free(folded->names);
    g_string_free(folded->text, TRUE);
    g_array_unref(folded->frames);
    g_array_unref(folded->ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folded, folded_clear)

static bool split_line(Span line, Span *stack, Span *count, double *weight)
{
    *count = span_take_last_word(&line);
    *stack = span_trim(line);
    return stack->length > 0 && span_to_number(*count, weight);
}

static bool is_comment(Span line)
{
    return span_starts_with(line, "# ") || (span_starts_with(line, "#") && !span_find(line, ";"));
}

/* A prompt, or a caption like "Samples: 12", ends in a number too. */
static bool is_caption(Span stack, const char *line)
{
    if (line[strcspn(line, "; \t")] == ';')
        return false;
    return text_is_chatter(line) || (span_ends_with(stack, ":") && !span_find(stack, ";"));
}

/* The semicolon of Rust's "[u8; 32]" separates nothing. */
static const char *end_of_name(const char *start, const char *end)
{
    long open = 0;
    for (const char *from = start, *stop;; from = stop + 1) {
        stop = memchr(from, ';', (size_t)(end - from));
        if (!stop)
            return end;
        if (stop + 1 == end || stop[1] != ' ')
            return stop;
        for (const char *c = from; c < stop; c++)
            open += (*c == '[') - (*c == ']');
        if (open <= 0)
            return stop;
    }
}

static FrameId frame_named(Folded *folded, Span name)
{
    const FrameId *known = text_cache_find(folded->names, name);
    if (known)
        return *known;
    const FrameId id = reading_add_frame(folded->reading, span_trim(name), span_of(""));
    text_cache_add(folded->names, name, &id);
    return id;
}

/* Keeps the frames that `stack` shares with the latest one, and returns the length of their text.
 */
static size_t keep_shared_frames(Folded *folded, Span stack)
{
    guint kept = 0;
    size_t from = 0;
    for (; kept + 1 < folded->ends->len; kept++) {
        const size_t to = g_array_index(folded->ends, size_t, kept) + 1;
        if (to >= stack.length || stack.text[to] == ' ' ||
            memcmp(stack.text + from, folded->text->str + from, to - from) != 0)
            break;
        from = to;
    }
    g_array_set_size(folded->frames, kept);
    g_array_set_size(folded->ends, kept);
    g_string_truncate(folded->text, from);
    g_string_append_len(folded->text, stack.text + from, (gssize)(stack.length - from));
    return from;
}

/* A collapser writes each stack once, and then remembering their text only costs time. */
static bool stacks_repeat(const Folded *folded)
{
    enum {
        TRIAL = 20000
    };
    return folded->misses < TRIAL + 16 * folded->hits;
}

static bool parse_stack(Folded *folded, Span stack, StackId *id, GError **error)
{
    const char *end = span_end(stack);
    for (const char *name = stack.text + keep_shared_frames(folded, stack); name < end;) {
        const char *stop = end_of_name(name, end);
        if (stop > name) {
            const FrameId frame = frame_named(folded, span_between(name, stop));
            const size_t offset = (size_t)(stop - stack.text);
            g_array_append_val(folded->frames, frame);
            g_array_append_val(folded->ends, offset);
            if (!reading_check_depth(folded->frames->len, error))
                return false;
        }
        name = stop + 1;
    }
    *id = reading_add_stack_from_root(folded->reading, (Origin){0},
                                      (const FrameId *)folded->frames->data, folded->frames->len);
    if (stacks_repeat(folded))
        text_cache_add(folded->stacks, stack, id);
    folded->misses++;
    return true;
}

static void watch_comma(Folded *folded, Span count)
{
    const char *comma = memchr(count.text, ',', count.length);
    if (!comma)
        return;
    if (span_end(count) - comma != 4 || comma - count.text > 3 || *count.text == '0')
        folded->decimal_comma = true;
    else if (!folded->doubtful_comma)
        folded->doubtful_comma = folded->reading->line.number;
}

static bool read_line(Folded *folded, GError **error)
{
    Reading *reading = folded->reading;
    const Span line = span_trim((Span){reading->line.text, reading->line.length});
    Span stack, count;
    double weight;
    if (is_comment(line))
        return true;
    const bool has_count = split_line(line, &stack, &count, &weight);
    const StackId *known =
        has_count && stacks_repeat(folded) ? text_cache_find(folded->stacks, stack) : NULL;
    folded->hits += known != NULL;
    if (!known && (!has_count || is_caption(stack, line.text))) {
        const bool is_cut = reading->line.unterminated && !span_find(line, " ");
        if ((is_cut || span_find(line, ";")) && !text_is_chatter(line.text))
            reading_broken_line(reading);
        else
            reading_skip_line(reading);
        return true;
    }
    reading_used_line(reading);
    watch_comma(folded, count);
    if (weight == 0)
        return true;
    StackId id = known ? *known : NO_ID;
    if (!known && !parse_stack(folded, stack, &id, error))
        return false;
    profile_add_weight(reading->profile, id, weight, 0);
    return true;
}

/* Collapsers write either numbers of samples or sums of periods, and do not say which. Periods
 * taken for samples would pass for overwhelming evidence, so only small whole numbers count. */
static void count_samples(Profile *profile)
{
    /* Where samples fell on many stacks, most stacks have few. */
    const double limit = profile->stacks->len < 20 ? 10000 : 500;
    uint32_t small = 0;
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const double weight = profile_stack(profile, id)->weight;
        if (weight != floor(weight))
            return;
        small += weight < limit;
    }
    for (StackId id = 0; id < profile->stacks->len && 2 * small >= profile->stacks->len; id++)
        profile_add_weight(profile, id, 0, profile_stack(profile, id)->weight);
}

typedef struct {
    size_t lines;      /* other than comments and chatter */
    size_t counted;    /* that end in a count */
    size_t nested;     /* of those, with a semicolon */
    size_t one_word;   /* of those, with no blank in the stack */
    size_t two_counts; /* of those, with another number before it */
    size_t joined;     /* 1 when the first looks like several run together */
} Survey;

static bool joins_lines(Span stack)
{
    const char *semicolon = span_find(stack, ";");
    const Span root = semicolon ? span_between(stack.text, semicolon + 1) : stack;
    size_t counts = 0;
    double ignored;
    for (Span rest = stack; rest.length > 0;) {
        if (!span_to_number(span_take_word(&rest), &ignored) || rest.length == 0)
            continue;
        const Span next = span_trim(rest);
        if (++counts > 2 ||
            (next.length >= root.length && memcmp(next.text, root.text, root.length) == 0))
            return true;
    }
    return false;
}

static Survey survey_head(const Head *head)
{
    Survey survey = {0};
    for (const char *const *line = head->lines; *line; line++) {
        Span stack, count;
        double weight;
        if (is_comment(span_of(*line)) || text_is_chatter(*line))
            continue;
        survey.lines++;
        if (!split_line(span_of(*line), &stack, &count, &weight))
            continue;
        survey.counted++;
        survey.nested += span_find(stack, ";") != NULL;
        survey.one_word += !span_find(stack, " ") && !span_to_number(stack, &weight);
        survey.joined += survey.counted == 1 && joins_lines(stack);
        survey.two_counts += split_line(stack, &stack, &count, &weight);
    }
    return survey;
}

static Match recognise_folded(const Head *head)
{
    if (head->binary)
        return MATCH_NONE;
    const Survey survey = survey_head(head);
    if (survey.nested > 0 && 2 * survey.counted >= survey.lines)
        return MATCH_LIKELY;
    const bool is_one_deep_stack = head->size == HEAD_BYTES && survey.lines == 1 &&
                                   strchr(head->text, ';') != strrchr(head->text, ';');
    const bool is_flat = survey.one_word > 0 && survey.counted == survey.lines;
    return is_one_deep_stack || is_flat || 10 * survey.nested > survey.lines ? MATCH_WEAK
                                                                             : MATCH_NONE;
}

static bool read_folded(Reading *reading, GError **error)
{
    const Survey survey = survey_head(reading->head);
    if (survey.two_counts > 1 && survey.two_counts + 1 >= survey.counted &&
        2 * survey.two_counts > survey.counted + 1)
        return FAIL(error, ERROR_INPUT,
                    "its lines have two counts, as in a differential flame graph; give each of "
                    "the two profiles as a file of its own");
    if (survey.joined == 1 && survey.counted == 1)
        return FAIL(error, ERROR_INPUT,
                    "its stacks are all on one line; save them with their line breaks");
    g_auto(Folded) folded = {.reading = reading,
                             .stacks = text_cache_new(sizeof(StackId)),
                             .names = text_cache_new(sizeof(FrameId)),
                             .text = g_string_new(NULL),
                             .frames = g_array_new(FALSE, FALSE, sizeof(FrameId)),
                             .ends = g_array_new(FALSE, FALSE, sizeof(size_t))};
    profile_set_event(reading->profile, "", UNIT_COUNT);
    while (reading_next_line(reading))
        if (!read_line(&folded, error))
            return false;
    if (folded.doubtful_comma && !folded.decimal_comma)
        return FAIL(error, ERROR_INPUT,
                    "line %" PRIu64 ": the comma in the count may mark thousands or decimals; "
                    "remove it, or write a decimal point",
                    folded.doubtful_comma);
    count_samples(reading->profile);
    return true;
}

const Format format_folded = {"folded stacks", recognise_folded, read_folded};
