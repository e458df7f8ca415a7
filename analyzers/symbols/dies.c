#include "analyzers/symbols/dies.h"

#include "analyzers/symbols/ranges.h"

enum {
    LONGEST_CHAIN = 16,             /* damaged references can form a loop */
    LANGUAGE_C_PLUS_PLUS_17 = 0x2a, /* these two are newer than some dwarf.h */
    LANGUAGE_C_PLUS_PLUS_20 = 0x2b,
};

static void free_array(void *array)
{
    g_array_unref(array);
}

void dies_init(Dies *dies, DebugSections *sections)
{
    *dies = (Dies){sections, g_hash_table_new_full(NULL, NULL, NULL, free_array)};
}

void dies_clear(Dies *dies)
{
    g_hash_table_unref(dies->children);
}

bool dies_follow(Dies *dies, Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, name, &attribute))
        return false;
    if (attribute.form == DW_FORM_ref_addr || attribute.form == DW_FORM_ref_sig8) {
        debug_sections_need(dies->sections, "info");
        debug_sections_need(dies->sections, "types");
    }
    return dwarf_formref_die(&attribute, target);
}

static bool step_back(Dies *dies, Dwarf_Die *die)
{
    Dwarf_Die earlier;
    if (!dies_follow(dies, die, DW_AT_abstract_origin, &earlier) &&
        !dies_follow(dies, die, DW_AT_specification, &earlier) &&
        !dies_follow(dies, die, DW_AT_signature, &earlier))
        return false;
    *die = earlier;
    return true;
}

Dwarf_Attribute *dies_attribute(Dies *dies, Dwarf_Die *die, unsigned name, Dwarf_Attribute *result)
{
    Dwarf_Die link = *die;
    for (int steps = 0; !dwarf_attr(&link, name, result); steps++)
        if (steps == LONGEST_CHAIN || !step_back(dies, &link))
            return NULL;
    return result;
}

const char *dies_text(Dies *dies, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dies_attribute(dies, die, name, &attribute));
}

Dwarf_Die dies_declaration(Dies *dies, Dwarf_Die *die)
{
    Dwarf_Die link = *die;
    for (int steps = 0; steps < LONGEST_CHAIN && step_back(dies, &link);)
        steps++;
    return link;
}

/* The last child that starts at or before `die`, which is `die` or holds it. */
static const Dwarf_Die *child_towards(Dies *dies, Dwarf_Die *parent, const Dwarf_Die *die)
{
    GArray *children = g_hash_table_lookup(dies->children, parent->addr);
    if (!children) {
        children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
        FOR_EACH_CHILD(child, parent)
        {
            g_array_append_val(children, child);
        }
        g_hash_table_insert(dies->children, parent->addr, children);
    }
    unsigned after = 0;
    for (unsigned end = children->len; after < end;) {
        const unsigned middle = after + (end - after) / 2;
        if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 ? &g_array_index(children, Dwarf_Die, after - 1) : NULL;
}

bool dies_parent(Dies *dies, Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die holder;
    if (!dwarf_diecu(die, &holder, NULL, NULL))
        return false;
    bool nested = false;
    for (const Dwarf_Die *child; (child = child_towards(dies, &holder, die)); nested = true) {
        if (child->addr == die->addr) {
            *parent = holder;
            return nested;
        }
        holder = *child;
    }
    return false;
}

uint64_t dies_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

uint64_t dies_language(Dies *dies, Dwarf_Die *die)
{
    /* Link-time optimisation mixes languages in one unit, and dwz's units state none. */
    Dwarf_Die declaration = dies_declaration(dies, die);
    Dwarf_Die unit;
    uint64_t language = 0;
    if (dwarf_diecu(&declaration, &unit, NULL, NULL))
        language = dies_number(&unit, DW_AT_language);
    if (language == 0 && dwarf_diecu(die, &unit, NULL, NULL))
        language = dies_number(&unit, DW_AT_language);
    return language;
}

bool dies_is_cplusplus(Dies *dies, Dwarf_Die *die)
{
    const uint64_t language = dies_language(dies, die);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == LANGUAGE_C_PLUS_PLUS_17 || language == LANGUAGE_C_PLUS_PLUS_20;
}

bool dies_add_ranges(Dwarf_Die *die, GArray *ranges, uint32_t value)
{
    if (dwarf_tag(die) == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_low_pc) &&
        !dwarf_hasattr(die, DW_AT_ranges))
        return false; /* most are declarations, and this is the soonest way to tell */
    const unsigned before = ranges->len;
    Dwarf_Addr base = 0;
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (low >= LOWEST_KEPT_ADDRESS)
            ranges_add(ranges, low, high, value);
    return ranges->len > before;
}
