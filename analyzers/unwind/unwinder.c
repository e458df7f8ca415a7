#include "analyzers/unwind/expression.h"
#include "analyzers/unwind/walk.h"

typedef enum {
    STEP_MADE,
    STEP_FAILED,
    STEP_NO_CALLER,
    STEP_FALSE_FRAME, /* the frame that it started from was none */
} Step;

static bool evaluate(Walk *walk, const Rule *rule, const Recipe *recipe, uint64_t cfa,
                     uint64_t *value)
{
    /* Without a link register, the column of the return address is the program counter's. */
    const bool linked = walk->architecture->link_register != REGISTER_UNUSED;
    const ExpressionScope scope = {.registers = &walk->registers,
                                   .pc_number = linked ? REGISTER_PC : rule->return_number,
                                   .cfa = cfa,
                                   .stack = &walk->stack};
    return expression_evaluate(recipe->operations, recipe->operation_count, &scope, value);
}

static inline bool read_saved(Walk *walk, const Recipe *recipe, uint64_t address, uint64_t *value)
{
    if (stack_read(&walk->stack, address, value))
        return true;
    /* In an epilogue, rows still place a popped register in its slot, which a copy leaves out. */
    return walk->interrupted && address < walk_stack_pointer(walk) &&
           walk->architecture->preserved >> recipe->number & 1 &&
           registers_get(&walk->registers, recipe->number, value);
}

static inline bool follow(Walk *walk, const Rule *rule, const Recipe *recipe, uint64_t cfa,
                          uint64_t *value)
{
    if (recipe->kind == RECIPE_AT_CFA)
        return read_saved(walk, recipe, cfa + (uint64_t)recipe->offset, value);
    if (recipe->kind == RECIPE_REGISTER) {
        if (!registers_get(&walk->registers, recipe->base, value))
            return false;
        *value += (uint64_t)recipe->offset;
        return true;
    }
    return evaluate(walk, rule, recipe, cfa, value) &&
           (recipe->kind == RECIPE_EXPRESSION || read_saved(walk, recipe, *value, value));
}

/* With a link register, a frame record may lie anywhere in its frame, so a step through it leaves
 * only a bound on the stack pointer. The place of the next record in its own frame makes up for it.
 */
static bool frame_address_from_record(const Walk *walk, const Rule *rule, uint64_t *cfa)
{
    const Architecture *architecture = walk->architecture;
    if (!walk->by_frame_pointer || architecture->link_register == REGISTER_UNUSED)
        return false;
    for (const Recipe *saved = rule->saved; saved < rule->saved + rule->saved_count; saved++)
        if (saved->number == architecture->frame_pointer && saved->kind == RECIPE_AT_CFA) {
            *cfa = walk->registers.values[saved->number] - (uint64_t)saved->offset;
            return true;
        }
    return false;
}

static Step step_by_rule(Walk *walk, const Code *code, const Rule *rule)
{
    const Architecture *architecture = walk->architecture;
    uint64_t cfa = 0;
    uint64_t return_address;
    if (!frame_address_from_record(walk, rule, &cfa) && !follow(walk, rule, &rule->cfa, 0, &cfa) &&
        !guess_frame_address(walk, code, rule, &cfa) &&
        !(guess_frame_pointer(walk, code, rule) && follow(walk, rule, &rule->cfa, 0, &cfa)))
        return STEP_FAILED;
    if (!follow(walk, rule, &rule->return_address, cfa, &return_address))
        return STEP_FAILED;
    if (return_address == 0)
        return rule->go ? STEP_FAILED : STEP_NO_CALLER;

    /* Recipes speak of the registers as they are, so none is changed until all are known. */
    uint64_t values[REGISTER_COUNT];
    bool found[REGISTER_COUNT];
    for (uint32_t i = 0; i < rule->saved_count; i++)
        found[i] = follow(walk, rule, &rule->saved[i], cfa, &values[i]);

    const uint64_t before = walk_stack_pointer(walk);
    Registers *registers = &walk->registers;
    registers->known &= architecture->preserved;
    registers_set(registers, architecture->stack_pointer, cfa);
    for (uint32_t i = 0; i < rule->saved_count; i++) {
        if (found[i])
            registers_set(registers, rule->saved[i].number, values[i]);
        else if (rule->saved[i].number != architecture->stack_pointer)
            registers->known &= ~(1U << rule->saved[i].number);
    }
    const uint64_t after = walk_stack_pointer(walk);
    if (!rule->interrupts && (after < before || (after == before && !walk->interrupted)))
        return STEP_FAILED;
    registers->pc = return_address & architecture->code_mask;
    walk->interrupted = rule->interrupts;
    walk->by_frame_pointer = false;
    return STEP_MADE;
}

static Step step_out_of_signal(Walk *walk)
{
    const Architecture *architecture = walk->architecture;
    const uint64_t context = walk_stack_pointer(walk) + architecture->signal_context_offset;
    uint64_t words[REGISTER_COUNT + 1];
    for (size_t i = 0; i < architecture->signal_register_count; i++)
        if (!stack_read(&walk->stack, context + i * WORD_SIZE, &words[i]))
            return STEP_FAILED;
    registers_from_words(&walk->registers, architecture->signal_registers,
                         architecture->signal_register_count, cursor_over(words, sizeof words));
    walk->interrupted = true;
    walk->by_frame_pointer = false;
    return STEP_MADE;
}

static bool frame_pointer_is_null(const Walk *walk)
{
    uint64_t value;
    return registers_get(&walk->registers, walk->architecture->frame_pointer, &value) && value == 0;
}

/* Go's rules leave out the frame pointer, which each of its functions that has a frame saves just
 * below the return address or, with a link register, just below the stack pointer. */
static Step step_by_go_rule(Walk *walk, const Code *code, const Rule *rule)
{
    const Architecture *architecture = walk->architecture;
    const bool interrupted = walk->interrupted;
    const uint64_t before = walk_stack_pointer(walk);
    const Step step = step_by_rule(walk, code, rule);
    const uint64_t after = walk_stack_pointer(walk);
    const uint64_t slot =
        architecture->link_register == REGISTER_UNUSED ? after - 2 * WORD_SIZE : before - WORD_SIZE;
    uint64_t record = slot;
    registers_get(&walk->registers, architecture->frame_pointer, &record);
    if (after - before <= WORD_SIZE)
        return step;
    /* Nor do they describe a switch to the system stack, beyond which lie stale frames. */
    if (record != slot && !interrupted)
        return STEP_FALSE_FRAME;
    const bool still_the_callers = record > slot && record - slot < STACK_REACH;
    if (still_the_callers)
        return step;
    if (stack_read(&walk->stack, slot, &record))
        registers_set(&walk->registers, architecture->frame_pointer, record);
    else
        walk->registers.known &= ~(1U << architecture->frame_pointer);
    return step;
}

static Step step(Walk *walk, const Code *code)
{
    const Rule *rule = code->rule;
    const RuleKind kind = rule ? rule->kind : RULE_NONE;
    const bool go = rule && rule->go;
    const bool in_chain = go ? !walk->interrupted : walk->by_frame_pointer && kind == RULE_NONE;
    if (kind == RULE_FIRST_FRAME || (in_chain && frame_pointer_is_null(walk)))
        return STEP_NO_CALLER;
    if (kind == RULE_DESCRIBED)
        return go ? step_by_go_rule(walk, code, rule) : step_by_rule(walk, code, rule);
    if (kind == RULE_SIGNAL_RETURN)
        return step_out_of_signal(walk);
    return guess_caller(walk, code, kind) ? STEP_MADE : STEP_FAILED;
}

static Code *current_code(const Walk *walk)
{
    const CodeFinder finder = walk->finder;
    Code *code = finder.find(finder.context, walk->registers.pc - !walk->interrupted);
    if (!code || !code->table)
        return code;
    if (!code->rule)
        code->rule = unwind_table_rule(code->table, code->address);
    return code;
}

static UnwindEnd walk_frames(Walk *walk, Unwound *result)
{
    while (result->depth < STACK_DEPTH_LIMIT) {
        Code *code = current_code(walk);
        if (code && code->rule && code->rule->kind == RULE_SIGNAL_RETURN) {
            walk->interrupted = true; /* no call precedes it */
            code = current_code(walk);
        }
        if (!code)
            return UNWIND_UNMAPPED;
        result->frames[result->depth++] = code;
        if (!(walk->registers.known >> walk->architecture->stack_pointer & 1))
            return UNWIND_LOST;
        walk->stack.ran_out = false;
        const Step made = step(walk, code);
        if (made == STEP_NO_CALLER)
            return UNWIND_WHOLE;
        if (made == STEP_FALSE_FRAME)
            result->depth--;
        if (made != STEP_MADE)
            return walk->stack.ran_out ? UNWIND_RAN_OUT : UNWIND_LOST;
    }
    return UNWIND_LOST;
}

void unwind(const Architecture *architecture, const Registers *registers, const StackMemory *memory,
            CodeFinder finder, Unwound *result)
{
    Walk walk; /* not cleared as a whole: most of it is the reader's buffers */
    walk.architecture = architecture;
    walk.finder = finder;
    walk.registers = *registers;
    walk.interrupted = true;
    walk.by_frame_pointer = false;
    stack_reader_start(&walk.stack, memory, walk_stack_pointer(&walk));

    result->depth = 0;
    result->end = walk_frames(&walk, result);
    result->stack_bytes = walk_stack_pointer(&walk) - walk.stack.base;
}
