/* What the shell completion scripts ask: `hotgate --complete WORD...`. */
#pragma once

#include <stdio.h>

/* Prints the candidates for the last of `words`, one a line, given those before it. Where a file
 * name belongs it prints nothing, which leaves that to the shell. */
void complete_print(FILE *out, const char *const *words);
