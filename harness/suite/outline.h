/* Finds the functions in source text of a language with braces: C, C++, Rust, Go and the like.
 * Git's own notion of a function misses indented methods and ends one at a label. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *heading; /* what stands before its body, without comments */
    char *digest;  /* of its heading and body */
    uint32_t first_line;
    uint32_t last_line;
} SourceFunction;

/* SourceFunction, in order. A function within another, such as a lambda, is part of it. */
GArray *outline_functions(const char *text);
