/* Finds the DWARF unit that holds an address, reading no other where .debug_aranges allows. */
#pragma once

#include "analyzers/symbols/dies.h"

typedef struct UnitIndex UnitIndex;

UnitIndex *unit_index_new(const Image *image, DebugSections *sections);
void unit_index_free(UnitIndex *index);

/* `thorough`: on a miss, also read the units that .debug_aranges leaves out. */
bool unit_index_find(UnitIndex *index, uint64_t address, bool thorough, Dwarf_Die *unit);
