#include "analyzers/records/perf_order.h"

#include "analyzers/records/time_heap.h"

/* A recording that marks no rounds is ordered in pieces that hold this much memory. */
#define HELD_BYTES_LIMIT ((size_t)256 << 20)

/* Records that are adjacent and in order already. */
typedef struct {
    Cursor records;
    GBytes *block;
    size_t held_bytes;
} Streak;

struct PerfOrder {
    PerfFeed *feed;
    const PerfDecoder *decoder;
    bool timed;
    GArray *heap; /* of streaks */
    uint64_t streak_count;
    size_t held_bytes;
    Streak *growing;
    uint64_t growing_time;
    uint64_t newest;
    uint64_t horizon; /* the newest time when the last round ended */
};

PerfOrder *perf_order_new(PerfFeed *feed)
{
    PerfOrder *order = g_new0(PerfOrder, 1);
    order->feed = feed;
    order->decoder = perf_feed_decoder(feed);
    order->timed = perf_decoder_event(order->decoder, 0)->sample_id_all;
    order->heap = g_array_new(FALSE, FALSE, sizeof(Timed));
    return order;
}

static void drop_first(PerfOrder *order)
{
    Streak *streak = time_heap_first(order->heap, UINT64_MAX);
    order->held_bytes -= streak->held_bytes;
    g_bytes_unref(streak->block);
    g_free(streak);
    time_heap_pop(order->heap);
}

void perf_order_free(PerfOrder *order)
{
    if (!order)
        return;
    while (order->heap->len > 0)
        drop_first(order);
    g_array_unref(order->heap);
    g_free(order);
}

static void release(PerfOrder *order, uint64_t horizon)
{
    order->growing = NULL;
    for (Streak *streak; (streak = time_heap_first(order->heap, horizon));) {
        const uint64_t turn = time_heap_turn_end(order->heap);
        const uint64_t next = perf_feed_until(order->feed, &streak->records, MIN(turn, horizon));
        if (streak->records.left > 0)
            time_heap_advance(order->heap, next);
        else
            drop_first(order);
    }
}

static Streak *start_streak(PerfOrder *order, const void *start, GBytes *block, uint64_t time)
{
    if (order->held_bytes > HELD_BYTES_LIMIT)
        perf_order_finish(order);
    Streak *streak = g_new(Streak, 1);
    *streak =
        (Streak){.records = cursor_over(start, 0), .block = block ? g_bytes_ref(block) : NULL};
    time_heap_push(order->heap, (Timed){time, order->streak_count++, streak});
    return streak;
}

/* Takes at least one record. */
static void take_streak(PerfOrder *order, Cursor *records, GBytes *block)
{
    const Cursor first = cursor_over(records->next, perf_record_header(*records).size);
    uint64_t time = order->timed ? perf_decode_time(order->decoder, first) : 0;
    if (time == 0 || time == UINT64_MAX) { /* perf made it up, to tell how things stood */
        perf_feed_record(order->feed, cursor_part(records, first.left));
        return;
    }
    Streak *streak = order->growing;
    if (!streak || time < order->growing_time || streak->block != block ||
        streak->records.next + streak->records.left != first.next)
        streak = start_streak(order, first.next, block, time);
    const size_t size = perf_decode_rising(order->decoder, *records, &time);
    cursor_bytes(records, size);
    streak->records.left += size;
    if (block) {
        streak->held_bytes += size;
        order->held_bytes += size;
    }
    order->growing = streak;
    order->growing_time = time;
    order->newest = MAX(order->newest, time);
}

void perf_order_add(PerfOrder *order, Cursor records, GBytes *block)
{
    while (records.left > 0)
        take_streak(order, &records, block);
}

void perf_order_end_round(PerfOrder *order)
{
    release(order, order->horizon);
    order->horizon = order->newest;
}

void perf_order_finish(PerfOrder *order)
{
    release(order, UINT64_MAX);
}
