/* The help texts, made from the tables of commands and options. */
#pragma once

#include "harness/cli/command_table.h"

#include <stdio.h>

/* A command's help, or the overview for NULL. */
void help_print(FILE *out, const CommandSpec *command);
