#include "analyzers/formats/pprof.h"

#include "analyzers/base/error.h"
#include "analyzers/formats/pprof.pb-c.h"
#include "analyzers/formats/whole.h"

#include <math.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    MOST_LABELS = 3,
};

typedef struct {
    const Profile *table;
    Pprof__Profile message;
    GPtrArray *blocks; /* everything that the message points to */
    Interner *texts;
    Interner *objects;
    Interner *places; /* a frame with those that it was inlined into */
    double scale;
} Writer;

static int64_t to_value(double whole)
{
    return (int64_t)CLAMP(whole, 0, 0x1p62);
}

static void *allocate(Writer *writer, size_t count, size_t size)
{
    void *block = g_malloc0_n(count + 1, size);
    g_ptr_array_add(writer->blocks, block);
    return block;
}

/* An array of pointers to `count` empty messages. */
static void *new_messages(Writer *writer, const ProtobufCMessageDescriptor *type, size_t count)
{
    void **pointers = allocate(writer, count, sizeof(void *) + type->sizeof_message);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = (char *)(pointers + count) + i * type->sizeof_message;
        protobuf_c_message_init(type, pointers[i]);
    }
    return pointers;
}

static int64_t text_index(Writer *writer, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return interner_add(writer->texts, valid, strlen(valid), NULL);
}

/* The cost comes last, which makes it the default. */
static void add_measures(Writer *writer, const CostVector *costs)
{
    const Profile *table = writer->table;
    Pprof__Profile *message = &writer->message;
    const bool is_samples = g_str_equal(table->unit, UNIT_SAMPLES);
    message->n_measures = costs->samples > 0 && !is_samples ? 2 : 1;
    message->measures = new_messages(writer, &pprof__measure__descriptor, message->n_measures);
    if (message->n_measures == 2) {
        message->measures[0]->name = text_index(writer, UNIT_SAMPLES);
        message->measures[0]->unit = text_index(writer, UNIT_COUNT);
    }
    g_autofree char *fraction = g_strdup_printf("%s/%.0f", table->unit, writer->scale);
    Pprof__Measure *cost = message->measures[message->n_measures - 1];
    cost->name = text_index(writer, *table->event ? table->event
                                    : is_samples  ? UNIT_SAMPLES
                                                  : "cost");
    cost->unit = text_index(writer, writer->scale > 1 ? fraction : table->unit);
}

static void add_label(Writer *writer, Pprof__Sample *sample, const char *key, const char *value)
{
    if (!*value)
        return;
    Pprof__Label *label = sample->labels[sample->n_labels++];
    label->key = text_index(writer, key);
    label->value = text_index(writer, value);
}

static void describe_stack(Writer *writer, Pprof__Sample *sample, const Stack *stack)
{
    sample->location_ids = allocate(writer, stack->depth, sizeof(uint64_t));
    for (uint32_t first = 0, level = 0; level < stack->depth; level++) {
        if (level + 1 < stack->depth && profile_frame(writer->table, stack->frames[level])->inlined)
            continue;
        sample->location_ids[sample->n_location_ids++] =
            1 + interner_add(writer->places, &stack->frames[first],
                             (level + 1 - first) * sizeof(FrameId), NULL);
        first = level + 1;
    }
    sample->labels = new_messages(writer, &pprof__label__descriptor, MOST_LABELS);
    add_label(writer, sample, PPROF_LABEL_PROCESS, stack->origin->process);
    add_label(writer, sample, PPROF_LABEL_THREAD, stack->origin->thread);
    add_label(writer, sample, PPROF_LABEL_STACK,
              stack->origin->truncated ? PPROF_STACK_TRUNCATED : "");
}

static void add_samples(Writer *writer)
{
    const Profile *table = writer->table;
    Pprof__Profile *message = &writer->message;
    double counted = 0;
    message->n_samples = table->stacks->len;
    message->samples = new_messages(writer, &pprof__sample__descriptor, message->n_samples);
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        Pprof__Sample *sample = message->samples[id];
        describe_stack(writer, sample, stack);
        sample->n_values = message->n_measures;
        sample->values = allocate(writer, sample->n_values, sizeof(int64_t));
        sample->values[0] = to_value(round(counted + stack->samples) - round(counted));
        sample->values[sample->n_values - 1] = to_value(stack->weight);
        counted += stack->samples;
    }
}

static void add_functions(Writer *writer)
{
    Pprof__Profile *message = &writer->message;
    message->n_functions = profile_symbol_count(writer->table);
    message->functions = new_messages(writer, &pprof__function__descriptor, message->n_functions);
    for (SymbolId id = 0; id < message->n_functions; id++) {
        const Symbol *symbol = profile_symbol(writer->table, id);
        message->functions[id]->id = id + 1;
        message->functions[id]->name = text_index(writer, symbol->name);
        message->functions[id]->file = text_index(writer, symbol->file);
    }
}

/* A line has no file of its own, so one from another file than its function's is left out. */
static void describe_frame(Writer *writer, Pprof__Line *line, const Frame *frame)
{
    Pprof__Function *function = writer->message.functions[frame->symbol];
    const int64_t file = text_index(writer, frame->file);
    if (function->file == 0)
        function->file = file;
    line->function_id = function->id;
    line->number = file == function->file ? frame->line : 0;
}

static void add_locations(Writer *writer)
{
    Pprof__Profile *message = &writer->message;
    message->n_locations = interner_count(writer->places);
    message->locations = new_messages(writer, &pprof__location__descriptor, message->n_locations);
    for (uint32_t id = 0; id < message->n_locations; id++) {
        size_t size;
        const FrameId *frames = interner_get(writer->places, id, &size);
        Pprof__Location *location = message->locations[id];
        location->id = id + 1;
        location->n_lines = size / sizeof *frames;
        location->lines = new_messages(writer, &pprof__line__descriptor, location->n_lines);
        for (size_t i = 0; i < location->n_lines; i++)
            describe_frame(writer, location->lines[i], profile_frame(writer->table, frames[i]));
        const SymbolId host = profile_frame(writer->table, frames[location->n_lines - 1])->symbol;
        const char *object = profile_symbol(writer->table, host)->object;
        location->mapping_id = 1 + interner_add(writer->objects, object, strlen(object), NULL);
    }
}

/* Saying that everything is named keeps pprof from looking for the binaries. */
static void add_mappings(Writer *writer)
{
    Pprof__Profile *message = &writer->message;
    message->n_mappings = interner_count(writer->objects);
    message->mappings = new_messages(writer, &pprof__mapping__descriptor, message->n_mappings);
    for (uint32_t id = 0; id < message->n_mappings; id++) {
        Pprof__Mapping *mapping = message->mappings[id];
        mapping->id = id + 1;
        mapping->path = text_index(writer, interner_get(writer->objects, id, NULL));
        mapping->has_functions = mapping->has_files = true;
        mapping->has_lines = mapping->has_inlined = true;
    }
}

static void add_comments(Writer *writer)
{
    const char *comments[] = {writer->table->damaged ? PPROF_COMMENT_DAMAGED : NULL,
                              writer->table->exact ? PPROF_COMMENT_EXACT : NULL,
                              writer->table->stacks_estimated ? PPROF_COMMENT_ESTIMATED : NULL};
    Pprof__Profile *message = &writer->message;
    message->comments = allocate(writer, G_N_ELEMENTS(comments), sizeof(int64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        if (comments[i])
            message->comments[message->n_comments++] = text_index(writer, comments[i]);
}

static void add_texts(Writer *writer)
{
    Pprof__Profile *message = &writer->message;
    message->n_texts = interner_count(writer->texts);
    message->texts = allocate(writer, message->n_texts, sizeof(ProtobufCBinaryData));
    for (uint32_t id = 0; id < message->n_texts; id++)
        message->texts[id].data =
            (uint8_t *)interner_get(writer->texts, id, &message->texts[id].len);
}

static bool append_gzipped(GString *out, const uint8_t *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    if (size > INT32_MAX || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                         MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    const size_t start = out->len;
    stream.avail_out = (uInt)deflateBound(&stream, size);
    g_string_set_size(out, start + stream.avail_out);
    stream.next_out = (Bytef *)out->str + start;
    const bool done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    g_string_truncate(out, start + stream.total_out);
    deflateEnd(&stream);
    return done;
}

bool pprof_write(const CostVector *costs, GString *out, GError **error)
{
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Interner) texts = interner_new();
    g_autoptr(Interner) objects = interner_new();
    g_autoptr(Interner) places = interner_new();
    double scale;
    g_autoptr(Profile) table = whole_weights(costs, &scale);
    Writer writer = {table, PPROF__PROFILE__INIT, blocks, texts, objects, places, scale};
    text_index(&writer, "");
    add_measures(&writer, costs);
    add_samples(&writer);
    add_functions(&writer);
    add_locations(&writer);
    add_mappings(&writer);
    add_comments(&writer);
    add_texts(&writer);
    uint8_t *bytes = allocate(&writer, pprof__profile__get_packed_size(&writer.message), 1);
    return append_gzipped(out, bytes, pprof__profile__pack(&writer.message, bytes)) ||
           FAIL(error, ERROR_INPUT, "the profile is too large for pprof; narrow it with --focus");
}
