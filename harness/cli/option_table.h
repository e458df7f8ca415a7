/* Every option: its name, its help and how its value is read. */
#pragma once

#include "harness/cli/options.h"

typedef struct OptionSpec OptionSpec;

typedef bool OptionReader(const OptionSpec *spec, const char *text, Options *options,
                          GError **error);

struct OptionSpec {
    const char *name;
    char letter;       /* 0 for none */
    const char *value; /* its placeholder in the help; NULL for a switch */
    OptionReader *read;
    size_t offset; /* in Options */
    const char *help;
};

/* Ends with a row that has no name. */
extern const OptionSpec OPTIONS[];

/* By its spelling, "--output" or "-o"; NULL if there is none. */
const OptionSpec *option_find(const char *spelling);

void options_init(Options *options);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
