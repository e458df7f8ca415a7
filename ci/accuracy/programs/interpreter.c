/* A stack machine with built-in functions and a mark-and-sweep collector. Its functions are called
 * briefly and often, so they disturb each other's caches and branch predictions. */
#include "ci/accuracy/programs/knobs.h"

enum {
    ITERATION_COUNT = 2300,
    CELL_COUNT = 1 << 16,
    ROOT_COUNT = 512,
    SLOT_COUNT = 1 << 14,
    TEXT_BYTES = 256,
    SPARE_CELLS = 1 << 13,
};

typedef struct Cell {
    struct Cell *next;
    uint32_t value;
    uint32_t mark;
} Cell;

typedef struct {
    uint64_t sum;
    uint32_t epoch;
    size_t free_count;
    Cell *free_cells;
    Cell *roots[ROOT_COUNT];
    Cell cells[CELL_COUNT];
    uint32_t slots[SLOT_COUNT];
    char text[TEXT_BYTES];
} Machine;

typedef enum {
    OP_PUSH,
    OP_LOAD,
    OP_STORE,
    OP_ADD,
    OP_MULTIPLY,
    OP_SHIFT,
    OP_XOR,
    OP_SKIP_IF_ODD,
    OP_REPEAT,
} Opcode;

typedef struct {
    Opcode opcode;
    uint32_t operand;
} Instruction;

/* x = x * 69069 + 1; if (x >> 20) is even: y ^= x */
static const Instruction SCRIPT[] = {
    {OP_LOAD, 0},  {OP_PUSH, 69069}, {OP_MULTIPLY, 0}, {OP_PUSH, 1},        {OP_ADD, 0},
    {OP_STORE, 0}, {OP_LOAD, 0},     {OP_SHIFT, 20},   {OP_SKIP_IF_ODD, 4}, {OP_LOAD, 1},
    {OP_LOAD, 0},  {OP_XOR, 0},      {OP_STORE, 1},    {OP_REPEAT, 0},
};

static OUT_OF_LINE void execute(Machine *machine, size_t amount)
{
    uint32_t variables[2] = {(uint32_t)machine->sum, 0};
    uint32_t stack[8] = {0};
    uint32_t *top = stack + 1;
    for (const Instruction *next = SCRIPT; amount > 0;) {
        Instruction instruction = *next++;
        switch (instruction.opcode) {
        case OP_PUSH:
            *++top = instruction.operand;
            break;
        case OP_LOAD:
            *++top = variables[instruction.operand];
            break;
        case OP_STORE:
            variables[instruction.operand] = *top--;
            break;
        case OP_ADD:
            top--;
            top[0] += top[1];
            break;
        case OP_MULTIPLY:
            top--;
            top[0] *= top[1];
            break;
        case OP_SHIFT:
            *top >>= instruction.operand;
            break;
        case OP_XOR:
            top--;
            top[0] ^= top[1];
            break;
        case OP_SKIP_IF_ODD:
            next += *top-- % 2 ? instruction.operand : 0;
            break;
        case OP_REPEAT:
            next = SCRIPT;
            amount--;
            break;
        }
    }
    machine->sum += variables[1];
}

static OUT_OF_LINE void mark_cells(Machine *machine)
{
    machine->epoch++;
    for (size_t i = 0; i < ROOT_COUNT; i++)
        for (Cell *cell = machine->roots[i]; cell; cell = cell->next)
            cell->mark = machine->epoch;
}

static OUT_OF_LINE void sweep_cells(Machine *machine)
{
    machine->free_cells = NULL;
    machine->free_count = 0;
    for (Cell *cell = machine->cells; cell < machine->cells + CELL_COUNT; cell++)
        if (cell->mark != machine->epoch) {
            cell->next = machine->free_cells;
            machine->free_cells = cell;
            machine->free_count++;
        }
}

static OUT_OF_LINE void build_lists(Machine *machine, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        if (machine->free_count < SPARE_CELLS) {
            mark_cells(machine);
            sweep_cells(machine);
        }
        uint32_t value = next_random(&machine->sum);
        Cell **root = &machine->roots[value % ROOT_COUNT];
        Cell *cell = machine->free_cells;
        if (!cell)
            abort();
        machine->free_cells = cell->next;
        machine->free_count--;
        *cell = (Cell){.next = value >> 27 == 0 ? NULL : *root, .value = value};
        *root = cell;
    }
}

static OUT_OF_LINE void fold_lists(Machine *machine, size_t amount)
{
    const Cell *cell = NULL;
    for (size_t i = 0; i < amount; i++) {
        cell = cell ? cell->next : machine->roots[next_random(&machine->sum) % ROOT_COUNT];
        machine->sum += cell ? cell->value : 0;
    }
}

static OUT_OF_LINE void format_numbers(Machine *machine, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        snprintf(machine->text + i % 16 * 12, 12, "%" PRIu32, next_random(&machine->sum));
}

static OUT_OF_LINE void hash_string(Machine *machine, size_t amount)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < amount; i++)
        hash = (hash ^ (uint8_t)machine->text[i % TEXT_BYTES]) * 16777619U;
    machine->sum += hash;
}

static OUT_OF_LINE void look_up_fields(Machine *machine, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        uint32_t key = 1 + next_random(&machine->sum) % (SLOT_COUNT * 3 / 4);
        size_t slot = mix(0, key) % SLOT_COUNT;
        while (machine->slots[slot] != 0 && machine->slots[slot] != key)
            slot = (slot + 1) % SLOT_COUNT;
        machine->slots[slot] = key;
    }
}

static SOMETIMES_INLINE void parse_numbers(Machine *machine, size_t amount)
{
    double value = 0;
    for (size_t i = 0; i < amount; i++) {
        char digit = machine->text[i % TEXT_BYTES];
        machine->sum += digit ? 0 : (uint64_t)value;
        value = digit ? value * 10 + (digit - '0') : 0;
    }
}

static SOMETIMES_INLINE void match_pattern(Machine *machine, size_t amount)
{
    uint32_t state = 0;
    for (size_t i = 0; i < amount; i++)
        state = (state * 5 + (uint8_t)machine->text[i % TEXT_BYTES]) % 23;
    machine->sum += state;
}

int main(int argc __attribute__((unused)), char **argv)
{
    Knobs knobs = knobs_parse(argv);
    Machine *machine = allocate(1, sizeof *machine);
    /* Looked up once: in the loop, reading a setting would itself be a measurable change. */
    size_t steps = knobs_scale(knobs, "execute", 1500);
    size_t cells = knobs_scale(knobs, "build_lists", 1200);
    size_t folds = knobs_scale(knobs, "fold_lists", 600);
    size_t numbers = knobs_scale(knobs, "format_numbers", 100);
    size_t hashed = knobs_scale(knobs, "hash_string", 2100);
    size_t fields = knobs_scale(knobs, "look_up_fields", 400);
    size_t parsed = knobs_scale(knobs, "parse_numbers", 2000);
    size_t matched = knobs_scale(knobs, "match_pattern", 800);
    size_t digested = knobs_scale(knobs, "digest", 1300);
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        execute(machine, steps);
        build_lists(machine, cells);
        fold_lists(machine, folds);
        format_numbers(machine, numbers);
        hash_string(machine, hashed);
        look_up_fields(machine, fields);
        parse_numbers(machine, parsed);
        match_pattern(machine, matched);
        machine->sum = digest(machine->sum, digested);
    }
    printf("%016" PRIx64 "\n", machine->sum);
    free(machine);
    return 0;
}
