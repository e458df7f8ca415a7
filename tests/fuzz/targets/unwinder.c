/* An ELF file whose last bytes are also registers and a stack; or else a DWARF expression.
 * Words have 16 bits, so that most are addresses: of code in the lower half, or of the stack. */
#include "analyzers/unwind/unwinder.h"
#include "analyzers/unwind/expression.h"
#include "tests/fuzz/fuzz.h"

#include <elf.h>

enum {
    STACK_BASE = 0x8000,
    STACK_WORDS = 160,
    STATE_BYTES = 2 * (REGISTER_COUNT + STACK_WORDS) + 8,
    CODE_BYTES = 0x800,
    MOST_OPERATIONS = 128,
};

typedef struct {
    Registers registers;
    uint64_t stack[STACK_WORDS];
    StackMemory memory;
    Code code[CODE_BYTES];
    Code generated;
} Thread;

static size_t read_stack(void *context, uint64_t address, void *bytes, size_t size)
{
    const Thread *thread = context;
    const size_t count = address == STACK_BASE ? MIN(size, sizeof thread->stack) : 0;
    memcpy(bytes, thread->stack, count);
    return count;
}

static Code *find_code(void *context, uint64_t address)
{
    Thread *thread = context;
    if (address < CODE_BYTES)
        return &thread->code[address];
    return address < 2 * CODE_BYTES ? &thread->generated : NULL;
}

static Thread *thread_new(Cursor state)
{
    Thread *thread = g_new0(Thread, 1);
    thread->registers.known = ~cursor_u32(&state);
    const uint16_t copied = cursor_u16(&state);
    thread->memory = (StackMemory){.copy = thread->stack,
                                   .size = sizeof thread->stack - copied % sizeof thread->stack,
                                   .full = copied & 1,
                                   .read = copied & 2 ? read_stack : NULL,
                                   .context = thread};
    thread->registers.pc = cursor_u16(&state);
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        thread->registers.values[i] = cursor_u16(&state);
    for (size_t i = 0; i < STACK_WORDS; i++)
        thread->stack[i] = cursor_u16(&state);
    return thread;
}

/* Starts at several places near the entry point, so that a seed need not know its layout. */
static void unwind_in(Binary *binary, const Architecture *architecture, Thread *thread)
{
    UnwindTable *table = unwind_table_new(binary, architecture);
    if (!table)
        return;
    for (uint64_t address = 0; address < CODE_BYTES; address++)
        thread->code[address] = (Code){table, address, NULL};
    registers_set(&thread->registers, architecture->stack_pointer, STACK_BASE);
    g_autofree Unwound *result = g_new(Unwound, 1);
    GElf_Ehdr header;
    thread->registers.pc += gelf_getehdr(binary_elf(binary), &header)->e_entry;
    for (int start = 0; start < 16; start++, thread->registers.pc += 5) {
        unwind(architecture, &thread->registers, &thread->memory, (CodeFinder){find_code, thread},
               result);
        g_assert(result->depth <= STACK_DEPTH_LIMIT);
    }
    unwind_table_free(table);
}

static void evaluate(Cursor input, Thread *thread)
{
    g_autoptr(GArray) operations = g_array_new(FALSE, FALSE, sizeof(Dwarf_Op));
    for (uint32_t i = 0; i < MOST_OPERATIONS && input.left > 0; i++) {
        Dwarf_Op operation = {.atom = cursor_u8(&input), .offset = i};
        const int8_t small = (int8_t)cursor_u8(&input);
        operation.number = small == INT8_MIN ? cursor_u64(&input) : (uint64_t)small;
        operation.number2 = operation.number >> 4;
        g_array_append_val(operations, operation);
    }
    const size_t size = operations->len * sizeof(Dwarf_Op);
    g_autofree Dwarf_Op *exact = g_memdup2(operations->data, size);
    g_autofree StackReader *stack = g_new(StackReader, 1);
    stack_reader_start(stack, &thread->memory, STACK_BASE);
    const ExpressionScope scope = {&thread->registers, 16, STACK_BASE, stack};
    uint64_t result;
    expression_evaluate(exact, operations->len, &scope, &result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size <= STATE_BYTES)
        return 0;
    g_autofree Thread *thread = thread_new(cursor_over(bytes + size - STATE_BYTES, STATE_BYTES));
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0) {
        evaluate(cursor_over(bytes, size - STATE_BYTES), thread);
        return 0;
    }
    g_autoptr(BinaryStore) store = binary_store_new(true, NULL);
    Binary *binary = binary_store_file(store, &(BinaryRef){.path = fuzz_file(bytes, size)});
    unwind_in(binary, &architecture_x86_64, thread);
    unwind_in(binary, &architecture_aarch64, thread);
    return 0;
}
