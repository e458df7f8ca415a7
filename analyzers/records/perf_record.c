#include "analyzers/records/perf_record.h"

#include "analyzers/base/interner.h"

#define WORD sizeof(uint64_t)
#define QUICK_ID_COUNT 1024
/* Linux 6.8: a word of counters follows the branches for each of them. */
#define BRANCH_COUNTERS (UINT64_C(1) << 19)

/* The fields that end a record other than a sample, under sample_id_all. */
#define TRAILER_FIELDS                                                                             \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |                 \
     PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The fields of a sample, up to its stack, whose size varies. */
#define SIZED_FIELDS                                                                               \
    (PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |       \
     PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

typedef struct {
    struct perf_event_attr attributes;
    uint64_t usual_period;
    size_t trailer_size;
    size_t time_offset; /* in a sample's body */
    size_t registers_size;
} Event;

struct PerfDecoder {
    GArray *events;
    Interner *ids;
    GArray *owners; /* uint32_t: the event of each of `ids` */
    /* The kernel's rule is that events in one stream agree on these. */
    size_t id_offset;   /* in a sample's body */
    size_t id_from_end; /* in other records; 0 where they have none */
    bool has_ids;
    /* The kernel numbers events in sequence, so this spares nearly every look-up in `ids`. */
    struct {
        uint64_t id;
        uint32_t event;
    } by_low_bits[QUICK_ID_COUNT];
};

PerfDecoder *perf_decoder_new(void)
{
    PerfDecoder *decoder = g_new0(PerfDecoder, 1);
    decoder->events = g_array_new(FALSE, FALSE, sizeof(Event));
    decoder->ids = interner_new();
    decoder->owners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return decoder;
}

void perf_decoder_free(PerfDecoder *decoder)
{
    if (!decoder)
        return;
    g_array_unref(decoder->events);
    interner_free(decoder->ids);
    g_array_unref(decoder->owners);
    g_free(decoder);
}

/* The room that a word for each of `fields` takes. */
static size_t words_size(uint64_t fields)
{
    return WORD * (size_t)__builtin_popcountll(fields);
}

static void place_ids(PerfDecoder *decoder, const struct perf_event_attr *attributes)
{
    const uint64_t fields = attributes->sample_type;
    decoder->has_ids = fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID);
    decoder->id_from_end = WORD;
    if (!(fields & PERF_SAMPLE_IDENTIFIER)) {
        decoder->id_offset = words_size(
            fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
        decoder->id_from_end += words_size(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    }
    if (!attributes->sample_id_all)
        decoder->id_from_end = 0;
}

uint32_t perf_decoder_add_event(PerfDecoder *decoder, const struct perf_event_attr *attributes)
{
    const uint64_t fields = attributes->sample_type;
    const Event event = {
        .attributes = *attributes,
        .usual_period = attributes->freq ? 1 : MAX(attributes->sample_period, 1),
        .trailer_size = attributes->sample_id_all ? words_size(fields & TRAILER_FIELDS) : 0,
        .time_offset =
            words_size(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)),
        .registers_size = words_size(attributes->sample_regs_user)};
    if (decoder->events->len == 0)
        place_ids(decoder, attributes);
    g_array_append_val(decoder->events, event);
    return decoder->events->len - 1;
}

void perf_decoder_add_id(PerfDecoder *decoder, uint32_t event, uint64_t id)
{
    bool added;
    interner_add(decoder->ids, &id, sizeof id, &added);
    if (!added)
        return;
    g_array_append_val(decoder->owners, event);
    decoder->by_low_bits[id % QUICK_ID_COUNT].id = id;
    decoder->by_low_bits[id % QUICK_ID_COUNT].event = event;
}

uint32_t perf_decoder_event_count(const PerfDecoder *decoder)
{
    return decoder->events->len;
}

const struct perf_event_attr *perf_decoder_event(const PerfDecoder *decoder, uint32_t event)
{
    return &g_array_index(decoder->events, Event, event).attributes;
}

bool perf_decoder_find_id(const PerfDecoder *decoder, uint64_t id, uint32_t *event)
{
    const uint32_t index = interner_find(decoder->ids, &id, sizeof id);
    if (index != NO_ID)
        *event = g_array_index(decoder->owners, uint32_t, index);
    return index != NO_ID;
}

static inline uint32_t event_of(const PerfDecoder *decoder, uint32_t type, Cursor body)
{
    uint32_t event = 0;
    if (decoder->events->len == 1 || !decoder->has_ids)
        return event;
    cursor_bytes(&body, type == PERF_RECORD_SAMPLE ? decoder->id_offset
                                                   : body.left - decoder->id_from_end);
    const uint64_t id = cursor_u64(&body);
    if (decoder->by_low_bits[id % QUICK_ID_COUNT].id == id)
        return decoder->by_low_bits[id % QUICK_ID_COUNT].event;
    perf_decoder_find_id(decoder, id, &event);
    return event;
}

static inline uint64_t word_if(Cursor *body, uint64_t present)
{
    return present ? cursor_u64(body) : 0;
}

static inline void take_thread(Cursor *body, PerfRecord *record)
{
    record->pid = cursor_i32(body);
    record->tid = cursor_i32(body);
}

/* What samples and trailers both have after their time, but for a sample's address. */
static inline void take_source(Cursor *body, uint64_t fields, PerfRecord *record)
{
    if (fields & PERF_SAMPLE_ID)
        record->id = cursor_u64(body);
    word_if(body, fields & PERF_SAMPLE_STREAM_ID);
    record->cpu = (uint32_t)word_if(body, fields & PERF_SAMPLE_CPU);
}

static Cursor take_array(Cursor *body, uint64_t count, size_t item_size)
{
    const void *items = cursor_array(body, count, item_size);
    return cursor_over(items, items ? count * item_size : 0);
}

static size_t times_size(uint64_t format)
{
    return words_size(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static Cursor take_counters(Cursor *body, uint64_t format)
{
    const size_t counter_size = WORD + words_size(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
    if (!(format & PERF_FORMAT_GROUP))
        return cursor_part(body, counter_size + times_size(format));
    const uint64_t count = cursor_u64(body);
    cursor_bytes(body, times_size(format));
    return take_array(body, count, counter_size);
}

bool perf_next_counter(Cursor *counters, uint64_t read_format, PerfCounter *counter)
{
    counter->value = cursor_u64(counters);
    if (!(read_format & PERF_FORMAT_GROUP))
        cursor_bytes(counters, times_size(read_format));
    counter->id = word_if(counters, read_format & PERF_FORMAT_ID);
    word_if(counters, read_format & PERF_FORMAT_LOST);
    return !counters->failed;
}

static Cursor take_branches(Cursor *body, uint64_t branch_type)
{
    const uint64_t count = cursor_u64(body);
    word_if(body, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    const Cursor branches = take_array(body, count, sizeof(struct perf_branch_entry));
    if (branch_type & BRANCH_COUNTERS)
        cursor_array(body, count, WORD);
    return branches;
}

static void take_stack(Cursor *body, PerfSample *sample)
{
    const uint64_t room = cursor_u64(body);
    Cursor copy = cursor_part(body, room);
    const uint64_t valid = word_if(body, room);
    sample->stack = cursor_part(&copy, valid);
    sample->stack_full = valid == room;
    if (copy.failed)
        cursor_fail(body);
}

/* The fields after the stack are of no use here, and need not be understood. */
static void decode_sample(const Event *event, Cursor *body, PerfRecord *record)
{
    const struct perf_event_attr *attributes = &event->attributes;
    const uint64_t fields = attributes->sample_type;
    PerfSample *sample = &record->sample;
    record->id = word_if(body, fields & PERF_SAMPLE_IDENTIFIER);
    sample->ip = word_if(body, fields & PERF_SAMPLE_IP);
    if (fields & PERF_SAMPLE_TID)
        take_thread(body, record);
    record->time = word_if(body, fields & PERF_SAMPLE_TIME);
    word_if(body, fields & PERF_SAMPLE_ADDR);
    take_source(body, fields, record);
    sample->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(body) : event->usual_period;
    sample->counters = (Cursor){0};
    sample->chain = (Cursor){0};
    sample->branches = (Cursor){0};
    sample->registers = (Cursor){0};
    sample->stack = (Cursor){0};
    sample->register_abi = 0;
    sample->stack_full = false;
    if (!(fields & SIZED_FIELDS))
        return;
    if (fields & PERF_SAMPLE_READ)
        sample->counters = take_counters(body, attributes->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        sample->chain = take_array(body, cursor_u64(body), WORD);
    if (fields & PERF_SAMPLE_RAW)
        cursor_bytes(body, cursor_u32(body));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        sample->branches = take_branches(body, attributes->branch_sample_type);
    sample->register_abi = word_if(body, fields & PERF_SAMPLE_REGS_USER);
    if (sample->register_abi)
        sample->registers = cursor_part(body, event->registers_size);
    if (fields & PERF_SAMPLE_STACK_USER)
        take_stack(body, sample);
}

/* Takes the trailer off the end of `body`. */
static void decode_trailer(const Event *event, Cursor *body, PerfRecord *record)
{
    const uint64_t fields = event->trailer_size > 0 ? event->attributes.sample_type : 0;
    Cursor trailer = *body;
    *body = cursor_part(&trailer, trailer.left - event->trailer_size);
    if (fields & PERF_SAMPLE_TID)
        take_thread(&trailer, record);
    record->time = word_if(&trailer, fields & PERF_SAMPLE_TIME);
    take_source(&trailer, fields, record);
    if (fields & PERF_SAMPLE_IDENTIFIER)
        record->id = cursor_u64(&trailer);
}

static void decode_file_identity(Cursor *body, uint16_t misc, Mapping *mapping)
{
    Cursor identity = cursor_part(body, 3 * WORD);
    cursor_bytes(body, 2 * sizeof(uint32_t)); /* protection and flags */
    if (!(misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
        cursor_u64(&identity); /* the device */
        mapping->inode = cursor_u64(&identity);
        mapping->generation = cursor_u64(&identity);
        return;
    }
    const uint8_t size = (uint8_t)cursor_u32(&identity);
    const void *bytes = cursor_bytes(&identity, size);
    if (bytes) {
        memcpy(mapping->build_id.bytes, bytes, size);
        mapping->build_id.size = size;
    }
}

static void decode_mapping(Cursor *body, PerfRecord *record)
{
    Mapping *mapping = &record->mapping;
    take_thread(body, record);
    *mapping = (Mapping){.start = cursor_u64(body),
                         .executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA)};
    if (!g_uint64_checked_add(&mapping->end, mapping->start, cursor_u64(body)))
        mapping->end = UINT64_MAX;
    mapping->offset = cursor_u64(body);
    if (record->type == PERF_RECORD_MMAP2)
        decode_file_identity(body, record->misc, mapping);
    mapping->path = cursor_text(body);
}

static void decode_other(Cursor *body, PerfRecord *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        decode_mapping(body, record);
        break;
    case PERF_RECORD_COMM:
        take_thread(body, record);
        record->name = cursor_text(body);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->pid = cursor_i32(body);
        record->other.pid = cursor_i32(body);
        record->tid = cursor_i32(body);
        record->other.tid = cursor_i32(body);
        break;
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->other.pid = cursor_i32(body);
        record->other.tid = cursor_i32(body);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        word_if(body, record->type == PERF_RECORD_LOST);
        record->lost = cursor_u64(body);
        break;
    default:
        break;
    }
}

/* Leaves `bytes` at the body. NULL when there is no event. */
static inline const Event *decode_header(const PerfDecoder *decoder, Cursor *bytes,
                                         PerfRecord *record)
{
    const struct perf_event_header header = perf_record_header(*bytes);
    cursor_bytes(bytes, sizeof header);
    record->type = header.type;
    record->misc = header.misc;
    record->pid = record->tid = 0;
    record->id = record->time = 0;
    if (decoder->events->len == 0)
        return NULL;
    record->event = event_of(decoder, record->type, *bytes);
    const Event *event = &g_array_index(decoder->events, Event, record->event);
    record->attributes = &event->attributes;
    return event;
}

G_GNUC_NO_INLINE static bool decode_other_whole(const Event *event, Cursor body, PerfRecord *record)
{
    decode_trailer(event, &body, record);
    decode_other(&body, record);
    return !body.failed;
}

/* Flattened, so that the cursor stays in registers. */
__attribute__((flatten)) bool perf_decode(const PerfDecoder *decoder, Cursor bytes,
                                          PerfRecord *record)
{
    Cursor body = {bytes.next, bytes.left, bytes.failed};
    const Event *event = decode_header(decoder, &body, record);
    if (!event)
        return false;
    if (record->type != PERF_RECORD_SAMPLE)
        return decode_other_whole(event, (Cursor){body.next, body.left, body.failed}, record);
    decode_sample(event, &body, record);
    return !body.failed;
}

uint64_t perf_decode_time(const PerfDecoder *decoder, Cursor bytes)
{
    PerfRecord record;
    const Event *event = decode_header(decoder, &bytes, &record);
    if (!event)
        return 0;
    if (record.type != PERF_RECORD_SAMPLE) {
        decode_trailer(event, &bytes, &record);
        return record.time;
    }
    cursor_bytes(&bytes, event->time_offset);
    return word_if(&bytes, event->attributes.sample_type & PERF_SAMPLE_TIME);
}

__attribute__((flatten)) size_t perf_decode_rising(const PerfDecoder *decoder, Cursor records,
                                                   uint64_t *time)
{
    const size_t size = records.left;
    uint64_t latest = *time;
    while (records.left > 0) {
        const size_t length = perf_record_header(records).size;
        const uint64_t next = perf_decode_time(decoder, cursor_over(records.next, length));
        if (next < latest || next == UINT64_MAX)
            break;
        latest = next;
        cursor_bytes(&records, length);
    }
    *time = latest;
    return size - records.left;
}
