#include "analyzers/formats/perf_data_header.h"

#include "analyzers/base/error.h"

enum {
    PIPE_HEADER_SIZE = 16,
    SECTION_SIZE = 16,
    FEATURE_BITS = 256,
    EVENT_LIMIT = 65536,
    EVENT_TYPE_NAME_SIZE = 64,
    UPDATE_OF_NAME = 2,
    MISC_BUILD_ID_SIZE = 1 << 15,
};

typedef enum {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOST = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_EVENTS = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_FOLDER = 24,
} Feature;

void perf_data_header_clear(PerfDataHeader *header)
{
    g_clear_pointer(&header->decoder, perf_decoder_free);
    g_clear_pointer(&header->event_names, g_ptr_array_unref);
    g_clear_pointer(&header->build_ids, g_hash_table_unref);
}

/* The structure grows with the kernel: take what is known here, and leave the rest 0. */
static void add_event(PerfDataHeader *header, Cursor attributes, Cursor ids)
{
    if (attributes.left < PERF_ATTR_SIZE_VER0 || header->event_names->len == EVENT_LIMIT)
        return;
    struct perf_event_attr known = {0};
    memcpy(&known, attributes.next, MIN(attributes.left, sizeof known));
    const uint32_t event = perf_decoder_add_event(header->decoder, &known);
    g_ptr_array_add(header->event_names, NULL);
    while (ids.left >= sizeof(uint64_t))
        perf_decoder_add_id(header->decoder, event, cursor_u64(&ids));
}

static void name_event(PerfDataHeader *header, uint32_t event, const char *name)
{
    if (event < header->event_names->len && *name)
        header->event_names->pdata[event] = (gpointer)name;
}

static const char *take_string(Cursor *cursor)
{
    Cursor padded = cursor_part(cursor, cursor_u32(cursor));
    return cursor_text(&padded);
}

static void read_event_names(PerfDataHeader *header, Cursor section)
{
    const uint32_t count = cursor_u32(&section);
    const uint32_t attributes_size = cursor_u32(&section);
    for (uint32_t index = 0; index < count && !section.failed; index++) {
        cursor_bytes(&section, attributes_size);
        const uint32_t id_count = cursor_u32(&section);
        const char *name = take_string(&section);
        Cursor ids = cursor_part(&section, id_count * sizeof(uint64_t));
        uint32_t event = index;
        perf_decoder_find_id(header->decoder, cursor_u64(&ids), &event);
        name_event(header, event, name);
    }
}

/* Old recordings name their tracepoints by number, apart from the events. */
static void read_event_type(PerfDataHeader *header, Cursor entry)
{
    const uint64_t config = cursor_u64(&entry);
    const char *name = cursor_text(&entry);
    for (uint32_t event = 0; event < header->event_names->len; event++) {
        const struct perf_event_attr *attributes = perf_decoder_event(header->decoder, event);
        if (attributes->type == PERF_TYPE_TRACEPOINT && attributes->config == config)
            name_event(header, event, name);
    }
}

static void read_build_id(PerfDataHeader *header, Cursor record)
{
    const uint16_t misc = perf_record_header(record).misc;
    const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    BuildId id = {0};
    cursor_bytes(&record, sizeof(struct perf_event_header) + sizeof(int32_t)); /* and a pid */
    const void *bytes = cursor_bytes(&record, sizeof id.bytes);
    const uint8_t stated_size = (uint8_t)cursor_u32(&record);
    const char *path = cursor_text(&record);
    if (record.failed || mode > PERF_RECORD_MISC_USER)
        return;
    memcpy(id.bytes, bytes, sizeof id.bytes);
    id.size = sizeof id.bytes;
    if (misc & MISC_BUILD_ID_SIZE)
        id.size = MIN(stated_size, id.size);
    else /* a shorter id was padded */
        while (id.size > 0 && memcmp(id.bytes + id.size - 4, "\0\0\0", 4) == 0)
            id.size -= 4;

    const bool is_kernel = g_str_has_prefix(path, "[kernel.kallsyms]") || strstr(path, "vmlinu");
    if (mode == PERF_RECORD_MISC_KERNEL && is_kernel)
        header->kernel_id = id;
    g_hash_table_insert(header->build_ids, (gpointer)path, g_memdup2(&id, sizeof id));
}

static void read_feature(PerfDataHeader *header, uint64_t feature, Cursor section)
{
    switch (feature) {
    case FEATURE_BUILD_ID:
        for (uint16_t size; (size = perf_record_header(section).size) > 0;)
            read_build_id(header, cursor_part(&section, size));
        break;
    case FEATURE_HOST:
        header->host = take_string(&section);
        break;
    case FEATURE_KERNEL_RELEASE:
        header->kernel_release = take_string(&section);
        break;
    case FEATURE_ARCHITECTURE:
        header->architecture = take_string(&section);
        break;
    case FEATURE_EVENTS:
        read_event_names(header, section);
        break;
    case FEATURE_AUXTRACE:
        header->has_trace = true;
        break;
    case FEATURE_FOLDER:
        header->in_folder = !header->piped;
        break;
    default:
        break;
    }
}

static uint32_t stated_attributes_size(Cursor attributes)
{
    cursor_u32(&attributes); /* the type */
    const uint32_t size = cursor_u32(&attributes);
    return size > 0 ? size : PERF_ATTR_SIZE_VER0;
}

void perf_data_header_add(PerfDataHeader *header, Cursor record)
{
    Cursor body = record;
    cursor_bytes(&body, sizeof(struct perf_event_header));
    uint32_t event;
    switch (perf_record_header(record).type) {
    case TOOL_RECORD_ATTRIBUTES: {
        const Cursor attributes = cursor_part(&body, stated_attributes_size(body));
        add_event(header, attributes, body);
        break;
    }
    case TOOL_RECORD_EVENT_TYPE:
        read_event_type(header, body);
        break;
    case TOOL_RECORD_BUILD_ID:
        read_build_id(header, record);
        break;
    case TOOL_RECORD_AUXTRACE:
        header->has_trace = true;
        break;
    case TOOL_RECORD_EVENT_UPDATE:
        if (cursor_u64(&body) == UPDATE_OF_NAME &&
            perf_decoder_find_id(header->decoder, cursor_u64(&body), &event))
            name_event(header, event, cursor_text(&body));
        break;
    case TOOL_RECORD_FEATURE: {
        const uint64_t feature = cursor_u64(&body);
        read_feature(header, feature, body);
        break;
    }
    default:
        break;
    }
}

/* The part of the file that an offset and a size describe. */
static Cursor take_section(Cursor *cursor, Cursor file)
{
    cursor_bytes(&file, cursor_u64(cursor));
    const Cursor section = cursor_part(&file, cursor_u64(cursor));
    return cursor->failed ? *cursor : section;
}

/* A section for each bit that is set follows the data. */
static void read_features(PerfDataHeader *header, Cursor bitmap, Cursor sections, Cursor file)
{
    uint64_t bits = 0;
    for (uint64_t feature = 0; feature < FEATURE_BITS; feature++, bits >>= 1) {
        if (feature % 64 == 0)
            bits = cursor_u64(&bitmap);
        if (!(bits & 1))
            continue;
        const Cursor section = take_section(&sections, file);
        if (section.failed)
            header->missing = "is cut off after its samples";
        else
            read_feature(header, feature, section);
    }
}

static bool read_file_header(PerfDataHeader *header, Cursor fields, Cursor file, GError **error)
{
    const uint64_t entry_size = cursor_u64(&fields);
    Cursor events = take_section(&fields, file);
    Cursor rest = file;
    cursor_bytes(&rest, cursor_u64(&fields));
    const uint64_t data_size = cursor_u64(&fields);
    Cursor types = take_section(&fields, file);
    if (fields.failed || events.failed || rest.failed || entry_size <= SECTION_SIZE)
        return FAIL(error, ERROR_INPUT,
                    "it is a perf.data whose header is cut off or corrupt; copy it again");
    /* Every id has a place of its own in a sound file. */
    Cursor id_room = file;
    while (events.left >= entry_size && !id_room.failed) {
        const Cursor attributes = cursor_part(&events, entry_size - SECTION_SIZE);
        const Cursor ids = take_section(&events, file);
        cursor_bytes(&id_room, ids.left);
        add_event(header, attributes, ids);
    }
    while (types.left > 0)
        read_event_type(header, cursor_part(&types, sizeof(uint64_t) + EVENT_TYPE_NAME_SIZE));

    header->data = rest;
    if (data_size == 0) {
        header->missing = "was not finished: perf was killed, or is still running";
    } else if (data_size > rest.left) {
        header->missing = "is cut off amid its samples";
    } else {
        header->data = cursor_part(&rest, data_size);
        read_features(header, fields, rest, file);
    }
    return true;
}

bool perf_data_header_read(PerfDataHeader *header, Cursor file, GError **error)
{
    *header =
        (PerfDataHeader){.decoder = perf_decoder_new(),
                         .event_names = g_ptr_array_new(),
                         .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         .host = "",
                         .kernel_release = "",
                         .architecture = ""};
    Cursor rest = file;
    const void *magic = cursor_bytes(&rest, strlen(PERF_DATA_MAGIC));
    if (!magic || memcmp(magic, PERF_DATA_MAGIC, strlen(PERF_DATA_MAGIC)) != 0)
        return FAIL(error, ERROR_INPUT,
                    "it is a perf.data from a big-endian machine or from before Linux 3.3; give "
                    "the output of `perf script` instead");
    const uint64_t size = cursor_u64(&rest);
    header->piped = size == PIPE_HEADER_SIZE;
    header->data = rest;
    return header->piped ||
           read_file_header(header, cursor_part(&rest, size - PIPE_HEADER_SIZE), file, error);
}
