/* Work that grows with N. Usage: scaled KIND N. */
#include "workloads/common/workload.h"

enum {
    FULL_SIZE = 160000, /* where the linear and the quadratic search do the same work */
    SEARCH_STEPS = 16,
    SLOT_WORDS = 16,
    PROBES = 8,
};

static OUT_OF_LINE uint64_t encode_records(uint64_t sum, size_t size)
{
    for (size_t i = 0; i < 200 * size; i++)
        sum = mix(sum, i);
    return sum;
}

static OUT_OF_LINE uint64_t verify_records(uint64_t sum, size_t size)
{
    for (size_t i = 0; i < 100 * size; i++)
        sum = mix(sum, ~i);
    return sum;
}

static OUT_OF_LINE uint64_t search_records(uint64_t sum, size_t steps)
{
    for (size_t i = 0; i < steps; i++)
        sum = mix(sum, 3 * i);
    return sum;
}

static int compare_keys(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static OUT_OF_LINE uint64_t sort_keys(size_t size)
{
    const size_t count = 3 * size;
    uint32_t *keys = allocate(count, sizeof *keys);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        keys[i] = next_random(&seed);
    qsort(keys, count, sizeof *keys, compare_keys);
    const uint64_t median = keys[count / 2];
    free(keys);
    return median;
}

/* Each slot is found from the last, so every miss is waited for. The table takes 40 MB at the
 * full size. */
static OUT_OF_LINE uint64_t probe_table(size_t size)
{
    const size_t slots = 2 * size;
    uint64_t *table = allocate(slots, SLOT_WORDS * sizeof *table);
    uint64_t sum = 1;
    for (size_t i = 0; i < slots; i++)
        table[i * SLOT_WORDS] = sum = mix(sum, i);
    for (size_t i = 0; i < PROBES * size; i++)
        sum = mix(sum, table[sum % slots * SLOT_WORDS] + i);
    free(table);
    return sum;
}

int main(int argc, char **argv)
{
    const char *kind = argc == 3 ? argv[1] : "";
    const long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    const size_t size = number > 0 && number <= 100L * FULL_SIZE ? (size_t)number : 0;
    const bool quadratic = strncmp(kind, "quadratic", strlen("quadratic")) == 0;
    const bool linear = strncmp(kind, "linear", strlen("linear")) == 0;
    const size_t start_up = strstr(kind, "+start-up") ? SEARCH_STEPS * FULL_SIZE / 2 : 0;
    uint64_t sum;
    if (size > 0 && strcmp(kind, "sort") == 0) {
        sum = sort_keys(size);
    } else if (size > 0 && strcmp(kind, "hash") == 0) {
        sum = probe_table(size);
    } else if (size > 0 && (quadratic || linear)) {
        sum = verify_records(encode_records(1, size), size);
        sum = search_records(sum, start_up + SEARCH_STEPS * size * (quadratic ? size : FULL_SIZE) /
                                                 FULL_SIZE);
    } else {
        fprintf(stderr, "Usage: %s linear[+start-up]|quadratic[+start-up]|sort|hash N\n", argv[0]);
        return 2;
    }
    printf("%016" PRIx64 "\n", sum);
    return 0;
}
