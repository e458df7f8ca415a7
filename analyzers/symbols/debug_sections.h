/* DWARF whose compressed sections are inflated only as far as they are read. libdw alone would
 * inflate all of every section at the start, and in older versions knows no zstd. */
#pragma once

#include "analyzers/symbols/image.h"

#include <elfutils/libdw.h>

typedef struct DebugSections DebugSections;

/* NULL when the image has no DWARF. It changes the image, which must outlive the result. */
DebugSections *debug_sections_open(Image *image);
void debug_sections_free(DebugSections *sections);

/* libdw sees zeros in whatever has not been asked for with the functions below. */
Dwarf *debug_sections_dwarf(const DebugSections *sections);

/* Names are without ".debug_". */
void debug_sections_need(DebugSections *sections, const char *name);

/* Everything but the units of "info" and "line" that debug_sections_need_unit is there for. */
void debug_sections_need_tables(DebugSections *sections);

/* Says that a unit of "info" is read next. The pages of those far from it are given back, to be
 * read from the file again if need be. */
void debug_sections_visit(DebugSections *sections, uint64_t offset);

/* As far as the end of the unit that starts at an offset. */
void debug_sections_need_unit(DebugSections *sections, const char *name, uint64_t offset);
