/* Steps that no rule describes. Each guess is checked against the code that it would return to. */
#include "analyzers/unwind/walk.h"

/* How far a search goes, in words of stack. */
#define ASSEMBLY_FRAME_WORDS 128
#define DYNAMIC_FRAME_WORDS 8192
/* The size of the largest function that is believed to have been written without unwind data. */
#define ASSEMBLY_FUNCTION_SIZE 65536

typedef struct {
    const Code *caller; /* NULL when the word points at no code */
    CallKind kind;
    uint64_t target; /* of a direct call, in the caller's table */
} Call;

static const Code *code_returned_to(const Walk *walk, uint64_t word)
{
    return walk->finder.find(walk->finder.context, (word & walk->architecture->code_mask) - 1);
}

static Call call_returning_to(const Walk *walk, uint64_t word)
{
    const Architecture *architecture = walk->architecture;
    Call call = {.caller = code_returned_to(walk, word)};
    if (!call.caller || !call.caller->table)
        return call;
    const uint64_t end = call.caller->address + 1;
    Cursor code = unwind_table_bytes(call.caller->table, end - CALL_WINDOW);
    const uint8_t *bytes = cursor_bytes(&code, CALL_WINDOW);
    int64_t distance = 0;
    if (bytes)
        call.kind = architecture->call_before(bytes, &distance);
    call.target = end + (uint64_t)distance;
    return call;
}

static bool move_to(Walk *walk, uint64_t return_address, uint64_t stack_pointer, uint32_t kept)
{
    walk->registers.pc = return_address & walk->architecture->code_mask;
    walk->registers.known &= kept;
    registers_set(&walk->registers, walk->architecture->stack_pointer, stack_pointer);
    walk->interrupted = false;
    walk->by_frame_pointer = false;
    return true;
}

/* Whether the call goes straight to a function without unwind data, shortly before `code`. */
static bool enters(const Call *call, const Code *code)
{
    return call->kind == CALL_DIRECT && call->caller->table == code->table &&
           code->address - call->target < ASSEMBLY_FUNCTION_SIZE &&
           unwind_table_rule(code->table, call->target)->kind == RULE_NONE;
}

/* Whether compiled code of the same binary calls through a pointer, as to the variant of a routine
 * that suits the processor. */
static bool dispatches(const Call *call, const Code *code)
{
    return call->kind == CALL_INDIRECT && call->caller->table == code->table &&
           unwind_table_rule(code->table, call->caller->address)->kind == RULE_DESCRIBED;
}

/* For a function that has pushed `words` and changed no register. */
static bool return_through_stack(Walk *walk, uint64_t words)
{
    const uint64_t slot = walk_stack_pointer(walk) + words * WORD_SIZE;
    uint64_t word;
    return stack_read(&walk->stack, slot, &word) &&
           call_returning_to(walk, word).kind != CALL_NONE &&
           move_to(walk, word, slot + WORD_SIZE, walk->architecture->preserved);
}

/* Once a function has made a call, its link register points into itself. */
static bool return_through_link(Walk *walk, const Code *code, RuleKind kind)
{
    const Architecture *architecture = walk->architecture;
    uint64_t link;
    uint64_t record;
    uint64_t saved_link;
    if (!registers_get(&walk->registers, architecture->link_register, &link))
        return false;
    if (kind != RULE_STUB) {
        const Call call = call_returning_to(walk, link);
        const bool saved = registers_get(&walk->registers, architecture->frame_pointer, &record) &&
                           stack_read(&walk->stack, record + WORD_SIZE, &saved_link) &&
                           ((saved_link ^ link) & architecture->code_mask) == 0;
        const bool from_elsewhere = call.kind != CALL_NONE && call.caller->table != code->table;
        if (saved || !(from_elsewhere || enters(&call, code)))
            return false;
    }
    return move_to(walk, link, walk_stack_pointer(walk), architecture->preserved);
}

/* For a function that has no frame, or is just making it. */
static bool return_from_leaf(Walk *walk, const Code *code, RuleKind kind)
{
    const Architecture *architecture = walk->architecture;
    if (architecture->link_register != REGISTER_UNUSED)
        return return_through_link(walk, code, kind);
    if (return_through_stack(walk, 0))
        return true;
    /* A stub that binds lazily pushes two words. */
    if (kind == RULE_STUB)
        return return_through_stack(walk, 1) || return_through_stack(walk, 2);
    uint64_t top;
    uint64_t frame_pointer;
    return stack_read(&walk->stack, walk_stack_pointer(walk), &top) &&
           registers_get(&walk->registers, architecture->frame_pointer, &frame_pointer) &&
           top == frame_pointer && return_through_stack(walk, 1);
}

static bool return_through_frame_pointer(Walk *walk)
{
    const uint8_t frame_pointer = walk->architecture->frame_pointer;
    uint64_t record;
    uint64_t outer_record;
    uint64_t return_address;
    /* Go on aarch64 keeps its record one word below the stack pointer. */
    if (!registers_get(&walk->registers, frame_pointer, &record) || record % WORD_SIZE != 0 ||
        record + WORD_SIZE < walk_stack_pointer(walk) ||
        !stack_read(&walk->stack, record + WORD_SIZE, &return_address) ||
        !stack_read(&walk->stack, record, &outer_record) || !code_returned_to(walk, return_address))
        return false;
    move_to(walk, return_address, record + 2 * WORD_SIZE, 0);
    registers_set(&walk->registers, frame_pointer, outer_record);
    walk->by_frame_pointer = true;
    return true;
}

/* For assembly that pushes registers and uses the frame pointer for something else. */
static bool return_by_search(Walk *walk, const Code *code)
{
    uint64_t slot = walk_stack_pointer(walk);
    uint64_t word;
    for (int i = 0; i < ASSEMBLY_FRAME_WORDS && stack_read(&walk->stack, slot, &word); i++) {
        slot += WORD_SIZE;
        const Call call = call_returning_to(walk, word);
        if (enters(&call, code) || dispatches(&call, code))
            return move_to(walk, word, slot, 0);
    }
    return false;
}

bool guess_caller(Walk *walk, const Code *code, RuleKind kind)
{
    if (!code->table)
        return return_through_frame_pointer(walk);
    if (walk->interrupted && return_from_leaf(walk, code, kind))
        return true;
    /* Go always keeps frame pointers, so where they end, its stack does. */
    const bool searchable = walk->architecture->link_register == REGISTER_UNUSED && !code->rule->go;
    return return_through_frame_pointer(walk) || (searchable && return_by_search(walk, code));
}

/* The function's code from its start up to `code`; empty where the start is not known. */
static Cursor code_so_far(const Code *code, uint64_t start)
{
    Cursor bytes = unwind_table_bytes(code->table, start);
    bytes.left = start ? MIN(bytes.left, code->address - start) : 0;
    return bytes;
}

/* The frame is at least as large as its saved registers and its prologue make it. Starting there
 * passes over the stale return addresses that lie in its variables. */
static uint64_t least_frame_size(const Architecture *architecture, const Rule *rule, Cursor so_far)
{
    int64_t lowest = rule->return_address.offset;
    for (uint32_t i = 0; i < rule->saved_count; i++)
        if (rule->saved[i].kind == RECIPE_AT_CFA)
            lowest = MIN(lowest, rule->saved[i].offset);
    return (architecture->locals_size ? architecture->locals_size(so_far) : 0) - (uint64_t)lowest;
}

/* Whether a call that does not name this function can have led to it: through a pointer, or through
 * a stub of another binary, which jumps through one. */
static bool may_enter(const Call *call, const Code *code, uint64_t start)
{
    if (call->kind != CALL_DIRECT)
        return call->kind == CALL_INDIRECT;
    if (call->caller->table == code->table)
        return start == 0;
    return unwind_table_function_start(call->caller->table, call->target) != call->target;
}

/* Moves `slot` up to the function's return address. The room that alloca makes is full of stale
 * ones, so a call of this very function wins over nearer calls that only may be. */
static bool find_return_slot(Walk *walk, const Code *code, uint64_t start, uint64_t *slot)
{
    uint64_t possible = 0;
    uint64_t word;
    for (int i = 0; i < DYNAMIC_FRAME_WORDS && stack_read(&walk->stack, *slot, &word); i++) {
        const Call call = call_returning_to(walk, word);
        if (call.kind == CALL_DIRECT && call.caller->table == code->table && call.target == start)
            return true;
        if (!possible && may_enter(&call, code, start))
            possible = *slot;
        *slot += WORD_SIZE;
    }
    *slot = possible;
    return possible != 0;
}

bool guess_frame_address(Walk *walk, const Code *code, const Rule *rule, uint64_t *cfa)
{
    const Architecture *architecture = walk->architecture;
    if (rule->cfa.kind != RECIPE_REGISTER || rule->return_address.kind != RECIPE_AT_CFA)
        return false;
    const uint64_t start = unwind_table_function_start(code->table, code->address);
    const Cursor so_far = code_so_far(code, start);
    const uint64_t offset = (uint64_t)rule->return_address.offset;
    uint64_t slot =
        walk_stack_pointer(walk) + least_frame_size(architecture, rule, so_far) + offset;
    uint64_t word;
    const bool fixed = !architecture->resizes_frame || !architecture->resizes_frame(so_far);
    if (!(fixed && stack_read(&walk->stack, slot, &word) && code_returned_to(walk, word)) &&
        !find_return_slot(walk, code, start, &slot))
        return false;
    *cfa = slot - offset;
    return true;
}

bool guess_frame_pointer(Walk *walk, const Code *code, const Rule *rule)
{
    const Architecture *architecture = walk->architecture;
    uint64_t slot = walk_stack_pointer(walk);
    if (rule->cfa.kind != RECIPE_EXPRESSION || architecture->link_register != REGISTER_UNUSED ||
        walk->registers.known >> architecture->frame_pointer & 1 ||
        !find_return_slot(walk, code, unwind_table_function_start(code->table, code->address),
                          &slot))
        return false;
    registers_set(&walk->registers, architecture->frame_pointer, slot - WORD_SIZE);
    return true;
}
