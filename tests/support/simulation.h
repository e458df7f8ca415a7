/* Seeded stand-ins for measurements, so that the comparator can be tested on known truths. */
#pragma once

#include "harness/compare/compare.h"

/* A program is text: stacks with their milliseconds per run, such as "main;parse 12, main 3".
 * A frame is NAME[@OBJECT][:LINE], with a leading + when it is inlined. A stack with a leading ~
 * waits. */
typedef struct {
    GRand *random;
    uint32_t runs;
    double noise;     /* of a whole run, as a part of itself */
    double swing;     /* the further noise of each function whose name starts with "cached" */
    double slowness;  /* of the machine; 0 is 1 */
    double crowding;  /* how much neighbours slow the shared reference work, as a part of itself */
    double disturbed; /* the part of the runs that take `disturbance` times as long */
    double disturbance;
    double queued; /* for a CPU, as a part of the CPU time */
    double system; /* the kernel's part of the CPU time */
    double peak_mebibytes;
    double lost; /* for each sample kept */
    const char *machine;
    bool exact;
} Simulation;

Profile *simulate_profile(const Simulation *simulation, const char *program);
Measurement *simulate(const Simulation *simulation, const char *program);

/* The measurement as a baseline file gives it back. Frees its argument. */
Measurement *as_stored(Measurement *measurement);

/* Compares two measurements at an alpha that leaves chance no part, and frees them. `policy` may
 * be NULL. */
Comparison *compare_once(Measurement *base, Measurement *new_side, bool paired,
                         const Policy *policy);

/* The findings of one kind, as "a, b"; "*" is the whole run. */
char *names_of(const Comparison *comparison, FindingKind kind);
