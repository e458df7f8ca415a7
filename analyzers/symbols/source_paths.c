#include "analyzers/symbols/source_paths.h"

#include "analyzers/base/paths.h"

struct SourcePaths {
    DebugSections *sections;
    GStringChunk *texts;
    GHashTable *by_record; /* the address of libdw's string, to the spelling */
    GHashTable *by_file;   /* a canonical path, to the spelling */
};

SourcePaths *source_paths_new(DebugSections *sections, GStringChunk *texts)
{
    SourcePaths *paths = g_new(SourcePaths, 1);
    *paths = (SourcePaths){sections, texts, g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return paths;
}

void source_paths_free(SourcePaths *paths)
{
    g_hash_table_unref(paths->by_record);
    g_hash_table_unref(paths->by_file);
    g_free(paths);
}

static const char *spell(SourcePaths *paths, Dwarf_Die *unit, const char *recorded)
{
    if (!recorded)
        return "";
    const char *spelling = g_hash_table_lookup(paths->by_record, recorded);
    if (spelling)
        return spelling;

    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    directory = directory ? directory : "";
    /* Reproducible builds record a relative directory; any root will do to compare paths. */
    g_autofree char *folder = g_canonicalize_filename(directory, "/top/of/build");
    const char *path = path_beneath(recorded, directory);
    path = path ? path : recorded;
    g_autofree char *file = g_canonicalize_filename(path, folder);
    spelling = g_hash_table_lookup(paths->by_file, file);
    if (!spelling) {
        const char *relative = path_beneath(file, folder);
        spelling = g_string_chunk_insert_const(paths->texts, relative ? relative : path);
        g_hash_table_insert(paths->by_file, g_steal_pointer(&file), (char *)spelling);
    }
    g_hash_table_insert(paths->by_record, (char *)recorded, (char *)spelling);
    return spelling;
}

static void need_lines(SourcePaths *paths, Dwarf_Die *unit)
{
    if (dwarf_cu_getdwarf(unit->cu) == debug_sections_dwarf(paths->sections))
        debug_sections_need_unit(paths->sections, "line", dies_number(unit, DW_AT_stmt_list));
}

const char *source_paths_of_attribute(SourcePaths *paths, Dwarf_Attribute *attribute)
{
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    if (dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5))
        return "";
    need_lines(paths, &unit);
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return "";
    return spell(paths, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

const char *source_paths_of_address(SourcePaths *paths, Dwarf_Die *unit, uint64_t address,
                                    uint32_t *line)
{
    need_lines(paths, unit);
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int number = 0;
    *line = row && dwarf_lineno(row, &number) == 0 ? (uint32_t)number : 0;
    return row ? spell(paths, unit, dwarf_linesrc(row, NULL, NULL)) : "";
}
