/* Run-time knobs that scale one function's own work, so that a planted change leaves the binary
 * as it is. Arguments are FUNCTION=FACTOR or all=FACTOR; the last that applies wins. */
#pragma once

#include "workloads/common/workload.h"

typedef struct {
    char **settings; /* NULL-terminated */
} Knobs;

/* Exits on an argument that is no setting. */
Knobs knobs_parse(char **argv);
size_t knobs_scale(Knobs knobs, const char *function, size_t amount);

/* The name is taken before macro expansion, so a function renamed with -D keeps its knob. */
#define RUN(function, state, amount) function(state, knobs_scale(knobs, #function, amount))

/* For the functions whose inlining differs between two builds. */
#ifdef INLINE_MORE
#define SOMETIMES_INLINE inline __attribute__((always_inline))
#else
#define SOMETIMES_INLINE OUT_OF_LINE
#endif

/* In a file of its own, for the rebuilds to split, inline by LTO or move to a shared library. */
uint64_t digest(uint64_t seed, size_t amount);
