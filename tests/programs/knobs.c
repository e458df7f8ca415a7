/* A workload whose costs are set by files in its folder, so that its command can stay the same. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TURNS_PER_UNIT = 200000,
    MEBIBYTE = 1024 * 1024
};

static volatile unsigned long sink;
static char *volatile block;

#define SPIN(units, factor)                                                                        \
    do {                                                                                           \
        unsigned long value = sink;                                                                \
        for (long turn = (units) * (long)TURNS_PER_UNIT; turn > 0; turn--)                         \
            value = (value ^ (value >> 7)) * (factor) + 1;                                         \
        sink = value;                                                                              \
    } while (0)

static long knob(const char *name, long usual)
{
    char text[32];
    FILE *file = fopen(name, "r");
    if (!file)
        return usual;
    const long value = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : usual;
    fclose(file);
    return value;
}

__attribute__((noinline)) static void parse(long units)
{
    SPIN(units, 1000003);
}

__attribute__((noinline)) static void render(long units)
{
    SPIN(units, 1000033);
}

__attribute__((noinline)) static void lookup(long units)
{
    SPIN(units, 1000037);
}

__attribute__((noinline)) static void build_index(void)
{
    lookup(knob("lookup", 1));
    sink++;
}

int main(void)
{
    const size_t bytes = (size_t)knob("mebibytes", 0) * MEBIBYTE;
    block = malloc(bytes + 1);
    if (!block)
        return 1;
    memset(block, 1, bytes);
    parse(knob("parse", 10));
    render(knob("render", 10));
    build_index();
    return 0;
}
