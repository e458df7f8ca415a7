/* Writes trace events to a ring buffer. The regressed build also keeps a high-water mark: a few
 * instructions per event, which timing cannot see and exact counts can. */
#include "workloads/common/workload.h"

enum {
    RING_SLOTS = 1024,
    EVENTS_PER_DRAIN = 512,
};

typedef struct {
    uint64_t sequence;
    uint64_t payload;
} Event;

typedef struct {
    Event slots[RING_SLOTS];
    uint64_t head;
    uint64_t tail;
    uint64_t high_water;
} Ring;

static OUT_OF_LINE void ring_write(Ring *ring, uint64_t payload)
{
    ring->slots[ring->head % RING_SLOTS] = (Event){ring->head, payload};
    ring->head++;
    if (IS_REGRESSED && ring->head - ring->tail > ring->high_water)
        ring->high_water = ring->head - ring->tail;
}

static OUT_OF_LINE uint64_t ring_drain(Ring *ring, uint64_t sum)
{
    for (; ring->tail < ring->head; ring->tail++) {
        const Event *event = &ring->slots[ring->tail % RING_SLOTS];
        sum = mix(mix(sum, event->sequence), event->payload);
    }
    return sum;
}

int main(int argc, char **argv)
{
    size_t count = size_option(argc, argv, "--events", 200000);
    Ring *ring = allocate(1, sizeof *ring);
    uint64_t seed = 1;
    uint64_t sum = 0;
    for (size_t i = 1; i <= count; i++) {
        ring_write(ring, next_random(&seed));
        if (i % EVENTS_PER_DRAIN == 0 || i == count)
            sum = ring_drain(ring, sum);
    }
    free(ring);
    printf("%zu events, checksum %016" PRIx64 "\n", count, sum);
    return 0;
}
