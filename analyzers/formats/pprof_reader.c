#include "analyzers/formats/format.h"

#include "analyzers/formats/pprof.h"
#include "analyzers/formats/pprof.pb-c.h"
#include "analyzers/formats/text.h"

#include <inttypes.h>

enum {
    LAST_FIELD = 15,
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
    /* The fields of the top message that are never single numbers. */
    BYTES_FIELDS = 0x7e | 1 << 11,
    FIELDS_TO_BE_SURE = 4,
};

static const char *const PROCESS_LABELS[] = {PPROF_LABEL_PROCESS, "process_name", "comm", NULL};
static const char *const THREAD_LABELS[] = {PPROF_LABEL_THREAD, "thread_name", "thread name",
                                            "thread.name",      "threadName",  NULL};

typedef struct {
    Profile *profile;
    const Pprof__Profile *message;
    const char **texts;
    GHashTable *mappings;  /* Pprof__Mapping * by id */
    GHashTable *functions; /* Pprof__Function * by id */
    GHashTable *locations; /* GArray * of FrameId, by id */
    size_t measure;
    size_t samples_measure; /* past the measures where none counts samples */
    double scale;
    double period; /* the weight of one sample; 0 where not known */
    bool dangling; /* something refers to what the file lacks */
} Reader;

static const char *text_at(Reader *reader, int64_t index)
{
    const bool exists = index >= 0 && (uint64_t)index < reader->message->n_texts;
    reader->dangling |= !exists;
    return exists ? reader->texts[index] : "";
}

static const char *measure_name(Reader *reader, size_t index)
{
    return text_at(reader, reader->message->measures[index]->name);
}

static bool counts_samples(const char *name)
{
    return g_str_equal(name, UNIT_SAMPLES) || g_str_equal(name, "sample");
}

static void set_event(Reader *reader)
{
    const Pprof__Profile *message = reader->message;
    const Pprof__Measure *measure = message->measures[reader->measure];
    const char *event = text_at(reader, measure->name);
    Span unit = span_of(text_at(reader, measure->unit));
    const char *slash = span_find_last(unit, "/");
    uint64_t parts;
    reader->scale = 1;
    if (slash && span_to_integer(span_of(slash + 1), &parts) && parts > 0) {
        reader->scale = (double)parts;
        unit = span_between(unit.text, slash);
    }
    const char *unit_name = counts_samples(event) ? UNIT_SAMPLES
                            : unit.length > 0
                                ? profile_text(reader->profile, unit.text, unit.length)
                                : UNIT_COUNT;
    profile_set_event(reader->profile, event, unit_name);
    if (g_str_equal(unit_name, UNIT_SAMPLES))
        reader->period = 1;
    else if (message->period_measure && message->period > 1 &&
             g_str_equal(text_at(reader, message->period_measure->name), event))
        reader->period = (double)message->period;
}

/* As in pprof, the default is the one that the file names, else the last. */
static bool choose_measure(Reader *reader, Reading *reading, GError **error)
{
    const size_t count = reader->message->n_measures;
    g_autofree const char **names = g_new0(const char *, count + 1);
    size_t usual = count - 1;
    reader->samples_measure = count;
    for (size_t i = 0; i < count; i++) {
        names[i] = measure_name(reader, i);
        if (*names[i] && g_str_equal(names[i], text_at(reader, reader->message->default_measure)))
            usual = i;
        if (counts_samples(names[i]))
            reader->samples_measure = i;
    }
    const int chosen = reading_choose_event(reading, names, count, usual, error);
    if (chosen < 0)
        return false;
    reader->measure = (size_t)chosen;
    if (reader->samples_measure == reader->measure)
        reader->samples_measure = count;
    set_event(reader);
    return true;
}

static SymbolId unnamed_symbol(Profile *profile, const char *object)
{
    const char *file = basename(object);
    g_autofree char *name = *file == '[' ? g_strdup(file) : g_strconcat("[", file, "]", NULL);
    return profile_add_symbol(profile, *file ? name : SYMBOL_UNKNOWN, object, NULL);
}

static Frame frame_of_line(Reader *reader, const Pprof__Line *line, const char *object)
{
    const Pprof__Function *function = g_hash_table_lookup(reader->functions, &line->function_id);
    reader->dangling |= !function;
    const char *name = function ? text_at(reader, function->name ?: function->linker_name) : "";
    if (!*name)
        return (Frame){.symbol = unnamed_symbol(reader->profile, object)};
    const char *file = text_at(reader, function->file);
    return (Frame){.file = file,
                   .symbol = profile_add_symbol(reader->profile, name, object, file),
                   .line = (uint32_t)CLAMP(line->number, 0, UINT32_MAX)};
}

static GArray *frames_of_location(Reader *reader, const Pprof__Location *location)
{
    const Pprof__Mapping *mapping = g_hash_table_lookup(reader->mappings, &location->mapping_id);
    const char *object = mapping ? text_at(reader, mapping->path) : "";
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    for (size_t i = 0; i < MAX(location->n_lines, 1U); i++) {
        Frame frame = location->n_lines > 0
                          ? frame_of_line(reader, location->lines[i], object)
                          : (Frame){.symbol = unnamed_symbol(reader->profile, object)};
        frame.inlined = i + 1 < location->n_lines;
        const FrameId id = profile_add_frame(reader->profile, frame);
        g_array_append_val(frames, id);
    }
    return frames;
}

static void index_tables(Reader *reader)
{
    const Pprof__Profile *message = reader->message;
    for (size_t i = 0; i < message->n_texts; i++) {
        const ProtobufCBinaryData *text = &message->texts[i];
        reader->texts[i] =
            text->len ? profile_text(reader->profile, (const char *)text->data, text->len) : "";
    }
    for (size_t i = 0; i < message->n_mappings; i++)
        g_hash_table_insert(reader->mappings, &message->mappings[i]->id, message->mappings[i]);
    for (size_t i = 0; i < message->n_functions; i++)
        g_hash_table_insert(reader->functions, &message->functions[i]->id, message->functions[i]);
    for (size_t i = 0; i < message->n_locations; i++)
        g_hash_table_insert(reader->locations, &message->locations[i]->id,
                            frames_of_location(reader, message->locations[i]));
}

static Origin origin_of(Reader *reader, const Pprof__Sample *sample)
{
    Origin origin = {0};
    for (size_t i = 0; i < sample->n_labels; i++) {
        const char *key = text_at(reader, sample->labels[i]->key);
        const char *value = text_at(reader, sample->labels[i]->value);
        if (*value && g_strv_contains(PROCESS_LABELS, key))
            origin.process = value;
        else if (*value && g_strv_contains(THREAD_LABELS, key))
            origin.thread = value;
        else if (g_str_equal(key, PPROF_LABEL_STACK))
            origin.truncated = g_str_equal(value, PPROF_STACK_TRUNCATED);
    }
    return origin;
}

static bool add_sample(Reader *reader, const Pprof__Sample *sample, GArray *path, GError **error)
{
    if (sample->n_values != reader->message->n_measures) {
        reader->dangling = true;
        return true;
    }
    const double weight = (double)sample->values[reader->measure] / reader->scale;
    if (weight < 0)
        return FAIL(error, ERROR_INPUT,
                    "it has negative costs, like a difference of two profiles; give the two "
                    "themselves to `hotgate diff`");
    if (weight == 0)
        return true;
    g_array_set_size(path, 0);
    for (size_t i = 0; i < sample->n_location_ids; i++) {
        const GArray *frames = g_hash_table_lookup(reader->locations, &sample->location_ids[i]);
        reader->dangling |= !frames;
        if (frames)
            g_array_append_vals(path, frames->data, frames->len);
        if (!reading_check_depth(path->len, error))
            return false;
    }
    double samples = reader->period > 0 ? weight / reader->period : 0;
    if (reader->samples_measure < sample->n_values)
        samples = (double)MAX(sample->values[reader->samples_measure], 0);
    const StackId stack = profile_add_stack(reader->profile, origin_of(reader, sample),
                                            (const FrameId *)(void *)path->data, path->len);
    profile_add_weight(reader->profile, stack, weight, samples);
    return true;
}

static void read_comments(Reader *reader, Reading *reading)
{
    for (size_t i = 0; i < reader->message->n_comments; i++) {
        const char *comment = text_at(reader, reader->message->comments[i]);
        reader->profile->exact |= g_str_equal(comment, PPROF_COMMENT_EXACT);
        reader->profile->stacks_estimated |= g_str_equal(comment, PPROF_COMMENT_ESTIMATED);
        if (g_str_equal(comment, PPROF_COMMENT_DAMAGED))
            reading_damage(reading, PPROF_COMMENT_DAMAGED);
    }
}

static bool read_message(Reading *reading, const Pprof__Profile *message, GError **error)
{
    g_autofree const char **texts = g_new(const char *, message->n_texts + 1);
    g_autoptr(GHashTable) mappings = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) locations =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref);
    Reader reader = {.profile = reading->profile,
                     .message = message,
                     .texts = texts,
                     .mappings = mappings,
                     .functions = functions,
                     .locations = locations};
    index_tables(&reader);
    if (!choose_measure(&reader, reading, error))
        return false;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(FrameId));
    for (size_t i = 0; i < message->n_samples && reading_has_room(reading, 0); i++)
        if (!add_sample(&reader, message->samples[i], path, error))
            return false;
    read_comments(&reader, reading);
    if (reader.dangling)
        reading_damage(reading,
                       "The file is cut off or corrupt: it refers to entries that it lacks.");
    return true;
}

/* Two bytes of input can decode to a hundred, so decoding draws on a budget. */
static void *allocate(void *budget, size_t size)
{
    int64_t *left = budget;
    *left -= (int64_t)size;
    return *left >= 0 ? g_malloc(size) : NULL;
}

static void release(void *budget G_GNUC_UNUSED, void *block)
{
    g_free(block);
}

static bool read_pprof(Reading *reading, GError **error)
{
    size_t size;
    const uint8_t *bytes = source_take_rest(reading->source, &size);
    int64_t budget = (int64_t)LIMIT_WHOLE_BYTES;
    ProtobufCAllocator allocator = {allocate, release, &budget};
    Pprof__Profile *message = pprof__profile__unpack(&allocator, size, bytes);
    if (!message && budget < 0)
        return FAIL(error, ERROR_INPUT,
                    "decoded, it exceeds the limit of 1 GiB; record a shorter profile");
    if (!message)
        return FAIL(error, ERROR_INPUT,
                    "its %zu bytes of pprof data are cut off or corrupt; copy the file again",
                    size);
    const bool read = read_message(reading, message, error);
    pprof__profile__free_unpacked(message, &allocator);
    return read;
}

/* Leaves `at` past `size` when the number is cut off. */
static uint64_t take_varint(const uint8_t *bytes, size_t size, size_t *at)
{
    uint64_t value = 0;
    for (unsigned shift = 0; (*at)++ < size && shift < 64; shift += 7) {
        value |= (uint64_t)(bytes[*at - 1] & 0x7f) << shift;
        if (bytes[*at - 1] < 0x80)
            break;
    }
    return value;
}

/* The format has no signature: it is known by a run of well-formed fields that are not text. */
static Match recognise(const Head *head)
{
    bool is_text = true;
    for (size_t i = 0; i < MIN(head->size, (size_t)256); i++)
        is_text &= head->bytes[i] >= '\t';
    size_t fields = 0;
    for (size_t at = 0; !is_text && at < head->size; fields++) {
        const unsigned field = head->bytes[at] >> 3;
        const unsigned wire = head->bytes[at++] & 7;
        if (field == 0 || field > LAST_FIELD ||
            (wire != WIRE_BYTES && (wire != WIRE_NUMBER || (BYTES_FIELDS >> field & 1))))
            return MATCH_NONE;
        const uint64_t value = take_varint(head->bytes, head->size, &at);
        at += wire == WIRE_BYTES ? MIN(value, head->size) : 0;
    }
    return fields >= FIELDS_TO_BE_SURE ? MATCH_CERTAIN : MATCH_NONE;
}

const Format format_pprof = {"pprof", recognise, read_pprof};
