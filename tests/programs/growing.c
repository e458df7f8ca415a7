/* Usage: growing N. Built with -DSQUARE, `scan` is quadratic, and no dearer up to N = 16000. */
#include <stdlib.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void scan(long steps)
{
    unsigned long sum = sink;
    for (long i = 0; i < steps; i++)
        sum = sum * sum + 3;
    sink = sum;
}

__attribute__((noinline)) static void lookup(long size)
{
#ifdef SQUARE
    scan(size * size / 8);
#else
    scan(size * 2000);
#endif
    sink++;
}

__attribute__((noinline)) static void load(long size)
{
    for (long i = 0; i < size * 1000; i++)
        sink ^= (unsigned long)i;
}

int main(int argc, char **argv)
{
    const long size = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    load(size);
    lookup(size);
    return 0;
}
