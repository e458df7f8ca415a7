/* Source positions and inlined functions from DWARF. Only the units and functions that hold an
 * address asked about are read, each once. */
#pragma once

#include "analyzers/symbols/functions.h"
#include "analyzers/symbols/image.h"
#include "analyzers/symbols/place.h"

#include <elfutils/libdw.h>

typedef struct DebugInfo DebugInfo;

/* NULL when the image has no DWARF. `shared` is dwz's file, or NULL. All must outlive the result.
 */
DebugInfo *debug_info_open(Image *image, Image *shared, GStringChunk *texts);
void debug_info_free(DebugInfo *info);

/* .debug_frame, or NULL. */
Dwarf_CFI *debug_info_frames(DebugInfo *info);

/* Appends the functions inlined at an address, innermost first, and completes the function that
 * holds them: its source files, its line and, if NULL, its name. Inlined functions are named as
 * `functions` would name them. */
void debug_info_describe(DebugInfo *info, const FunctionTable *functions, uint64_t address,
                         CodePlace *outer, GArray *inlined);
