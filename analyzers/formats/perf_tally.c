#include "analyzers/formats/perf_tally.h"

typedef struct {
    uint32_t event;
    uint32_t command;
} Context;

/* A key is a Context followed by Levels. */
typedef struct {
    FrameId frame;
    uint32_t same_address; /* as the level before */
} Level;

G_STATIC_ASSERT(sizeof(Context) == sizeof(Level));

typedef struct {
    double periods;
    double samples;
    bool lacks_period;
} Sum;

/* Names, of which the next is usually the latest again. */
typedef struct {
    Interner *ids;
    Span latest;
    uint32_t latest_id;
} Names;

struct PerfTally {
    Reading *reading;
    Names events;
    Names commands;
    Interner *keys;
    GArray *sums; /* Sum, by id of the key */
    Level *key;   /* of the open sample */
    uint32_t capacity;
    uint32_t length; /* 0 when no sample is open */
    uint64_t address;
    uint64_t period;
    bool has_period;
};

PerfTally *perf_tally_new(Reading *reading)
{
    PerfTally *tally = g_new(PerfTally, 1);
    *tally = (PerfTally){.reading = reading,
                         .events.ids = interner_new(),
                         .commands.ids = interner_new(),
                         .keys = interner_new(),
                         .sums = g_array_new(FALSE, TRUE, sizeof(Sum)),
                         .key = g_new(Level, 1),
                         .capacity = 1};
    return tally;
}

void perf_tally_free(PerfTally *tally)
{
    if (!tally)
        return;
    interner_free(tally->events.ids);
    interner_free(tally->commands.ids);
    interner_free(tally->keys);
    g_array_unref(tally->sums);
    g_free(tally->key);
    g_free(tally);
}

static uint32_t name_id(Names *names, Span name)
{
    if (!names->latest.text || names->latest.length != name.length ||
        memcmp(names->latest.text, name.text, name.length) != 0) {
        names->latest_id = interner_add(names->ids, name.text, name.length, NULL);
        names->latest.text = interner_get(names->ids, names->latest_id, &names->latest.length);
    }
    return names->latest_id;
}

void perf_tally_start(PerfTally *tally, const PerfHeader *header)
{
    perf_tally_end(tally);
    const Context context = {name_id(&tally->events, header->event),
                             name_id(&tally->commands, header->command)};
    memcpy(tally->key, &context, sizeof context);
    tally->length = 1;
    tally->period = header->period;
    tally->has_period = header->has_period;
}

void perf_tally_end(PerfTally *tally)
{
    if (tally->length == 0)
        return;
    const uint32_t id = interner_add(tally->keys, tally->key, tally->length * sizeof(Level), NULL);
    if (id == tally->sums->len)
        g_array_set_size(tally->sums, id + 1);
    Sum *sum = &g_array_index(tally->sums, Sum, id);
    sum->periods += (double)tally->period;
    sum->samples++;
    sum->lacks_period |= !tally->has_period;
    tally->length = 0;
}

bool perf_tally_is_open(const PerfTally *tally)
{
    return tally->length > 0;
}

uint32_t perf_tally_depth(const PerfTally *tally)
{
    return tally->length > 0 ? tally->length - 1 : 0;
}

void perf_tally_add_frame(PerfTally *tally, FrameId frame, uint64_t address)
{
    if (tally->length == tally->capacity) {
        tally->capacity *= 2;
        tally->key = g_renew(Level, tally->key, tally->capacity);
    }
    tally->key[tally->length] = (Level){frame, tally->length > 1 && address == tally->address};
    tally->length++;
    tally->address = address;
}

void perf_tally_set_position(PerfTally *tally, Span file, uint32_t line, bool inlined)
{
    Profile *profile = tally->reading->profile;
    Level *level = &tally->key[tally->length - 1];
    Frame frame = *profile_frame(profile, level->frame);
    frame.file = profile_text(profile, file.text, file.length);
    frame.line = line;
    frame.inlined |= inlined;
    level->frame = profile_add_frame(profile, frame);
}

void perf_tally_drop_frames(PerfTally *tally)
{
    tally->length = 1;
}

static const Level *get_key(const PerfTally *tally, uint32_t id, Context *context, uint32_t *depth)
{
    size_t size;
    const Level *key = interner_get(tally->keys, id, &size);
    memcpy(context, key, sizeof *context);
    *depth = (uint32_t)(size / sizeof(Level)) - 1;
    return key + 1;
}

bool perf_tally_stops_early(const PerfTally *tally)
{
    if (tally->length < 2)
        return false;
    const Profile *profile = tally->reading->profile;
    const SymbolId last = profile_frame(profile, tally->key[tally->length - 1].frame)->symbol;
    bool has_caller = false;
    for (uint32_t id = 0; id < tally->sums->len; id++) {
        Context context;
        uint32_t depth;
        const Level *levels = get_key(tally, id, &context, &depth);
        for (uint32_t i = 0; i < depth; i++) {
            if (profile_frame(profile, levels[i].frame)->symbol != last)
                continue;
            if (i + 1 == depth)
                return false;
            has_caller = true;
        }
    }
    return has_caller;
}

/* perf prints no object for an inlined function: it is that of its host, at the same address.
 * It also calls a function inlined whose name in the debug info merely differs from its symbol. */
static void complete_frames(Profile *profile, const Level *levels, uint32_t depth, FrameId *frames)
{
    for (uint32_t i = depth; i-- > 0;) {
        frames[i] = levels[i].frame;
        Frame frame = *profile_frame(profile, frames[i]);
        if (!frame.inlined)
            continue;
        frame.inlined = i + 1 < depth && levels[i + 1].same_address;
        if (frame.inlined) {
            const SymbolId host = profile_frame(profile, frames[i + 1])->symbol;
            frame.symbol = profile_add_symbol(profile, profile_symbol(profile, frame.symbol)->name,
                                              profile_symbol(profile, host)->object, NULL);
        }
        frames[i] = profile_add_frame(profile, frame);
    }
}

/* Which event comes first in the file is chance, so two files could disagree. Of the events that
 * measure time, the one with most samples is taken; else the first by name. */
static uint32_t usual_event(const char *const *names, const Sum *totals, uint32_t count)
{
    uint32_t usual = 0;
    double most = -1;
    for (uint32_t id = 0; id < count; id++) {
        const bool is_time = event_matches(names[id], "cycles") ||
                             event_matches(names[id], "cpu-cycles") ||
                             strcmp(event_period_unit(names[id]), UNIT_NANOSECONDS) == 0;
        const double rank = is_time ? totals[id].samples : 0;
        if (rank > most || (rank == most && strcmp(names[id], names[usual]) < 0)) {
            most = rank;
            usual = id;
        }
    }
    return usual;
}

static void add_stacks(PerfTally *tally, uint32_t event, bool by_period)
{
    Profile *profile = tally->reading->profile;
    g_autofree FrameId *frames = g_new(FrameId, tally->capacity);
    for (uint32_t id = 0; id < tally->sums->len; id++) {
        Context context;
        uint32_t depth;
        const Level *levels = get_key(tally, id, &context, &depth);
        if (context.event != event)
            continue;
        complete_frames(profile, levels, depth, frames);
        const char *command = interner_get(tally->commands.ids, context.command, NULL);
        const Origin origin = {.process = command, .thread = command};
        const Sum *sum = &g_array_index(tally->sums, Sum, id);
        profile_add_weight(profile, profile_add_stack(profile, origin, frames, depth),
                           by_period ? sum->periods : sum->samples, sum->samples);
    }
}

bool perf_tally_finish(PerfTally *tally, GError **error)
{
    perf_tally_end(tally);
    const uint32_t count = interner_count(tally->events.ids);
    if (count == 0)
        return true;
    g_autofree const char **names = g_new(const char *, count);
    g_autofree Sum *totals = g_new0(Sum, count);
    for (uint32_t id = 0; id < count; id++)
        names[id] = interner_get(tally->events.ids, id, NULL);
    for (uint32_t id = 0; id < tally->sums->len; id++) {
        const Context *context = interner_get(tally->keys, id, NULL);
        const Sum *sum = &g_array_index(tally->sums, Sum, id);
        totals[context->event].samples += sum->samples;
        totals[context->event].periods += sum->periods;
        totals[context->event].lacks_period |= sum->lacks_period;
    }
    const int event = reading_choose_event(tally->reading, names, count,
                                           usual_event(names, totals, count), error);
    if (event < 0)
        return false;
    const bool by_period = !totals[event].lacks_period && totals[event].periods > 0;
    profile_set_event(tally->reading->profile, names[event],
                      by_period ? event_period_unit(names[event]) : UNIT_SAMPLES);
    add_stacks(tally, (uint32_t)event, by_period);
    return true;
}
