/* What is known of a thread when it is sampled: its registers and a way to read its stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REGISTER_COUNT 32

typedef struct {
    uint64_t pc;
    uint64_t values[REGISTER_COUNT]; /* by DWARF number */
    uint32_t known;                  /* a bit for each of `values` */
} Registers;

static inline void registers_set(Registers *registers, uint32_t number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

static inline bool registers_get(const Registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

/* A copy of the stack from the stack pointer up, a reader of the thread's memory, or both. */
typedef struct {
    const void *copy;
    size_t size;
    bool full; /* the copy took all the room that it had, so the stack may go on */
    /* Returns how many bytes it read. It is asked for whole aligned blocks of 4 KiB, each about
     * once in a sample, so it needs no cache of its own. */
    size_t (*read)(void *context, uint64_t address, void *bytes, size_t size);
    void *context;
} StackMemory;
