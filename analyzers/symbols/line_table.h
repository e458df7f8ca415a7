/* The rows of one unit of .debug_line. libdw would expand and sort them all, which takes many times
 * longer and more memory; this marks places in the program, and runs it on from the nearest. */
#pragma once

#include "analyzers/symbols/image.h"

#include <stdbool.h>

typedef struct LineTable LineTable;

typedef struct {
    uint32_t file; /* an index in the unit's list of files */
    uint32_t line;
} SourceLine;

/* `unit` has `room` bytes to the end of its section, and must outlive the table. Its length is cut
 * to that of its header, so that libdw then reads the list of files alone. A damaged unit has the
 * rows before the damage. */
LineTable *line_table_take(const Image *image, uint8_t *unit, size_t room);
void line_table_free(LineTable *table);

bool line_table_find(LineTable *table, uint64_t address, SourceLine *found);
