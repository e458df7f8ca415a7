/* The table of functions that Go's runtime keeps even in a stripped program (Go 1.18 and later). */
#pragma once

#include "analyzers/symbols/functions.h"
#include "analyzers/symbols/image.h"

bool go_symbols_present(const Image *image);

/* False when there is no table of a known layout. The names stay in the image. */
bool go_symbols_read(const Image *image, FunctionTable *table);
