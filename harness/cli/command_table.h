/* Every command: what it takes, its help and the function that does it. */
#pragma once

#include "harness/cli/option_table.h"
#include "harness/commands/commands.h"

typedef struct {
    const char *name;
    Command *run;
    bool needs_runner;
    bool takes_command; /* after "--"; for the others, those words are arguments too */
    bool takes_workloads;
    uint32_t fewest_words;
    uint32_t most_words;
    const char *options; /* their names, between spaces; -C and --help go without saying */
    const char *formats; /* the values of --format, likewise */
    const char *usage;
    const char *summary;
    const char *description;
    const char *examples;
} CommandSpec;

/* The commands' names, in the order of the help. */
char **command_names(void);

/* NULL if there is none. */
const CommandSpec *command_find(const char *name);

/* With no command, whether the option is one that all take. */
bool command_takes(const CommandSpec *command, const OptionSpec *option);

/* The long spelling of each option that it takes. */
char **command_option_names(const CommandSpec *command);
