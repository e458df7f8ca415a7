#include "analyzers/unwind/stack_reader.h"

void stack_reader_start(StackReader *reader, const StackMemory *memory, uint64_t stack_pointer)
{
    reader->memory = *memory;
    reader->base = stack_pointer;
    reader->ran_out = false;
    memset(reader->blocks, 0, sizeof reader->blocks);
}

bool stack_read_beyond_copy(StackReader *reader, uint64_t address, uint64_t *word)
{
    const StackMemory *memory = &reader->memory;
    if (!memory->read) {
        reader->ran_out |= address - reader->base < STACK_REACH;
        return false;
    }
    const size_t slot = address / STACK_BLOCK_SIZE % STACK_BLOCK_COUNT;
    const uint64_t start = address - address % STACK_BLOCK_SIZE;
    if (reader->blocks[slot].address != start) {
        reader->blocks[slot].address = start;
        const size_t size =
            memory->read(memory->context, start, reader->bytes[slot], STACK_BLOCK_SIZE);
        reader->blocks[slot].size = size <= STACK_BLOCK_SIZE ? size : 0;
    }
    Cursor block = cursor_over(reader->bytes[slot], reader->blocks[slot].size);
    cursor_bytes(&block, address - start);
    *word = cursor_u64(&block);
    return !block.failed;
}
