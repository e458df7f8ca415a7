/* The state of one unwinding, shared by the steps that follow rules and those that guess. */
#pragma once

#include "analyzers/unwind/unwinder.h"

#define WORD_SIZE sizeof(uint64_t)

typedef struct {
    const Architecture *architecture;
    CodeFinder finder;
    Registers registers;   /* of the current frame; its stack pointer is always known */
    bool interrupted;      /* it stands at an instruction, not at the return from a call */
    bool by_frame_pointer; /* it was reached through a frame pointer */
    StackReader stack;
} Walk;

static inline uint64_t walk_stack_pointer(const Walk *walk)
{
    return walk->registers.values[walk->architecture->stack_pointer];
}

/* Moves to the caller of code that has no unwind data; false when nothing plausible is found. */
bool guess_caller(Walk *walk, const Code *code, RuleKind kind);

/* Finds the canonical frame address where `rule` takes it from a register that is not known. */
bool guess_frame_address(Walk *walk, const Code *code, const Rule *rule, uint64_t *cfa);

/* For a function that realigns the stack: its rule needs the frame pointer, and it keeps a copy of
 * its return address just above where that points. */
bool guess_frame_pointer(Walk *walk, const Code *code, const Rule *rule);
