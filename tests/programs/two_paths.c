/* Spends its time in `leaf`, three quarters of it through `heavy`. The argument scales the work. */
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) static void leaf(long turns)
{
    for (long i = 0; i < turns; i++)
        sink += i;
}

__attribute__((noinline)) static void heavy(long turns)
{
    leaf(3 * turns);
    sink++;
}

__attribute__((noinline)) static void light(long turns)
{
    leaf(turns);
    sink++;
}

int main(int count, char **words)
{
    const long turns = count > 1 ? strtol(words[1], NULL, 10) : 1;
    heavy(turns);
    light(turns);
    return 0;
}
