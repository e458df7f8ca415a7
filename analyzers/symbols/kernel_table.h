/* The running kernel's functions as one block of bytes, which is searched as it is. It is valid
 * for one boot with one set of modules, and leaves out code that may come and go within that. */
#pragma once

#include "analyzers/symbols/functions.h"

/* The symbol by which recordings say where the kernel lay. */
#define KERNEL_TABLE_ANCHOR "_text"

/* NULL where there are no functions. */
GBytes *kernel_table_make(const FunctionTable *functions);

/* The address of KERNEL_TABLE_ANCHOR in a valid table, or 0. */
uint64_t kernel_table_anchor(GBytes *table);

/* Whether bytes from a file are a whole table. The start must be aligned as by malloc. */
bool kernel_table_is_valid(GBytes *table);

/* The strings of `function` point into the table, which must be valid. */
bool kernel_table_find(GBytes *table, uint64_t address, Function *function);
