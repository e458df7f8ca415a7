/* What is particular to a kind of processor. Each is chosen at run time, so that a recording of
 * one can be read on another. */
#pragma once

#include "analyzers/base/cursor.h"
#include "analyzers/unwind/registers.h"

/* In the tables of register numbers, beside DWARF's. */
enum {
    REGISTER_PC = REGISTER_COUNT,
    REGISTER_UNUSED,
};

typedef enum {
    CALL_NONE,
    CALL_DIRECT,
    CALL_INDIRECT,
} CallKind;

/* How many bytes before a return address `call_before` looks at. */
#define CALL_WINDOW 8

typedef struct {
    const char *name;            /* as uname gives it */
    uint16_t elf_machine;        /* an EM_ value */
    uint64_t perf_register_mask; /* what to ask for in perf_event_attr.sample_regs_user */

    uint8_t stack_pointer; /* DWARF numbers */
    uint8_t frame_pointer;
    uint8_t link_register; /* REGISTER_UNUSED where a call pushes its return address */
    uint32_t preserved;    /* a bit for each register that a function keeps for its caller */
    uint64_t code_mask;    /* the bits of a return address that are not its signature */

    const uint8_t *perf_registers; /* by bit of sample_regs_user */
    size_t perf_register_count;
    const uint8_t *ptrace_registers; /* by word of NT_PRSTATUS */
    size_t ptrace_register_count;

    /* The code through which a signal handler returns, and where the interrupted registers then
     * lie above the stack pointer. */
    const char *signal_return;
    size_t signal_return_size;
    size_t signal_context_offset;
    const uint8_t *signal_registers;
    size_t signal_register_count;

    /* Whether `code` ends in a call; for a direct one, how far its target is from that end. */
    CallKind (*call_before)(const uint8_t code[CALL_WINDOW], int64_t *distance);
    /* At least how much room the function that starts at `code` makes below its saved registers.
     * NULL where that is not worked out. */
    uint32_t (*locals_size)(Cursor code);
    /* Whether `code` may move the stack pointer by an amount that is known only as it runs. NULL
     * where that is not worked out. */
    bool (*resizes_frame)(Cursor code);
} Architecture;

extern const Architecture architecture_x86_64;
extern const Architecture architecture_aarch64;

/* Each is NULL for a processor whose stacks cannot be unwound. */
const Architecture *architecture_host(void);
const Architecture *architecture_named(const char *name);

/* From the words of a perf sample whose event has `mask` as its sample_regs_user. */
void registers_from_perf(Registers *registers, const Architecture *architecture, uint64_t mask,
                         Cursor words);

/* From words in the order of a table of register numbers; false when there are too few. */
bool registers_from_words(Registers *registers, const uint8_t *numbers, size_t count, Cursor words);

/* From what PTRACE_GETREGSET gives for NT_PRSTATUS; false for a 32-bit thread's smaller set. */
bool registers_from_ptrace(Registers *registers, const Architecture *architecture,
                           const void *bytes, size_t size);

/* From the little that /proc/TID/syscall tells of a blocked thread. */
void registers_from_pc_and_sp(Registers *registers, const Architecture *architecture, uint64_t pc,
                              uint64_t sp);
