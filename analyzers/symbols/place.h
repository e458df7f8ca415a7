/* What is known of an address in machine code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One function at an address. Strings are raw, belong to the store, and are "" where unknown. */
typedef struct {
    const char *name;
    const char *defined_in; /* the source file of the function */
    const char *file;       /* the source position of the address, within this function */
    uint32_t line;
    uint32_t offset; /* of the address in the outermost function */
    bool inlined;
} CodePlace;

static inline CodePlace code_place_named(const char *name, uint64_t offset)
{
    return (CodePlace){.name = name, .defined_in = "", .file = "", .offset = (uint32_t)offset};
}
