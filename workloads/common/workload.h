/* What the bundled programs share. They use nothing but the C library. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a function in the profile as it would be in a program too large to inline it. */
#define OUT_OF_LINE __attribute__((noinline))

#ifdef REGRESSED
enum {
    IS_REGRESSED = true
};
#else
enum {
    IS_REGRESSED = false
};
#endif

/* The value of the program's one option, or `usual` without it. Exits on anything else. */
static inline size_t size_option(int argc, char **argv, const char *option, size_t usual)
{
    if (argc == 1)
        return usual;
    if (argc == 3 && strcmp(argv[1], option) == 0) {
        char *end;
        long value = strtol(argv[2], &end, 10);
        if (*end == '\0' && value > 0 && value <= INT32_MAX)
            return (size_t)value;
    }
    fprintf(stderr, "Usage: %s [%s N], with N from 1 to %d\n", argv[0], option, INT32_MAX);
    exit(2);
}

/* Zeroed memory. Exits when there is none. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("calloc");
        exit(1);
    }
    return memory;
}

/* A linear congruential generator: every run does the same work. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/* One step of a checksum. Each depends on the last, so no compiler shortens a chain of them. */
static inline __attribute__((always_inline)) uint64_t mix(uint64_t sum, uint64_t value)
{
    sum = (sum ^ value) * 0x9e3779b97f4a7c15U;
    return sum ^ (sum >> 29);
}
