/* Names for the stubs through which code calls other objects, on x86-64 and aarch64. */
#pragma once

#include "analyzers/symbols/functions.h"
#include "analyzers/symbols/image.h"

/* The Ranges of the sections that hold stubs. */
GArray *plt_sections(const Image *image);

/* A table of "name@plt", with its names in `texts`. `functions` names the targets within the
 * image itself. */
FunctionTable *plt_read(const Image *image, const FunctionTable *functions, GStringChunk *texts);
