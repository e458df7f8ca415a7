/* DWARF 5, section 6.2; versions 2 to 4 differ only in the header. */
#include "analyzers/symbols/line_table.h"

#include "analyzers/base/cursor.h"
#include "analyzers/symbols/dies.h"
#include "analyzers/symbols/ranges.h"

enum {
    ROWS_PER_MARK = 16,
    OPCODES = 256,
};

/* The program's state after a row. */
typedef struct {
    const uint8_t *next;
    uint64_t address;
    SourceLine source;
} Row;

typedef enum {
    STEP_ROW,
    STEP_SEQUENCE_END,
    STEP_PROGRAM_END,
} Step;

struct LineTable {
    const Image *image;
    Cursor program;
    const uint8_t *operand_counts; /* by standard opcode, from 1 */
    uint8_t first_special;
    struct {
        uint16_t address;
        uint32_t line;   /* modulo 2^32 */
    } advances[OPCODES]; /* by special opcode */
    uint8_t instruction_size;
    GArray *marks;     /* Row; NULL until the first question */
    GArray *stretches; /* Ranges of marks */
};

static uint64_t take_number(const Image *image, Cursor *cursor, size_t size)
{
    const void *bytes = cursor_bytes(cursor, size);
    return bytes ? image_number(image, bytes, size) : 0;
}

static bool read_parameters(LineTable *table, Cursor header, uint64_t version)
{
    table->instruction_size = cursor_u8(&header);
    cursor_bytes(&header, version >= 4 ? 2 : 1); /* operations per instruction; is_stmt */
    const int8_t line_base = (int8_t)cursor_u8(&header);
    const uint8_t line_range = cursor_u8(&header);
    table->first_special = cursor_u8(&header);
    table->operand_counts = cursor_bytes(&header, table->first_special - UINT64_C(1));
    if (header.failed || line_range == 0)
        return false;
    for (int special = 0; table->first_special + special < OPCODES; special++) {
        const int opcode = table->first_special + special;
        table->advances[opcode].address =
            (uint16_t)(special / line_range * table->instruction_size);
        table->advances[opcode].line = (uint32_t)(line_base + special % line_range);
    }
    return true;
}

LineTable *line_table_take(const Image *image, uint8_t *unit, size_t room)
{
    LineTable *table = g_new0(LineTable, 1);
    table->image = image;
    Cursor rest = cursor_over(unit, room);
    uint64_t length = take_number(image, &rest, 4);
    const size_t width = length == UINT32_MAX ? 8 : 4;
    if (width == 8)
        length = take_number(image, &rest, width);
    Cursor content = cursor_part(&rest, length);
    const uint64_t version = take_number(image, &content, 2);
    cursor_bytes(&content, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    const Cursor header = cursor_part(&content, take_number(image, &content, width));
    if (version >= 2 && version <= 5 && read_parameters(table, header, version)) {
        table->program = content;
        image_set_number(image, unit + (width == 8 ? 4 : 0), width, length - content.left);
    }
    return table;
}

void line_table_free(LineTable *table)
{
    g_clear_pointer(&table->marks, g_array_unref);
    g_clear_pointer(&table->stretches, g_array_unref);
    g_free(table);
}

/* True at the end of a sequence. */
static bool run_extended(const LineTable *table, Cursor *program, Row *row)
{
    Cursor operation = cursor_part(program, cursor_uleb(program));
    const uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_set_address && operation.left <= sizeof row->address)
        row->address = take_number(table->image, &operation, operation.left);
    return opcode == DW_LNE_end_sequence;
}

static void run_standard(const LineTable *table, uint8_t opcode, Cursor *program, Row *row)
{
    if (opcode == DW_LNS_set_column)
        cursor_uleb(program);
    else if (opcode == DW_LNS_advance_line)
        row->source.line += (uint32_t)cursor_sleb(program);
    else if (opcode == DW_LNS_set_file)
        row->source.file = (uint32_t)cursor_uleb(program);
    else if (opcode == DW_LNS_advance_pc)
        row->address += cursor_uleb(program) * table->instruction_size;
    else if (opcode == DW_LNS_const_add_pc)
        row->address += table->advances[OPCODES - 1].address;
    else if (opcode == DW_LNS_fixed_advance_pc)
        row->address += take_number(table->image, program, 2);
    else
        for (uint8_t left = table->operand_counts[opcode - 1]; left > 0; left--)
            cursor_uleb(program);
}

__attribute__((flatten)) static Step next_row(const LineTable *table, Row *row)
{
    const size_t done = (size_t)(row->next - table->program.next);
    Cursor program = cursor_over(row->next, table->program.left - done);
    Step step = STEP_PROGRAM_END;
    while (step == STEP_PROGRAM_END && program.left > 0) {
        const uint8_t opcode = cursor_u8(&program);
        if (opcode >= table->first_special) {
            row->address += table->advances[opcode].address;
            row->source.line += table->advances[opcode].line;
            step = STEP_ROW;
        } else if (opcode == DW_LNS_copy) {
            step = STEP_ROW;
        } else if (opcode != 0) {
            run_standard(table, opcode, &program, row);
        } else if (run_extended(table, &program, row)) {
            step = STEP_SEQUENCE_END;
        }
    }
    row->next = program.next;
    return step;
}

/* Moves `row` from the first of a sequence to its end. Code that the linker discarded keeps its
 * rows, at addresses that other code has. */
static Step mark_sequence(LineTable *table, Row *row)
{
    const bool kept = row->address >= LOWEST_KEPT_ADDRESS;
    Step step = STEP_ROW;
    while (step == STEP_ROW) {
        const Row mark = *row;
        uint64_t end = mark.address;
        for (int rows = 0; rows < ROWS_PER_MARK && step == STEP_ROW; rows++) {
            step = next_row(table, row);
            if (step == STEP_PROGRAM_END || row->address < end)
                break;
            end = row->address;
        }
        if (kept && end > mark.address) {
            ranges_add(table->stretches, mark.address, end, table->marks->len);
            g_array_append_val(table->marks, mark);
        }
    }
    return step;
}

static void mark_program(LineTable *table)
{
    table->marks = g_array_new(FALSE, FALSE, sizeof(Row));
    table->stretches = ranges_new();
    Row row = {.next = table->program.next};
    for (Step step = STEP_SEQUENCE_END; step == STEP_SEQUENCE_END;) {
        row = (Row){.next = row.next, .source = {.file = 1, .line = 1}};
        step = next_row(table, &row);
        if (step == STEP_ROW)
            step = mark_sequence(table, &row);
    }
    ranges_sort(table->stretches);
}

bool line_table_find(LineTable *table, uint64_t address, SourceLine *found)
{
    if (!table->marks)
        mark_program(table);
    const Range *stretch = ranges_find(table->stretches, address);
    if (!stretch)
        return false;
    Row row = g_array_index(table->marks, Row, stretch->value);
    do
        *found = row.source;
    while (next_row(table, &row) == STEP_ROW && row.address <= address);
    return true;
}
