/* `perf script` of a processor trace with disassembly: one line for each instruction that ran.
 * Stacks are rebuilt from the calls and returns of each thread. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/perf_line.h"
#include "analyzers/formats/text_cache.h"

enum {
    LONGEST_INSTRUCTION = 15,
    /* Every depth of a recursion is a stack of its own, so memory would grow with its square. */
    MOST_KEPT_FRAMES = 1024,
};

typedef enum {
    FLOW_ONWARD,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
} Flow;

typedef struct {
    uint64_t address;
    FrameId frame;
    Flow flow;
} Instruction;

typedef struct {
    const char *command;
    GArray *frames; /* FrameId, outermost first */
    Instruction latest;
    double uncounted; /* instructions since the stack last changed */
} Thread;

typedef struct {
    Reading *reading;
    TextCache *instructions; /* Instruction, by the tail of its line */
    Interner *thread_ids;
    GArray *threads; /* Thread */
} Trace;

static void trace_clear(Trace *trace)
{
    for (guint i = 0; i < trace->threads->len; i++)
        g_array_unref(g_array_index(trace->threads, Thread, i).frames);
    g_array_unref(trace->threads);
    interner_free(trace->thread_ids);
    text_cache_free(trace->instructions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, trace_clear)

/* Whether the word is in a list of words and, with a final *, prefixes. */
static bool is_one_of(Span word, const char *list)
{
    for (Span rest = span_of(list); rest.length > 0;) {
        const Span entry = span_take_word(&rest);
        const size_t length = entry.length - span_ends_with(entry, "*");
        if ((word.length == entry.length || (length < entry.length && word.length >= length)) &&
            g_ascii_strncasecmp(word.text, entry.text, length) == 0)
            return true;
    }
    return false;
}

/* For x86 and ARM. */
static Flow flow_of(Span disassembly)
{
    Span mnemonic = span_take_word(&disassembly);
    while (is_one_of(mnemonic, "bnd notrack rep* data16 addr32 cs ds rex*"))
        mnemonic = span_take_word(&disassembly);
    if (is_one_of(mnemonic, "call* lcall* bl blx blr*"))
        return FLOW_CALL;
    if (is_one_of(mnemonic, "ret* lret* iret* sysret* sysexit* eret*") ||
        (is_one_of(mnemonic, "bx") && span_equals(span_take_word(&disassembly), "lr")))
        return FLOW_RETURN;
    return is_one_of(mnemonic, "j* ljmp* b b.* bx br bra* cbz cbnz tbz tbnz") ? FLOW_JUMP
                                                                              : FLOW_ONWARD;
}

/* Leaves the disassembly in `rest`. With no object or tab after it, a name is one word. */
static bool parse_place(Span tail, PerfPlace *place)
{
    if (!perf_line_place(tail, place))
        return false;
    if (place->object.length == 0 ? span_trim(place->rest).length == 0
                                  : !perf_line_object_end(tail)) {
        place->rest = span_between(place->name.text, span_end(tail));
        place->name = span_without_offset(span_take_word(&place->rest));
        place->object.length = 0;
    }
    /* The instruction's length and bytes come before its text. */
    Span after = place->rest;
    Span word = span_take_word(&after);
    while (is_one_of(word, "ilen: insn:") ||
           (word.length <= 2 && span_all_of(word, "0123456789abcdef") && !span_equals(word, "b"))) {
        place->rest = after;
        word = span_take_word(&after);
    }
    return word.length > 0 && g_ascii_isalpha(*word.text) && !span_ends_with(word, ":");
}

static void count_instructions(Trace *trace, Thread *thread)
{
    if (thread->uncounted == 0)
        return;
    const guint depth = MIN(thread->frames->len, (guint)MOST_KEPT_FRAMES);
    const Origin origin = {thread->command, thread->command, STATE_RUNNING,
                           depth < thread->frames->len};
    const FrameId *frames = &g_array_index(thread->frames, FrameId, thread->frames->len - depth);
    profile_add_weight(trace->reading->profile,
                       reading_add_stack_from_root(trace->reading, origin, frames, depth),
                       thread->uncounted, 0);
    thread->uncounted = 0;
}

/* How many frames stay below the function that a return leads to. That is usually its caller, but
 * may be further out (longjmp), or somewhere new (a retpoline, or a caller older than the trace).
 */
static guint depth_after_return(const GArray *frames, FrameId target)
{
    const guint callers = frames->len - 1;
    for (guint i = callers; i-- > 0 && callers - i <= MOST_KEPT_FRAMES;)
        if (g_array_index(frames, FrameId, i) == target)
            return i;
    return callers > 0 ? callers - 1 : 0;
}

/* How many of the thread's frames are callers of the next instruction. */
static guint callers_of(const Thread *thread, const Instruction *next)
{
    const guint depth = thread->frames->len;
    const Instruction *latest = &thread->latest;
    const bool stays = next->frame == latest->frame;
    if (depth == 0)
        return 0;
    if (latest->flow == FLOW_RETURN)
        return depth_after_return(thread->frames, next->frame);
    /* The callee may have been filtered out of the trace. */
    if (latest->flow == FLOW_CALL)
        return depth - (stays && next->address - latest->address - 1 < LONGEST_INSTRUCTION / 2);
    /* A tail call replaces its caller, as does running on into the next function; an interrupt
     * or a system call does not. */
    const bool runs_on = next->address - latest->address <= LONGEST_INSTRUCTION;
    return depth - (stays || runs_on || latest->flow == FLOW_JUMP);
}

static Thread *thread_of(Trace *trace, const PerfHeader *header)
{
    const Span key = header->thread.length > 0 ? header->thread : header->cpu;
    bool added;
    const uint32_t id = interner_add(trace->thread_ids, key.text, key.length, &added);
    if (added) {
        const Thread thread = {.command = "", .frames = g_array_new(FALSE, FALSE, sizeof(FrameId))};
        g_array_append_val(trace->threads, thread);
    }
    Thread *thread = &g_array_index(trace->threads, Thread, id);
    if (!span_equals(header->command, thread->command)) {
        count_instructions(trace, thread);
        thread->command =
            profile_text(trace->reading->profile, header->command.text, header->command.length);
    }
    return thread;
}

static const Instruction *know_instruction(Trace *trace, Span tail)
{
    const Instruction *known = text_cache_find(trace->instructions, tail);
    PerfPlace place;
    if (known || !parse_place(tail, &place))
        return known;
    const Instruction instruction = {
        place.address,
        span_equals(place.name, SYMBOL_UNKNOWN)
            ? reading_add_nameless(trace->reading, place.address, place.object)
            : reading_add_frame(trace->reading, place.name, place.object),
        flow_of(place.rest)};
    return text_cache_add(trace->instructions, tail, &instruction);
}

static bool read_instruction(Trace *trace, Span text, GError **error)
{
    PerfHeader header;
    if (!perf_line_header(text, &header) || header.time.length == 0) {
        if (trace->reading->line.unterminated && !text_is_chatter(text.text))
            reading_broken_line(trace->reading);
        else if (!span_starts_with(text, "#"))
            reading_skip_line(trace->reading);
        return true;
    }
    /* The decoder's own events, such as changes of frequency. */
    if (is_one_of(header.event, "cbr* psb* PERF_RECORD_*") ||
        is_one_of(span_trim(header.tail), "cbr:* psb* PERF_RECORD_*"))
        return true;
    const Instruction *next = know_instruction(trace, header.tail);
    if (!next) {
        reading_broken_line(trace->reading);
        return true;
    }
    reading_used_line(trace->reading);
    Thread *thread = thread_of(trace, &header);
    const guint callers = callers_of(thread, next);
    if (callers + 1 != thread->frames->len || next->frame != thread->latest.frame) {
        count_instructions(trace, thread);
        g_array_set_size(thread->frames, callers);
        g_array_append_val(thread->frames, next->frame);
    }
    thread->latest = *next;
    thread->uncounted++;
    return reading_check_depth(callers, error);
}

/* The records of a line, of which there are many where pasting lost the line breaks. */
typedef struct {
    Span rest;
    int words_before_time;
} Records;

static const char *find_time(Span text)
{
    for (const char *colon; (colon = memchr(text.text, ':', text.length));) {
        Span before = span_between(text.text, colon + 1);
        const Span word = span_take_last_word(&before);
        if (perf_line_is_time(word))
            return word.text;
        text = span_between(colon + 1, span_end(text));
    }
    return NULL;
}

static const char *words_back(Span text, int count)
{
    for (int i = 0; i < count; i++)
        span_take_last_word(&text);
    return span_end(text);
}

static Span next_record(Records *records)
{
    Span text = records->rest;
    const char *time = find_time(text);
    Span after = span_between(time ? time : span_end(text), span_end(text));
    const Span stamp = span_take_word(&after);
    const char *next_time = find_time(after);
    if (next_time && records->words_before_time < 0) {
        /* A prompt may stand before the first record, so its fields are counted from the time. */
        PerfHeader header;
        perf_line_header(
            span_between(words_back(span_between(text.text, time), 3), span_end(stamp)), &header);
        records->words_before_time = (header.cpu.length > 0) +
                                     (header.thread.length > 0) * (1 + (header.command.length > 0));
        text.text = words_back(span_between(text.text, time), records->words_before_time);
    }
    const char *end = span_end(after);
    if (next_time)
        end = words_back(span_between(after.text, next_time), records->words_before_time);
    records->rest = span_between(end, span_end(after));
    return span_between(text.text, end);
}

static Match recognise_trace(const Head *head)
{
    size_t samples = 0;
    size_t steps = 0; /* from one instruction to the one that follows it in memory */
    uint64_t latest = 0;
    for (const char *const *line = head->lines; *line && samples < 200; line++) {
        for (Records records = {span_of(*line), -1}; records.rest.length > 0;) {
            PerfHeader header;
            PerfPlace place;
            if (!perf_line_header(next_record(&records), &header) || header.time.length == 0)
                continue;
            samples++;
            if ((header.has_period && header.period > 1) || !parse_place(header.tail, &place) ||
                (header.event.length > 0 && !span_starts_with(header.event, "instructions")))
                continue;
            steps += place.address - latest - 1 < LONGEST_INSTRUCTION;
            latest = place.address;
        }
    }
    return steps > 0 && 4 * steps >= samples ? MATCH_LIKELY : MATCH_NONE;
}

static bool read_trace(Reading *reading, GError **error)
{
    g_auto(Trace) trace = {.reading = reading,
                           .instructions = text_cache_new(sizeof(Instruction)),
                           .thread_ids = interner_new(),
                           .threads = g_array_new(FALSE, FALSE, sizeof(Thread))};
    Profile *profile = reading->profile;
    profile_set_event(profile, "instructions", UNIT_COUNT);
    profile->exact = true;
    while (reading_next_line(reading))
        for (Records records = {{reading->line.text, reading->line.length}, -1};
             records.rest.length > 0;)
            if (!read_instruction(&trace, next_record(&records), error))
                return false;
    for (guint i = 0; i < trace.threads->len; i++)
        count_instructions(&trace, &g_array_index(trace.threads, Thread, i));
    return reading_choose_event(reading, &profile->event, 1, 0, error) >= 0;
}

const Format format_instruction_trace = {"instruction trace", recognise_trace, read_trace};
