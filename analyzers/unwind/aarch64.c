#include "analyzers/unwind/architecture.h"

#include <elf.h>

enum {
    X19 = 19,
    FP = 29,
    LR = 30,
    SP = 31
};

/* perf, ptrace and signal frames all list x0 to x30, sp and pc. */
static const uint8_t registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                    22, 23, 24, 25, 26, 27, 28, FP, LR, SP, REGISTER_PC};

/* mov x8, #__NR_rt_sigreturn; svc #0 */
static const char signal_return[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4";

static CallKind call_before(const uint8_t code[CALL_WINDOW], int64_t *distance)
{
    enum {
        INSTRUCTION_SIZE = 4
    };
    Cursor last = cursor_over(code + CALL_WINDOW - INSTRUCTION_SIZE, INSTRUCTION_SIZE);
    const uint32_t instruction = cursor_u32(&last);
    if (instruction >> 26 == 0x25) { /* bl, with a signed 26-bit count of instructions */
        const int64_t count = (int64_t)(instruction & 0x1ffffff) - (instruction & 0x2000000);
        *distance = (count - 1) * INSTRUCTION_SIZE;
        return CALL_DIRECT;
    }
    /* blr, and its forms that authenticate the target */
    return (instruction & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

const Architecture architecture_aarch64 = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .perf_register_mask = (UINT64_C(1) << sizeof registers) - 1,
    .stack_pointer = SP,
    .frame_pointer = FP,
    .link_register = LR,
    .preserved = (1U << LR) - (1U << X19),
    /* Pointer authentication signs in the bits above the address. Linux maps nothing beyond 48
     * bits unless it is asked to. */
    .code_mask = (UINT64_C(1) << 48) - 1,
    .perf_registers = registers,
    .perf_register_count = sizeof registers,
    .ptrace_registers = registers,
    .ptrace_register_count = sizeof registers,
    .signal_return = signal_return,
    .signal_return_size = sizeof signal_return - 1,
    .signal_context_offset = 128 + 176 + 8, /* past siginfo_t, uc_mcontext, the fault address */
    .signal_registers = registers,
    .signal_register_count = sizeof registers,
    .call_before = call_before,
};
