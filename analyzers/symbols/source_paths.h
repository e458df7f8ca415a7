/* The source files that DWARF refers to: relative to the unit's compilation directory where they
 * lie beneath it, otherwise as recorded. A file has one spelling, whichever unit names it. */
#pragma once

#include "analyzers/symbols/dies.h"

typedef struct SourcePaths SourcePaths;

SourcePaths *source_paths_new(DebugSections *sections, GStringChunk *texts);
void source_paths_free(SourcePaths *paths);

/* The file that a DW_AT_decl_file or DW_AT_call_file names; "" for NULL or a bad one. */
const char *source_paths_of_attribute(SourcePaths *paths, Dwarf_Attribute *attribute);

/* The position of an address in a unit; "" and 0 where unknown. */
const char *source_paths_of_address(SourcePaths *paths, Dwarf_Die *unit, uint64_t address,
                                    uint32_t *line);
