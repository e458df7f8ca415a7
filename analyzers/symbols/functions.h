/* The functions of a symbol table by address, with one name chosen among aliases. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Better first. */
typedef enum {
    EXPOSURE_PUBLIC,
    EXPOSURE_OBSOLETE, /* kept for programs linked with an old version */
    EXPOSURE_LOCAL,
} Exposure;

typedef struct {
    const char *name;
    const char *origin; /* a local function's source file, or a kernel module; "" where unknown */
    uint64_t start;
    uint64_t end;
    Exposure exposure;
    bool open_ended; /* has no size: it ends at `end` or the next function */
} Function;

typedef struct FunctionTable FunctionTable;

FunctionTable *function_table_new(void);
void function_table_free(FunctionTable *table);

/* The strings must outlive the table. */
void function_table_add(FunctionTable *table, Function function);

/* Call once, between adding and asking. */
void function_table_finish(FunctionTable *table);

/* Every Function, aliases included, in order of address. */
const GArray *function_table_all(const FunctionTable *table);

/* NULL where no function covers the address. */
const Function *function_table_find(const FunctionTable *table, uint64_t address);

/* The name chosen for the function that has this internal alias; else the name itself. */
const char *function_table_chosen_name(const FunctionTable *table, const char *name);

/* The source file that tells a function, with its clones and parts, from others of its name.
 * A public function has none: it gets "", or `public_origin` if it has a local namesake. */
const char *function_table_origin(FunctionTable *table, const Function *function,
                                  const char *public_origin);
