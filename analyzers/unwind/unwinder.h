/* Registers and stack memory in, the code of each frame out. It names nothing. */
#pragma once

#include "analyzers/unwind/stack_reader.h"
#include "analyzers/unwind/unwind_table.h"

/* Deeper stacks are truncated. */
#define STACK_DEPTH_LIMIT 16384

/* One address of machine code. Its owner keeps it, so that its rule is worked out only once. */
typedef struct {
    UnwindTable *table; /* NULL where there is no file, as for JIT code */
    uint64_t address;   /* in the table */
    const Rule *rule;   /* starts as NULL */
} Code;

/* Finds the code at an address of the sampled process; NULL where none is mapped. */
typedef struct {
    Code *(*find)(void *context, uint64_t address);
    void *context;
} CodeFinder;

typedef enum {
    UNWIND_WHOLE,    /* it reached the thread's first frame */
    UNWIND_UNMAPPED, /* it met an address at which no code is known */
    UNWIND_RAN_OUT,  /* it needed more of the stack than the copy holds */
    UNWIND_LOST,
} UnwindEnd;

typedef struct {
    UnwindEnd end;
    uint64_t stack_bytes; /* from the sample's stack pointer to the last frame's */
    uint32_t depth;
    Code *frames[STACK_DEPTH_LIMIT]; /* innermost first; a caller's is a byte of its call */
} Unwound;

void unwind(const Architecture *architecture, const Registers *registers, const StackMemory *memory,
            CodeFinder finder, Unwound *result);
