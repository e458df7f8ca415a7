#include "analyzers/unwind/architecture.h"

#include <elf.h>

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15
};
enum {
    RIP = REGISTER_PC,
    OTHER = REGISTER_UNUSED
};

/* enum perf_event_x86_regs; the others are the flags and the segments. */
static const uint8_t perf_registers[] = {RAX, RBX,   RCX,   RDX,   RSI,   RDI,   RBP,   RSP,
                                         RIP, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, OTHER,
                                         R8,  R9,    R10,   R11,   R12,   R13,   R14,   R15};

/* struct user_regs_struct */
static const uint8_t ptrace_registers[] = {R15, R14, R13, R12, RBP, RBX,   R11, R10,   R9,    R8,
                                           RAX, RCX, RDX, RSI, RDI, OTHER, RIP, OTHER, OTHER, RSP};

/* struct sigcontext */
static const uint8_t signal_registers[] = {R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
                                           RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP};

/* mov $__NR_rt_sigreturn, %rax; syscall */
static const char signal_return[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";

enum {
    CALL_RELATIVE = 0xe8,
    CALL_RELATIVE_SIZE = 5,
    GROUP_FIVE = 0xff,
    GROUP_FIVE_CALL = 2
};

/* The length of an opcode with its ModR/M operand. */
static size_t length_with_operand(uint8_t modrm, uint8_t sib)
{
    const unsigned mode = modrm >> 6;
    const bool has_sib = mode != 3 && (modrm & 7) == 4;
    const bool absolute = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    const size_t displacement = mode == 2 || absolute ? 4 : mode == 1;
    return 2 + (size_t)has_sib + displacement;
}

static CallKind call_before(const uint8_t code[CALL_WINDOW], int64_t *distance)
{
    Cursor direct = cursor_over(code + CALL_WINDOW - CALL_RELATIVE_SIZE, CALL_RELATIVE_SIZE);
    if (cursor_u8(&direct) == CALL_RELATIVE) {
        *distance = cursor_i32(&direct);
        return CALL_DIRECT;
    }
    for (size_t length = 2; length < CALL_WINDOW; length++) {
        const uint8_t *start = code + CALL_WINDOW - length;
        if (start[0] == GROUP_FIVE && (start[1] >> 3 & 7) == GROUP_FIVE_CALL &&
            length_with_operand(start[1], length > 2 ? start[2] : 0) == length)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

/* Looks for `sub $N, %rsp`, which is repeated page by page where the stack is probed. */
static uint32_t locals_size(Cursor code)
{
    enum {
        PROLOGUE_SIZE = 64,
        PAGE = 4096,
        SUB_BYTE = 0xec8348,
        SUB_WORD = 0xec8148
    };
    uint32_t total = 0;
    for (int i = 0; i < PROLOGUE_SIZE && !code.failed; i++, cursor_u8(&code)) {
        Cursor instruction = code;
        const uint64_t opcode = cursor_unsigned(&instruction, 3);
        if (opcode != SUB_BYTE && opcode != SUB_WORD)
            continue;
        const uint32_t size = (uint32_t)cursor_unsigned(&instruction, opcode == SUB_BYTE ? 1 : 4);
        total += size;
        if (size != PAGE)
            break;
    }
    return total;
}

/* Looks for `sub %reg, %rsp` and `and $-N, %rsp`, and for `mov %reg, %rsp`. */
static bool resizes_frame(Cursor code)
{
    enum {
        ANY_SOURCE = 0xc7fffb, /* masks the bits that name the other register */
        SUB_REGISTER = 0xc42948,
        MOVE_REGISTER = 0xc48948,
        AND_BYTE = 0xe48348,
        AND_WORD = 0xe48148
    };
    for (; !code.failed; cursor_u8(&code)) {
        Cursor instruction = code;
        const uint64_t opcode = cursor_unsigned(&instruction, 3);
        if ((opcode & ANY_SOURCE) == SUB_REGISTER || (opcode & ANY_SOURCE) == MOVE_REGISTER ||
            opcode == AND_BYTE || opcode == AND_WORD)
            return true;
    }
    return false;
}

const Architecture architecture_x86_64 = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .perf_register_mask = 0xff01ff, /* the kernel refuses most segment registers */
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .link_register = REGISTER_UNUSED,
    .preserved = 1U << RBX | 1U << RBP | 1U << R12 | 1U << R13 | 1U << R14 | 1U << R15,
    .code_mask = UINT64_MAX,
    .perf_registers = perf_registers,
    .perf_register_count = sizeof perf_registers,
    .ptrace_registers = ptrace_registers,
    .ptrace_register_count = sizeof ptrace_registers,
    .signal_return = signal_return,
    .signal_return_size = sizeof signal_return - 1,
    .signal_context_offset = 40, /* uc_mcontext in ucontext_t */
    .signal_registers = signal_registers,
    .signal_register_count = sizeof signal_registers,
    .call_before = call_before,
    .locals_size = locals_size,
    .resizes_frame = resizes_frame,
};
