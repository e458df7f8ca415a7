/* What one binary says about unwinding its code. Addresses are the ELF file's own. */
#pragma once

#include "analyzers/symbols/binary.h"
#include "analyzers/unwind/rule.h"

typedef struct UnwindTable UnwindTable;

/* NULL for a binary that has no file, or whose file is for another processor. */
UnwindTable *unwind_table_new(Binary *binary, const Architecture *architecture);
void unwind_table_free(UnwindTable *table);

/* Never NULL; valid as long as the table. It takes about a microsecond, so keep the result. */
const Rule *unwind_table_rule(UnwindTable *table, uint64_t address);

/* The bytes from an address to the end of its segment; empty where there are none. */
Cursor unwind_table_bytes(const UnwindTable *table, uint64_t address);

/* Where the last function that starts at or before `address` does; 0 when that is not known. */
uint64_t unwind_table_function_start(const UnwindTable *table, uint64_t address);
