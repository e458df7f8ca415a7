#include "analyzers/unwind/architecture.h"

const Architecture *architecture_host(void)
{
#if defined(__x86_64__)
    return &architecture_x86_64;
#elif defined(__aarch64__)
    return &architecture_aarch64;
#else
    return NULL;
#endif
}

const Architecture *architecture_named(const char *name)
{
    static const Architecture *const all[] = {&architecture_x86_64, &architecture_aarch64};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (g_str_equal(name, all[i]->name))
            return all[i];
    return NULL;
}

static void assign(Registers *registers, uint8_t number, uint64_t value)
{
    if (number == REGISTER_PC)
        registers->pc = value;
    else if (number != REGISTER_UNUSED)
        registers_set(registers, number, value);
}

void registers_from_perf(Registers *registers, const Architecture *architecture, uint64_t mask,
                         Cursor words)
{
    *registers = (Registers){0};
    for (size_t bit = 0; bit < architecture->perf_register_count; bit++)
        if (mask >> bit & 1)
            assign(registers, architecture->perf_registers[bit], cursor_u64(&words));
}

bool registers_from_words(Registers *registers, const uint8_t *numbers, size_t count, Cursor words)
{
    *registers = (Registers){0};
    for (size_t i = 0; i < count; i++)
        assign(registers, numbers[i], cursor_u64(&words));
    return !words.failed;
}

bool registers_from_ptrace(Registers *registers, const Architecture *architecture,
                           const void *bytes, size_t size)
{
    return registers_from_words(registers, architecture->ptrace_registers,
                                architecture->ptrace_register_count, cursor_over(bytes, size));
}

void registers_from_pc_and_sp(Registers *registers, const Architecture *architecture, uint64_t pc,
                              uint64_t sp)
{
    *registers = (Registers){.pc = pc};
    registers_set(registers, architecture->stack_pointer, sp);
}
