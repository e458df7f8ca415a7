/* A program for a history: tests edit the lines that end in a name. */
#include <stdlib.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noinline)) static void parse(void)
{
    const long turns = 1; /* parse */
    for (long i = 0; i < turns * 2000000; i++)
        sink += i;
}

__attribute__((noinline)) static void render(void)
{
    const long turns = 1; /* render */
    for (long i = 0; i < turns * 2000000; i++)
        sink ^= i;
}

__attribute__((noinline)) static void nap(void)
{
    const long turns = 0; /* nap */
    if (turns > 0)
        usleep(turns * 1000);
    sink++;
}

__attribute__((noinline)) static void hoard(void)
{
    const long turns = 0; /* hoard */
    volatile char *memory = malloc((turns << 20) + 1);
    for (long i = 0; i < turns << 20; i += 4096)
        memory[i] = 1;
    free((char *)memory);
}

int main(void)
{
    parse();
    render();
    nap();
    hoard();
    return 0;
}
