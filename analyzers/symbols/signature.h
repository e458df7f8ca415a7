/* GCC records no linkage name for a C++ function that is private to its unit: a static one, a
 * lambda, or a template over either. Its name is rebuilt here as the demangler would print it, so
 * that its inlined copies go by the same name as its symbol. */
#pragma once

#include "analyzers/symbols/dies.h"

/* Newly allocated. */
char *signature_of_function(Dies *dies, Dwarf_Die *function);
