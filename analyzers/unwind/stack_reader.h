/* Reads words of one sample's stack: from its copy where that reaches, else through its callback.
 */
#pragma once

#include "analyzers/base/cursor.h"
#include "analyzers/unwind/registers.h"

/* An address further above the stack pointer than this is on another stack, or is none. */
#define STACK_REACH (1 << 20)

#define STACK_BLOCK_SIZE 4096
#define STACK_BLOCK_COUNT 4

typedef struct {
    StackMemory memory;
    uint64_t base; /* the stack pointer of the sample */
    bool ran_out;  /* a word was wanted from shortly beyond the copy */
    struct {
        uint64_t address;
        size_t size;
    } blocks[STACK_BLOCK_COUNT];
    uint8_t bytes[STACK_BLOCK_COUNT][STACK_BLOCK_SIZE];
} StackReader;

void stack_reader_start(StackReader *reader, const StackMemory *memory, uint64_t stack_pointer);

bool stack_read_beyond_copy(StackReader *reader, uint64_t address, uint64_t *word);

static inline bool stack_read(StackReader *reader, uint64_t address, uint64_t *word)
{
    Cursor copy = cursor_over(reader->memory.copy, reader->memory.size);
    cursor_bytes(&copy, address - reader->base);
    *word = cursor_u64(&copy);
    return !copy.failed || stack_read_beyond_copy(reader, address, word);
}
