/* Usage: neighbour cpu|memory. Loads the machine until its standard input closes, so it cannot
 * outlive the process that started it, however that ends. */
#include "workloads/common/workload.h"

#include <poll.h>

int main(int argc, char **argv)
{
    size_t count = argc == 2 && strcmp(argv[1], "memory") == 0 ? 1 << 25 : 1 << 8;
    volatile uint64_t *cells = allocate(count, sizeof *cells);
    struct pollfd input = {.fd = 0, .events = POLLIN};
    uint64_t seed = 1;
    while (poll(&input, 1, 0) == 0)
        for (int i = 0; i < 1000000; i++)
            cells[next_random(&seed) & (count - 1)] += seed;
    free((void *)cells);
    return 0;
}
