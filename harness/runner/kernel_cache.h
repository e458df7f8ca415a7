/* Keeps the running kernel's symbols in the user's cache folder, since the kernel takes longer to
 * list them than a short command takes to run. Where that fails, they are just listed again. */
#pragma once

#include "analyzers/symbols/binary.h"

/* Gives the store the table for this boot and these modules, if there is one. Call it before the
 * store's first use. Returns the name of that table, newly allocated, or NULL. */
char *kernel_cache_load(BinaryStore *store);

/* Saves what the store has read from the kernel, in place of older tables, unless the modules have
 * changed since the load that returned `name`. */
void kernel_cache_save(BinaryStore *store, const char *name);
