/* A server and its load generator, which talk over a pipe.
 * Usage: service load UNITS | service serve UNITS      (the work for each request) */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

enum {
    REQUESTS = 20
};

static volatile unsigned long sink;

KEPT static void make_request(long units)
{
    for (long i = 0; i < units * 200000; i++)
        sink = sink * 3 + 1;
}

KEPT static void handle_request(long units)
{
    for (long i = 0; i < units * 200000; i++)
        sink = sink * 5 + 1;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    const long units = strtol(words[2], NULL, 10);
    char request = 0;
    if (strcmp(words[1], "serve") == 0) {
        while (read(STDIN_FILENO, &request, 1) == 1)
            handle_request(units);
        return 0;
    }
    for (int i = 0; i < REQUESTS; i++) {
        make_request(units);
        if (write(STDOUT_FILENO, &request, 1) != 1)
            return 1;
    }
    return 0;
}
