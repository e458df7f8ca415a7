/* Sorts cache entries by the time they have left. The regressed comparator reads the clock itself
 * instead of being given the time. */
#include "workloads/common/workload.h"

#include <time.h>

static int64_t current_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static int compare_time_left(const void *left, const void *right, void *sort_time)
{
    int64_t now = IS_REGRESSED ? current_time() : *(const int64_t *)sort_time;
    int64_t left_remaining = *(const int64_t *)left - now;
    int64_t right_remaining = *(const int64_t *)right - now;
    return (left_remaining > right_remaining) - (left_remaining < right_remaining);
}

int main(int argc, char **argv)
{
    size_t count = size_option(argc, argv, "--entries", 200000);
    int64_t *expiries = allocate(count, sizeof *expiries);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        expiries[i] = next_random(&seed);

    int64_t now = current_time();
    qsort_r(expiries, count, sizeof *expiries, compare_time_left, &now);

    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = mix(sum, (uint64_t)expiries[i]);
    free(expiries);
    printf("%zu entries, checksum %016" PRIx64 "\n", count, sum);
    return 0;
}
