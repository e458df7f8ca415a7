/* Turns the command line into a command and its options. */
#pragma once

#include "harness/cli/command_table.h"

/* `words` begins with the program's name. `command` is NULL only where help or the version is asked
 * for. Initialise `options` first, and clear it afterwards even on failure. */
bool cli_parse(const char *const *words, const CommandSpec **command, Options *options,
               GError **error);
