#include "analyzers/formats/perf_data_walk.h"

#include "analyzers/formats/source.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#define UNPACK_STEP (256 * 1024)
#define BATCH_BYTES (16 * 1024) /* they stay in the CPU's cache for the visitor */
#define PREFETCH_BYTES 2048
#define RELEASE_STEP (2 << 20)
/* Copies of a stack that hardly changes pack far better than any text. */
#define EXPANSION_LIMIT 5000

static const char cut_off[] = "is cut off";
static const char corrupt[] = "is corrupt";

typedef struct {
    RecordVisitor visit;
    void *context;
    ZSTD_DCtx *decompressor; /* all compressed records make one stream */
    GByteArray *unpacked;    /* the start of a record that is not whole yet */
    uint64_t allowance;      /* of bytes still to be unpacked */
} Walker;

/* How many of the bytes are whole records, with no data of perf's own after them. */
static size_t whole_records_size(Cursor bytes, bool *sound)
{
    const size_t size = bytes.left;
    while (bytes.left >= sizeof(struct perf_event_header)) {
        const struct perf_event_header header = perf_record_header(bytes);
        *sound = header.size >= sizeof header;
        if (!*sound || header.size > bytes.left)
            break;
        cursor_bytes(&bytes, header.size);
    }
    return size - bytes.left;
}

/* The size of a record, with any whole samples that follow it if it is one. */
static size_t batch_size(Cursor bytes)
{
    size_t size = 0;
    for (Cursor rest = bytes; size < BATCH_BYTES;) {
        const struct perf_event_header header = perf_record_header(rest);
        if (header.type != PERF_RECORD_SAMPLE || header.size < sizeof header ||
            !cursor_bytes(&rest, header.size))
            break;
        size += header.size;
        __builtin_prefetch(rest.next + MIN(rest.left, PREFETCH_BYTES));
    }
    return size > 0 ? size : perf_record_header(bytes).size;
}

static bool visit_unpacked(Walker *walker)
{
    GByteArray *unpacked = walker->unpacked;
    bool sound = true;
    const size_t size = whole_records_size(cursor_over(unpacked->data, unpacked->len), &sound);
    g_autoptr(GBytes) block = g_bytes_new(unpacked->data, size);
    g_byte_array_remove_range(unpacked, 0, (guint)size);
    for (Cursor records = cursor_over(g_bytes_get_data(block, NULL), size); records.left > 0;) {
        const struct perf_event_header header = perf_record_header(records);
        walker->visit(walker->context, header.type, cursor_part(&records, batch_size(records)),
                      block);
    }
    return sound;
}

static const char *unpack(Walker *walker, Cursor packed)
{
    if (!walker->decompressor)
        walker->decompressor = ZSTD_createDCtx();
    ZSTD_inBuffer input = {packed.next, packed.left, 0};
    for (bool more = true; more;) {
        const guint kept = walker->unpacked->len;
        g_byte_array_set_size(walker->unpacked, kept + UNPACK_STEP);
        ZSTD_outBuffer output = {walker->unpacked->data + kept, UNPACK_STEP, 0};
        const size_t status = ZSTD_decompressStream(walker->decompressor, &output, &input);
        g_byte_array_set_size(walker->unpacked, kept + (guint)output.pos);
        if (packed.failed || ZSTD_isError(status) || !visit_unpacked(walker))
            return corrupt;
        if (output.pos > walker->allowance)
            return "unpacks to more than " G_STRINGIFY(EXPANSION_LIMIT) " times its size";
        walker->allowance -= output.pos;
        more = input.pos < input.size || output.pos == output.size;
    }
    return NULL;
}

static const char *take_record(Walker *walker, Cursor *data)
{
    const struct perf_event_header header = perf_record_header(*data);
    if (header.size < sizeof header)
        return data->left < sizeof header ? cut_off : corrupt;
    Cursor rest = *data;
    const Cursor record = cursor_part(&rest, batch_size(rest));
    Cursor body = record;
    cursor_bytes(&body, sizeof header);
    /* These two are followed by data that their size leaves out. */
    if (header.type == TOOL_RECORD_TRACING_DATA)
        cursor_bytes(&rest, cursor_u32(&body));
    else if (header.type == TOOL_RECORD_AUXTRACE)
        cursor_bytes(&rest, cursor_u64(&body));
    if (rest.failed)
        return cut_off;

    const char *fault = NULL;
    if (header.type == TOOL_RECORD_COMPRESSED)
        fault = unpack(walker, body);
    else if (header.type == TOOL_RECORD_COMPRESSED_PADDED)
        fault = unpack(walker, cursor_part(&body, cursor_u64(&body)));
    else
        walker->visit(walker->context, header.type, record, NULL);
    if (!fault)
        *data = rest;
    return fault;
}

/* A page that is wanted again is read again. */
static void give_back(const uint8_t *start, const uint8_t *end)
{
    const uint8_t *page = start - (uintptr_t)start % (uintptr_t)getpagesize();
    madvise((void *)page, (size_t)(end - page), MADV_DONTNEED);
}

const char *perf_data_walk(Cursor *data, RecordVisitor visit, void *context)
{
    g_autoptr(GByteArray) unpacked = g_byte_array_new();
    Walker walker = {.visit = visit,
                     .context = context,
                     .unpacked = unpacked,
                     .allowance = MAX(LIMIT_EXPANDED_BYTES, EXPANSION_LIMIT * data->left)};
    const uint8_t *const start = data->next;
    const char *fault = NULL;
    for (const uint8_t *released = start; data->left > 0 && !fault;) {
        fault = take_record(&walker, data);
        if (data->next - released > RELEASE_STEP) {
            released = data->next;
            give_back(start, released);
        }
    }
    ZSTD_freeDCtx(walker.decompressor);
    return !fault && unpacked->len > 0 ? cut_off : fault;
}
