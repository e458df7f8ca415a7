#include "analyzers/unwind/expression.h"

#include <dwarf.h>

enum {
    VALUE_LIMIT = 32,
    STEP_LIMIT = 512,
    BRANCH_SIZE = 3
};

/* Like a cursor, it fails for good. */
typedef struct {
    uint64_t values[VALUE_LIMIT];
    size_t depth;
    bool failed;
} Machine;

static void push(Machine *machine, uint64_t value)
{
    if (machine->depth == VALUE_LIMIT)
        machine->failed = true;
    else
        machine->values[machine->depth++] = value;
}

static uint64_t peek(Machine *machine, uint64_t below)
{
    machine->failed |= below >= machine->depth;
    return machine->failed ? 0 : machine->values[machine->depth - 1 - below];
}

static uint64_t pop(Machine *machine)
{
    const uint64_t value = peek(machine, 0);
    machine->depth -= !machine->failed;
    return value;
}

/* Moves the top value under the `count - 1` below it. */
static void sink(Machine *machine, size_t count)
{
    const uint64_t top = peek(machine, 0);
    peek(machine, count - 1);
    if (machine->failed)
        return;
    uint64_t *first = &machine->values[machine->depth - count];
    memmove(first + 1, first, (count - 1) * sizeof *first);
    *first = top;
}

static void push_register(Machine *machine, const ExpressionScope *scope, uint64_t number,
                          uint64_t offset)
{
    uint64_t value = scope->registers->pc;
    if (number != scope->pc_number && !registers_get(scope->registers, number, &value))
        machine->failed = true;
    push(machine, value + offset);
}

static void dereference(Machine *machine, const ExpressionScope *scope, uint64_t size)
{
    uint64_t word;
    if (!stack_read(scope->stack, pop(machine), &word))
        machine->failed = true;
    push(machine, size < sizeof word ? word & ((UINT64_C(1) << 8 * size) - 1) : word);
}

static uint64_t divide(Machine *machine, uint8_t atom, uint64_t left, uint64_t right)
{
    machine->failed |= right == 0;
    if (machine->failed)
        return 0;
    if (atom == DW_OP_mod)
        return left % right;
    return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
}

static uint64_t combine(Machine *machine, uint8_t atom)
{
    const uint64_t right = pop(machine);
    const uint64_t left = pop(machine);
    switch (atom) {
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_div:
    case DW_OP_mod:
        return divide(machine, atom, left, right);
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_shra:
        return (uint64_t)((int64_t)left >> MIN(right, 63));
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    case DW_OP_le:
        return (int64_t)left <= (int64_t)right;
    case DW_OP_gt:
        return (int64_t)left > (int64_t)right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        machine->failed = true;
        return 0;
    }
}

/* The value that an operation pushes, after it has popped its operands. */
static uint64_t compute(Machine *machine, const Dwarf_Op *operation, const ExpressionScope *scope)
{
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return (uint64_t)operation->atom - DW_OP_lit0;
    case DW_OP_const1u ... DW_OP_consts:
        return operation->number;
    case DW_OP_call_frame_cfa:
        return scope->cfa;
    case DW_OP_dup:
        return peek(machine, 0);
    case DW_OP_over:
        return peek(machine, 1);
    case DW_OP_pick:
        return peek(machine, operation->number);
    case DW_OP_plus_uconst:
        return pop(machine) + operation->number;
    case DW_OP_neg:
        return -pop(machine);
    case DW_OP_not:
        return ~pop(machine);
    case DW_OP_abs:
        return (int64_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine);
    default:
        return combine(machine, operation->atom);
    }
}

/* Returns whether to branch. */
static bool execute(Machine *machine, const Dwarf_Op *operation, const ExpressionScope *scope)
{
    switch (operation->atom) {
    case DW_OP_skip:
        return true;
    case DW_OP_bra:
        return pop(machine) != 0;
    case DW_OP_nop:
    case DW_OP_stack_value:
        break;
    case DW_OP_drop:
        pop(machine);
        break;
    case DW_OP_swap:
        sink(machine, 2);
        break;
    case DW_OP_rot:
        sink(machine, 3);
        break;
    case DW_OP_breg0 ... DW_OP_breg31:
        push_register(machine, scope, (uint64_t)operation->atom - DW_OP_breg0, operation->number);
        break;
    case DW_OP_bregx:
        push_register(machine, scope, operation->number, operation->number2);
        break;
    case DW_OP_deref:
        dereference(machine, scope, sizeof(uint64_t));
        break;
    case DW_OP_deref_size:
        dereference(machine, scope, operation->number);
        break;
    default:
        push(machine, compute(machine, operation, scope));
    }
    return false;
}

/* A branch counts in bytes. One that lands on no operation ends the expression. */
static size_t branch_target(const Dwarf_Op *operations, size_t count, const Dwarf_Op *branch)
{
    const uint64_t offset = branch->offset + BRANCH_SIZE + (uint64_t)(int16_t)branch->number;
    size_t index = 0;
    while (index < count && operations[index].offset != offset)
        index++;
    return index;
}

bool expression_evaluate(const Dwarf_Op *operations, size_t count, const ExpressionScope *scope,
                         uint64_t *result)
{
    Machine machine = {0};
    for (size_t next = 0, steps = 0; next < count && !machine.failed; steps++) {
        const Dwarf_Op *operation = &operations[next++];
        if (execute(&machine, operation, scope))
            next = branch_target(operations, count, operation);
        machine.failed |= steps == STEP_LIMIT;
    }
    *result = pop(&machine);
    return !machine.failed;
}
