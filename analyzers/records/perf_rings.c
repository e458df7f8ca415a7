#include "analyzers/records/perf_rings.h"

#include "analyzers/records/time_heap.h"

typedef struct {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    uint64_t size; /* a power of two */
    uint64_t head;
    uint64_t tail;
} Ring;

struct PerfRings {
    PerfFeed *feed;
    GArray *rings;
    GArray *heap; /* of the rings that have a record */
    uint8_t joined[UINT16_MAX];
};

PerfRings *perf_rings_new(PerfFeed *feed)
{
    PerfRings *rings = g_new(PerfRings, 1);
    rings->feed = feed;
    rings->rings = g_array_new(FALSE, FALSE, sizeof(Ring));
    rings->heap = g_array_new(FALSE, FALSE, sizeof(Timed));
    return rings;
}

void perf_rings_free(PerfRings *rings)
{
    if (!rings)
        return;
    g_array_unref(rings->rings);
    g_array_unref(rings->heap);
    g_free(rings);
}

void perf_rings_add(PerfRings *rings, void *mapping)
{
    struct perf_event_mmap_page *control = mapping;
    const Ring ring = {.control = control,
                       .data = (const uint8_t *)mapping + control->data_offset,
                       .size = control->data_size,
                       .tail = control->data_tail};
    g_array_append_val(rings->rings, ring);
}

/* Records are aligned, so a header never wraps. */
static struct perf_event_header header_at(const Ring *ring, uint64_t position)
{
    struct perf_event_header header;
    memcpy(&header, ring->data + (position & (ring->size - 1)), sizeof header);
    header.size = MAX(header.size, sizeof header);
    return header;
}

/* In place, unless the bytes wrap around the end. */
static Cursor bytes_at(PerfRings *rings, const Ring *ring, uint64_t position, size_t size)
{
    const size_t start = position & (ring->size - 1);
    const size_t to_end = ring->size - start;
    if (size <= to_end)
        return cursor_over(ring->data + start, size);
    memcpy(rings->joined, ring->data + start, to_end);
    memcpy(rings->joined + to_end, ring->data, size - to_end);
    return cursor_over(rings->joined, size);
}

static uint64_t time_at(PerfRings *rings, const Ring *ring, uint64_t position)
{
    const struct perf_event_header header = header_at(ring, position);
    const size_t size =
        header.type == PERF_RECORD_SAMPLE ? MIN(header.size, PERF_TIME_PREFIX) : header.size;
    return perf_decode_time(perf_feed_decoder(rings->feed), bytes_at(rings, ring, position, size));
}

static void load_head(Ring *ring)
{
    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

static uint64_t newest_time(PerfRings *rings, Ring *ring)
{
    uint64_t newest = 0;
    load_head(ring);
    for (uint64_t at = ring->tail; at < ring->head; at += header_at(ring, at).size) {
        const uint64_t time = time_at(rings, ring, at);
        newest = MAX(newest, time);
    }
    return newest;
}

/* Whatever led to a record, such as the mapping of its code, was written before it. So once all
 * rings have been looked at, a second look finds all that the records of the first depend on. */
void perf_rings_drain(PerfRings *rings)
{
    uint64_t horizon = 0;
    for (guint i = 0; i < rings->rings->len; i++) {
        const uint64_t newest = newest_time(rings, &g_array_index(rings->rings, Ring, i));
        horizon = MAX(horizon, newest);
    }
    for (guint i = 0; i < rings->rings->len; i++) {
        Ring *ring = &g_array_index(rings->rings, Ring, i);
        load_head(ring);
        if (ring->tail < ring->head)
            time_heap_push(rings->heap, (Timed){time_at(rings, ring, ring->tail), i, ring});
    }
    for (Ring *ring; (ring = time_heap_first(rings->heap, horizon));) {
        const size_t size = header_at(ring, ring->tail).size;
        perf_feed_record(rings->feed, bytes_at(rings, ring, ring->tail, size));
        ring->tail += size;
        __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
        if (ring->tail < ring->head)
            time_heap_advance(rings->heap, time_at(rings, ring, ring->tail));
        else
            time_heap_pop(rings->heap);
    }
    g_array_set_size(rings->heap, 0);
}
