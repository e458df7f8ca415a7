/* Picks the stream of records whose next one is the earliest. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t time;
    uint64_t rank; /* settles ties: the lower goes first */
    void *stream;
} Timed;

/* `heap` is an array of Timed, whose first is the earliest. */
void time_heap_push(GArray *heap, Timed item);
void time_heap_pop(GArray *heap);

/* Gives the first its next time. */
void time_heap_advance(GArray *heap, uint64_t time);

/* NULL when there is none up to `horizon`. */
static inline void *time_heap_first(const GArray *heap, uint64_t horizon)
{
    const Timed *first = (const Timed *)heap->data;
    return heap->len > 0 && first->time <= horizon ? first->stream : NULL;
}

/* The latest time to which the first stream can advance and still be the first. */
uint64_t time_heap_turn_end(const GArray *heap);
