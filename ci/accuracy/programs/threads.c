/* Multi-threaded: workers take blocks from a shared queue through the stages of a compressor. */
#include "ci/accuracy/programs/knobs.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREAD_COUNT = 4,
    BLOCK_COUNT = 68,
    BLOCK_BYTES = 1 << 16,
    WINDOW = 24,
};

typedef struct {
    Knobs knobs;
    atomic_uint next_block;
    _Atomic uint64_t total;
    _Atomic uint32_t dictionary[1024];
} Queue;

typedef struct {
    Queue *queue;
    uint64_t sum;
    uint8_t bytes[BLOCK_BYTES];
} Block;

static inline __attribute__((always_inline)) uint8_t byte_at(const Block *block, size_t position)
{
    return block->bytes[position % BLOCK_BYTES];
}

static OUT_OF_LINE void read_block(Block *block, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        block->bytes[i % BLOCK_BYTES] = (uint8_t)('a' + next_random(&block->sum) % 16);
}

static OUT_OF_LINE void find_matches(Block *block, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        size_t longest = 0;
        for (size_t distance = 1; distance <= WINDOW; distance++) {
            size_t length = 0;
            while (length < 32 &&
                   byte_at(block, i + length) == byte_at(block, i + length + distance))
                length++;
            longest = length > longest ? length : longest;
        }
        block->sum += longest;
    }
}

static OUT_OF_LINE void rolling_hash(Block *block, size_t amount)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < amount; i++)
        hash = (hash * 257 + byte_at(block, i)) % 65521;
    block->sum += hash;
}

static OUT_OF_LINE void count_symbols(Block *block, size_t amount)
{
    uint32_t counts[256] = {0};
    for (size_t i = 0; i < amount; i++)
        counts[byte_at(block, i)]++;
    block->sum += counts[byte_at(block, 0)];
}

static OUT_OF_LINE void move_to_front(Block *block, size_t amount)
{
    uint8_t order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < amount; i++) {
        uint8_t wanted = byte_at(block, i) % 16, carried = wanted;
        size_t rank = 0;
        do {
            uint8_t displaced = order[rank];
            order[rank++] = carried;
            carried = displaced;
        } while (carried != wanted);
        block->sum += rank;
    }
}

static OUT_OF_LINE void encode_runs(Block *block, size_t amount)
{
    uint64_t length = 0;
    for (size_t i = 0; i < amount; i++, length++)
        if (byte_at(block, i) / 8 != byte_at(block, i + 1) / 8) {
            block->sum = block->sum * 31 + length;
            length = 0;
        }
}

static OUT_OF_LINE void code_ranges(Block *block, size_t amount)
{
    uint32_t range = UINT32_MAX;
    for (size_t i = 0; i < amount; i++)
        range = (range / (1U + byte_at(block, i))) << 6 | 1U << 30;
    block->sum += range;
}

static OUT_OF_LINE void update_dictionary(Block *block, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        block->queue->dictionary[(byte_at(block, i) * 64U + byte_at(block, i + 1)) % 1024]++;
}

static SOMETIMES_INLINE void predict_samples(Block *block, size_t amount)
{
    float estimate = 0;
    for (size_t i = 0; i < amount; i++)
        estimate = 0.9F * estimate + 0.1F * (float)byte_at(block, i);
    block->sum += (uint64_t)estimate;
}

static SOMETIMES_INLINE void pack_bits(Block *block, size_t amount)
{
    uint64_t word = 0;
    for (size_t i = 0; i < amount; i++)
        word = (word << (1 + byte_at(block, i) % 7)) ^ (word >> 57) ^ byte_at(block, i);
    block->sum += word;
}

static void *compress_blocks(void *argument)
{
    Queue *queue = argument;
    Knobs knobs = queue->knobs;
    Block *block = allocate(1, sizeof *block);
    block->queue = queue;
    for (unsigned number; (number = queue->next_block++) < BLOCK_COUNT;) {
        block->sum = number;
        RUN(read_block, block, 100000);
        RUN(find_matches, block, 25000);
        RUN(rolling_hash, block, 25000);
        RUN(count_symbols, block, 200000);
        RUN(move_to_front, block, 10000);
        RUN(encode_runs, block, 40000);
        RUN(code_ranges, block, 30000);
        RUN(update_dictionary, block, 10000);
        RUN(predict_samples, block, 50000);
        RUN(pack_bits, block, 100000);
        queue->total += RUN(digest, block->sum, 50000);
    }
    free(block);
    return NULL;
}

int main(int argc __attribute__((unused)), char **argv)
{
    Queue queue = {.knobs = knobs_parse(argv)};
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        if (pthread_create(&threads[i], NULL, compress_blocks, &queue) != 0)
            abort();
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    printf("%016" PRIx64 "\n", (uint64_t)queue.total);
    return 0;
}
