/* The parsed command line. Options that were not given are NULL, 0 or false; tolerances NaN. */
#pragma once

#include "analyzers/formats/formats.h"
#include "harness/compare/policy.h"
#include "harness/report/report.h"
#include "harness/runner/sampling.h"

typedef struct {
    char **arguments; /* the words that are not options; NULL-terminated, never NULL */
    char **command;   /* the words after "--" */
    char *format;
    char **reports;
    char *output;

    double seconds;
    uint32_t runs;
    Sampling sampling;
    Policy tolerances;
    char **focus;
    char **processes;
    char **threads;

    char *build;
    char *against;
    char *from;
    bool force;
    uint32_t shard; /* from 1 */
    uint32_t shard_count;
    int32_t pid;

    char *symfs;
    char *maps;
    bool exact_names;
    bool inclusive;
    bool waiting;
    char *symbol;
    char *by;
    uint32_t top;

    /* Dealt with before a command runs. */
    char *directory;
    bool help;
    bool version;
} Options;
