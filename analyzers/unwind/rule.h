/* How to get from a frame to its caller's: one row of call frame information, made compact. */
#pragma once

#include "analyzers/base/interner.h"
#include "analyzers/unwind/architecture.h"

#include <elfutils/libdw.h>

typedef enum {
    RECIPE_UNDEFINED,
    RECIPE_SAME,
    RECIPE_AT_CFA,   /* saved at the canonical frame address plus `offset` */
    RECIPE_REGISTER, /* register `base` plus `offset` */
    RECIPE_EXPRESSION,
    RECIPE_AT_EXPRESSION,
} RecipeKind;

/* Where a value of the caller's is. */
typedef struct {
    const Dwarf_Op *operations;
    int64_t offset;
    uint32_t operation_count;
    uint16_t base;
    uint8_t kind;   /* a RecipeKind */
    uint8_t number; /* the register that it restores */
} Recipe;

typedef enum {
    RULE_NONE, /* no unwind data: the caller has to be guessed */
    RULE_STUB, /* no unwind data and no frame, as in a PLT */
    RULE_DESCRIBED,
    RULE_SIGNAL_RETURN, /* the interrupted registers are on the stack */
    RULE_FIRST_FRAME,
} RuleKind;

typedef struct {
    uint8_t kind;          /* a RuleKind */
    bool interrupts;       /* the caller made no call: its address is exact */
    bool go;               /* of Go code, whose first frame is the one with a null frame pointer */
    uint8_t return_number; /* the register column of the return address */
    uint32_t saved_count;
    Recipe cfa;
    Recipe return_address;
    Recipe saved[]; /* the preserved registers that the function has put away */
} Rule;

/* The rule of a row, kept in `pool`, where equal rules are one. NULL if libdw cannot read it. */
const Rule *rule_from_row(Interner *pool, const Architecture *architecture, Dwarf_Frame *row,
                          bool go);

/* A rule that has no recipes. */
const Rule *rule_of_kind(Interner *pool, RuleKind kind, bool go);
