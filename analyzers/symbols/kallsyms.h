/* The functions of the kernel and its modules, from a file in the format of /proc/kallsyms. */
#pragma once

#include "analyzers/symbols/functions.h"

typedef struct Kallsyms Kallsyms;

/* The kernel takes tens of milliseconds to list its symbols, so a thread starts on them at once,
 * and the first question waits for it. Given a valid kernel table of the same boot rather than
 * NULL, it reads the file only for an address that the table lacks. */
Kallsyms *kallsyms_open(const char *path, GBytes *table);
void kallsyms_free(Kallsyms *kallsyms);

/* Shifts the kernel proper so that a symbol lies at an address. If it moves, the list is of
 * another boot, and what it says of modules is dropped. */
void kallsyms_anchor(Kallsyms *kallsyms, const char *symbol, uint64_t address);

/* Whether the list is unreadable, or shows zeros for addresses. */
bool kallsyms_are_hidden(Kallsyms *kallsyms);

/* NULL where there is none. The origin is a module's "[name]", or "". The function is valid
 * until the next call, and its strings as long as the list. */
const Function *kallsyms_find(Kallsyms *kallsyms, uint64_t address, uint64_t *offset);

/* A kernel table of the file; NULL if it is hidden, or if a table was given. */
GBytes *kallsyms_make_table(Kallsyms *kallsyms);
