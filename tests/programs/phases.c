/* A benchmark whose parts can be made slower one by one.
 * Usage: phases SET_UP MEASURED READS     (units of work, and MiB that `measured` reads)
 *        phases for MILLISECONDS UNITS    (repeats `measured` for a fixed time) */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile unsigned long sink;

KEPT static void compute(long units)
{
    unsigned long value = sink;
    for (long i = 0; i < units * 100000; i++)
        value = (value ^ value >> 29) * 6364136223846793005UL + 1;
    sink = value;
}

KEPT static void set_up(long units)
{
    compute(units);
    sink += 2;
}

KEPT static void measured(long units, long reads)
{
    static char buffer[1 << 20];
    compute(units);
    const int zeros = open("/dev/zero", O_RDONLY);
    while (reads-- > 0 && read(zeros, buffer, sizeof buffer) > 0)
        sink++;
    close(zeros);
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    const long second = strtol(words[2], NULL, 10);
    const long third = strtol(words[3], NULL, 10);
    if (strcmp(words[1], "for") != 0) {
        set_up(strtol(words[1], NULL, 10));
        measured(second, third);
        return 0;
    }
    long done = 0;
    for (; clock() < second * (CLOCKS_PER_SEC / 1000); done++)
        measured(third, 0);
    printf("%ld operations\n", done);
    return 0;
}
