/* Evaluates the DWARF expressions of call frame information. */
#pragma once

#include "analyzers/unwind/stack_reader.h"

#include <elfutils/libdw.h>

typedef struct {
    const Registers *registers;
    uint64_t pc_number; /* the DWARF register that stands for the program counter */
    uint64_t cfa;
    StackReader *stack;
} ExpressionScope;

/* False when it needs what is unknown, or is malformed or endless. */
bool expression_evaluate(const Dwarf_Op *operations, size_t count, const ExpressionScope *scope,
                         uint64_t *result);
