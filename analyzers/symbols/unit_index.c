#include "analyzers/symbols/unit_index.h"

#include "analyzers/symbols/ranges.h"

struct UnitIndex {
    DebugSections *sections;
    GArray *offsets; /* Dwarf_Off of each unit's header */
    GArray *ranges;  /* of indices in `offsets` */
    bool complete;
    uint32_t latest; /* the index of `latest_unit`, if that has an address */
    Dwarf_Die latest_unit;
};

/* One unit's part of .debug_aranges: length, version, the unit's offset, the sizes of an address
 * and a segment, and aligned pairs of address and length. Returns its size, or 0 if it is bad. */
static size_t read_address_set(UnitIndex *index, const Image *image, const uint8_t *set,
                               size_t room)
{
    const size_t width = room >= 4 && image_number(image, set, 4) == UINT32_MAX ? 8 : 4;
    const size_t content = width == 8 ? 12 : 4;
    const size_t header = content + 2 + width + 2;
    if (room < header)
        return 0;
    const uint64_t length = image_number(image, set + content - width, width);
    const size_t size = set[header - 2];
    if (length > room - content || (size != 4 && size != 8) || set[header - 1] != 0)
        return 0;
    const size_t pair = 2 * size;
    for (size_t at = (header + pair - 1) / pair * pair; at + pair <= content + length; at += pair) {
        const uint64_t low = image_number(image, set + at, size);
        if (low >= LOWEST_KEPT_ADDRESS)
            ranges_add(index->ranges, low, low + image_number(image, set + at + size, size),
                       index->offsets->len);
    }
    const Dwarf_Off offset = image_number(image, set + content + 2, width);
    g_array_append_val(index->offsets, offset);
    return content + length;
}

/* dwarf_getaranges would read the header of every unit, and so need all of .debug_info. */
UnitIndex *unit_index_new(const Image *image, DebugSections *sections)
{
    UnitIndex *index = g_new(UnitIndex, 1);
    *index = (UnitIndex){.sections = sections,
                         .offsets = g_array_new(FALSE, FALSE, sizeof(Dwarf_Off)),
                         .ranges = ranges_new()};
    debug_sections_need(sections, "aranges");
    const Elf_Data *data = image_debug_section(image, "aranges");
    for (size_t at = 0, size = 1; data && size > 0; at += size)
        size = read_address_set(index, image, (const uint8_t *)data->d_buf + at, data->d_size - at);
    ranges_sort(index->ranges);
    return index;
}

void unit_index_free(UnitIndex *index)
{
    if (!index)
        return;
    g_array_unref(index->offsets);
    g_array_unref(index->ranges);
    g_free(index);
}

/* Returns the offset of the next unit, or 0. */
static Dwarf_Off read_unit(UnitIndex *index, Dwarf_Off offset, Dwarf_Die *unit)
{
    debug_sections_need_tables(index->sections);
    debug_sections_need_unit(index->sections, "info", offset);
    debug_sections_visit(index->sections, offset);
    Dwarf *dwarf = debug_sections_dwarf(index->sections);
    Dwarf_Off next = 0;
    size_t header = 0;
    if (dwarf_nextcu(dwarf, offset, &next, &header, NULL, NULL, NULL) != 0 || next <= offset)
        return 0;
    return dwarf_offdie(dwarf, offset + header, unit) ? next : 0;
}

/* Clang and Go write no .debug_aranges, and their units may be linked with others that have. */
static void add_unlisted_units(UnitIndex *index)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < index->offsets->len; i++)
        g_hash_table_add(listed, GSIZE_TO_POINTER(g_array_index(index->offsets, Dwarf_Off, i)));
    Dwarf_Die unit;
    for (Dwarf_Off offset = 0, next; (next = read_unit(index, offset, &unit)); offset = next)
        if (!g_hash_table_contains(listed, GSIZE_TO_POINTER(offset)) &&
            dies_add_ranges(&unit, index->ranges, index->offsets->len))
            g_array_append_val(index->offsets, offset);
    ranges_sort(index->ranges);
    index->complete = true;
}

bool unit_index_find(UnitIndex *index, uint64_t address, bool thorough, Dwarf_Die *unit)
{
    const Range *range = ranges_find(index->ranges, address);
    if (!range && !index->complete && (thorough || index->ranges->len == 0)) {
        add_unlisted_units(index);
        range = ranges_find(index->ranges, address);
    }
    if (!range)
        return false;
    if (index->latest_unit.addr && index->latest == range->value)
        *unit = index->latest_unit;
    else if (!read_unit(index, g_array_index(index->offsets, Dwarf_Off, range->value), unit))
        return false;
    index->latest = range->value;
    index->latest_unit = *unit;
    return true;
}
