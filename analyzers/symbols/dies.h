/* Ways around the entries of DWARF. Use these rather than libdw's own to follow a reference, as
 * it may lead to a unit that is not inflated yet. */
#pragma once

#include "analyzers/symbols/debug_sections.h"

#include <dwarf.h>

/* Code that the linker discarded is left at an address below this. */
#define LOWEST_KEPT_ADDRESS 2

typedef struct {
    DebugSections *sections;
    GHashTable *children; /* an entry's address in memory, to a GArray of its children */
} Dies;

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *child##_more = dwarf_child((parent), &(child)) == 0 ? &(child) : NULL;  \
         child##_more; child##_more = dwarf_siblingof(&(child), &(child)) == 0 ? &(child) : NULL)

void dies_init(Dies *dies, DebugSections *sections);
void dies_clear(Dies *dies);

/* The entry that an attribute of `die` itself refers to. `target` may be `die`. */
bool dies_follow(Dies *dies, Dwarf_Die *die, unsigned name, Dwarf_Die *target);

/* An attribute of an entry, or of those that it is an instance or the definition of; or NULL. */
Dwarf_Attribute *dies_attribute(Dies *dies, Dwarf_Die *die, unsigned name, Dwarf_Attribute *result);
const char *dies_text(Dies *dies, Dwarf_Die *die, unsigned name);

/* The last of that chain, which lies in the namespace or class that the source put it in. */
Dwarf_Die dies_declaration(Dies *dies, Dwarf_Die *die);

/* False for an entry at the top of its unit. */
bool dies_parent(Dies *dies, Dwarf_Die *die, Dwarf_Die *parent);

/* An attribute of the entry itself; 0 where it has none. */
uint64_t dies_number(Dwarf_Die *die, unsigned name);

/* Adds the code of an entry to Ranges, with a value. False if it has none. */
bool dies_add_ranges(Dwarf_Die *die, GArray *ranges, uint32_t value);

bool dies_is_cplusplus(Dies *dies, Dwarf_Die *die);

/* The DW_LANG_ of an entry's unit; 0 where it is not stated. */
uint64_t dies_language(Dies *dies, Dwarf_Die *die);
