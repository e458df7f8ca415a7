/* The bookkeeping that all readers share: skipped lines, limits and the choice of event. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void tally_add(LineTally *tally, LineTally more)
{
    if (more.count > 0 && (tally->count == 0 || more.first < tally->first))
        tally->first = more.first;
    tally->count += more.count;
}

bool reading_has_room(Reading *reading, uint64_t frames)
{
    const Profile *profile = reading->profile;
    while (reading->stacks_counted < profile->stacks->len)
        reading->frames_counted += profile_stack(profile, reading->stacks_counted++)->depth;
    if (reading->frames_counted + frames > LIMIT_FRAMES)
        reading->frames_counted += frames;
    return profile_symbol_count(profile) <= LIMIT_SYMBOLS &&
           reading->frames_counted <= LIMIT_FRAMES;
}

bool reading_next_line(Reading *reading)
{
    return reading_has_room(reading, 0) && source_line(reading->source, &reading->line);
}

void reading_used_line(Reading *reading)
{
    if (reading->pending.count > 0) {
        tally_add(reading->in_data ? &reading->broken : &reading->outside, reading->pending);
        reading->pending.count = 0;
    }
    reading->in_data = true;
}

void reading_skip_line(Reading *reading)
{
    if (text_is_chatter(reading->line.text))
        return;
    tally_add(&reading->pending, (LineTally){1, reading->line.number});
    reading->last_skipped = reading->line.number;
}

void reading_used_line_before(Reading *reading)
{
    if (reading->pending.count > 0 && reading->last_skipped + 1 == reading->line.number)
        reading->pending.count--;
}

void reading_ignore_line(Reading *reading)
{
    if (!text_is_chatter(reading->line.text))
        tally_add(&reading->outside, (LineTally){1, reading->line.number});
}

void reading_broken_line(Reading *reading)
{
    tally_add(&reading->broken, (LineTally){1, reading->line.number});
}

void reading_damage(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    profile_note(reading->profile, "%s", note);
    reading->profile->damaged = true;
}

FrameId reading_add_frame(Reading *reading, Span name, Span object)
{
    Profile *profile = reading->profile;
    return profile_add_named_frame(
        profile, name.length > 0 ? profile_text(profile, name.text, name.length) : SYMBOL_UNKNOWN,
        profile_text(profile, object.text, object.length));
}

FrameId reading_add_address(Reading *reading, uint64_t address, Span object)
{
    char name[sizeof "0x" + 16];
    g_snprintf(name, sizeof name, "0x%" PRIx64, address);
    return reading_add_frame(reading, span_of(name), object);
}

FrameId reading_add_nameless(Reading *reading, uint64_t address, Span object)
{
    return reading->options->maps && address != 0 ? reading_add_address(reading, address, object)
                                                  : reading_add_frame(reading, span_of(""), object);
}

FrameId reading_add_printed(Reading *reading, const PrintedFrame *printed)
{
    Profile *profile = reading->profile;
    const FrameId id = printed->name.length > 0
                           ? reading_add_frame(reading, printed->name, printed->object)
                           : reading_add_nameless(reading, printed->address, printed->object);
    Frame frame = *profile_frame(profile, id);
    frame.file = profile_text(profile, printed->file.text, printed->file.length);
    frame.line = printed->line;
    return profile_add_frame(profile, frame);
}

StackId reading_add_stack_from_root(Reading *reading, Origin origin, const FrameId *frames,
                                    uint32_t depth)
{
    g_autofree FrameId *leaf_first = g_new(FrameId, depth + 1);
    for (uint32_t level = 0; level < depth; level++)
        leaf_first[level] = frames[depth - 1 - level];
    return profile_add_stack(reading->profile, origin, leaf_first, depth);
}

bool reading_check_depth(size_t depth, GError **error)
{
    return depth <= LIMIT_STACK_DEPTH ||
           FAIL(error, ERROR_INPUT, "a stack exceeds the limit of %d frames; record fewer frames",
                LIMIT_STACK_DEPTH);
}

static bool check_stack(const Profile *profile, const Stack *stack, GError **error)
{
    /* Xdebug gives a function that frees memory a negative cost. */
    if (fabs(stack->weight) <= LIMIT_COST)
        return reading_check_depth(stack->depth, error);
    return FAIL(error, ERROR_INPUT,
                "it gives %.100s a cost of %g, beyond the limit of %g; record it again",
                profile_symbol(profile, profile_stack_symbol(profile, stack, 0))->name,
                stack->weight, LIMIT_COST);
}

static bool check_limits(Reading *reading, GError **error)
{
    const Profile *profile = reading->profile;
    if (profile_symbol_count(profile) > LIMIT_SYMBOLS)
        return FAIL(error, ERROR_INPUT, "it exceeds the limit of %d symbols; profile less at once",
                    LIMIT_SYMBOLS);
    if (!reading_has_room(reading, 0))
        return FAIL(error, ERROR_INPUT,
                    "its stacks together exceed the limit of %d frames; profile less at once",
                    LIMIT_FRAMES);
    for (StackId id = 0; id < profile->stacks->len; id++)
        if (!check_stack(profile, profile_stack(profile, id), error))
            return false;
    return true;
}

bool reading_finish(Reading *reading, GError **error)
{
    if (!check_limits(reading, error))
        return false;
    tally_add(&reading->outside, reading->pending);
    if (reading->outside.count > 0)
        profile_note(reading->profile,
                     "Ignored %" PRIu64 " line%s of other text around the profile, from line "
                     "%" PRIu64 ".",
                     reading->outside.count, reading->outside.count == 1 ? "" : "s",
                     reading->outside.first);
    if (reading->broken.count > 0)
        reading_damage(
            reading, "Skipped %" PRIu64 " unreadable line%s, the first at line %" PRIu64 ".",
            reading->broken.count, reading->broken.count == 1 ? "" : "s", reading->broken.first);
    if (source_cut_off(reading->source))
        reading_damage(reading, "The file is cut off: its gzip data ends early.");
    return true;
}

/* "cycles:ppp" without its modifiers; the "sched_switch" of a tracepoint is none. */
static Span without_modifiers(Span name)
{
    const char *colon = memrchr(name.text, ':', name.length);
    if (!colon)
        return name;
    const Span modifiers = span_between(colon + 1, span_end(name));
    return span_all_of(modifiers, "ukhIGHpPSDWebR") ? span_between(name.text, colon) : name;
}

/* The event in "pmu/event,terms/modifiers" or in "event/terms/modifiers". */
static Span without_pmu(Span name)
{
    const char *slash = memchr(name.text, '/', name.length);
    if (!slash)
        return name;
    const Span inner = {slash + 1, strcspn(slash + 1, "/,=")};
    const bool is_term = inner.length == 0 || *span_end(inner) == '=';
    return is_term ? span_between(name.text, slash) : without_modifiers(inner);
}

bool event_matches(const char *name, const char *wanted)
{
    const Span plain = without_modifiers(span_of(name));
    return strcmp(name, wanted) == 0 || span_equals(plain, wanted) ||
           span_equals(without_pmu(plain), wanted);
}

const char *event_period_unit(const char *name)
{
    const bool clock = event_matches(name, "cpu-clock") || event_matches(name, "task-clock");
    return clock ? UNIT_NANOSECONDS : UNIT_COUNT;
}

static char *list_events(const char *const *names, size_t count, size_t except)
{
    enum {
        MOST = 40
    };
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, (size_t)MOST); i++)
        if (i != except)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", names[i]);
    if (count > MOST)
        g_string_append(list, " and more");
    return g_string_free(list, FALSE);
}

static size_t find_event(const char *const *names, size_t count, const char *wanted)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], wanted) == 0)
            return i;
    size_t i = 0;
    while (i < count && !event_matches(names[i], wanted))
        i++;
    return i;
}

int reading_choose_event(Reading *reading, const char *const *names, size_t count, size_t usual,
                         GError **error)
{
    const char *wanted = reading->options->event;
    const size_t chosen = wanted ? find_event(names, count, wanted) : usual;
    g_autofree char *others = list_events(names, count, chosen);
    if (chosen >= count) {
        if (*others && wanted)
            g_set_error(error, HOTGATE_ERROR, ERROR_INPUT,
                        "it has no event '%s'; choose one of: %s", wanted, others);
        else
            g_set_error(error, HOTGATE_ERROR, ERROR_INPUT, "it names no event%s",
                        wanted ? "; leave out --event" : "");
        return -1;
    }
    if (count > 1)
        profile_note(reading->profile, "This is the event %s; --event chooses another: %s.",
                     names[chosen], others);
    return (int)chosen;
}
