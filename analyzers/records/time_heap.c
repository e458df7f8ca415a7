#include "analyzers/records/time_heap.h"

static bool earlier(const Timed *left, const Timed *right)
{
    return left->time < right->time || (left->time == right->time && left->rank < right->rank);
}

void time_heap_push(GArray *heap, Timed item)
{
    g_array_append_val(heap, item);
    Timed *items = &g_array_index(heap, Timed, 0);
    size_t hole = heap->len - 1;
    for (; hole > 0 && earlier(&item, &items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = item;
}

void time_heap_advance(GArray *heap, uint64_t time)
{
    Timed *items = &g_array_index(heap, Timed, 0);
    const Timed item = {time, items[0].rank, items[0].stream};
    size_t hole = 0;
    for (size_t child = 1; child < heap->len; child = 2 * hole + 1) {
        child += child + 1 < heap->len && earlier(&items[child + 1], &items[child]);
        if (!earlier(&items[child], &item))
            break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = item;
}

uint64_t time_heap_turn_end(const GArray *heap)
{
    const Timed *items = &g_array_index(heap, Timed, 0);
    if (heap->len == 1)
        return UINT64_MAX;
    const Timed *next = &items[1 + (heap->len > 2 && earlier(&items[2], &items[1]))];
    return next->time - (next->rank < items[0].rank);
}

void time_heap_pop(GArray *heap)
{
    g_array_remove_index_fast(heap, 0);
    if (heap->len > 0)
        time_heap_advance(heap, g_array_index(heap, Timed, 0).time);
}
