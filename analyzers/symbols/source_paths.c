#include "analyzers/symbols/source_paths.h"

#include "analyzers/symbols/line_table.h"

#include <string.h>

struct SourcePaths {
    const Image *image;
    DebugSections *sections;
    GStringChunk *texts;
    const Elf_Data *lines; /* or NULL */
    GHashTable *tables;    /* LineTable, by its offset in `lines` */
    GHashTable *units;     /* UnitSource, by Dwarf_CU */
    GHashTable *by_file;   /* a canonical path, to the spelling */
};

typedef struct {
    LineTable *table;   /* NULL for a unit that has none, or is of another file */
    Dwarf_Files *files; /* NULL where it has none */
    size_t file_count;
    const char **spellings; /* by index; NULL until needed */
    Dwarf_Half version;
    const char *directory;
} UnitSource;

static void free_table(void *table)
{
    line_table_free(table);
}

static void free_unit(void *unit)
{
    g_free(((UnitSource *)unit)->spellings);
    g_free(unit);
}

SourcePaths *source_paths_new(const Image *image, DebugSections *sections, GStringChunk *texts)
{
    SourcePaths *paths = g_new(SourcePaths, 1);
    *paths = (SourcePaths){.image = image,
                           .sections = sections,
                           .texts = texts,
                           .lines = image_debug_section(image, "line"),
                           .tables = g_hash_table_new_full(NULL, NULL, NULL, free_table),
                           .units = g_hash_table_new_full(NULL, NULL, NULL, free_unit),
                           .by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return paths;
}

void source_paths_free(SourcePaths *paths)
{
    g_hash_table_unref(paths->tables);
    g_hash_table_unref(paths->units);
    g_hash_table_unref(paths->by_file);
    g_free(paths);
}

/* The rest of a path within a folder, or NULL. */
static const char *beneath(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/'
               ? path + length + 1
               : NULL;
}

static const char *spell(SourcePaths *paths, const char *directory, const char *recorded)
{
    /* Reproducible builds record a relative directory; any root will do to compare paths. */
    g_autofree char *folder = g_canonicalize_filename(directory, "/top/of/build");
    const char *path = beneath(recorded, directory);
    path = path ? path : recorded;
    g_autofree char *file = g_canonicalize_filename(path, folder);
    const char *spelling = g_hash_table_lookup(paths->by_file, file);
    if (!spelling) {
        const char *relative = beneath(file, folder);
        spelling = g_string_chunk_insert_const(paths->texts, relative ? relative : path);
        g_hash_table_insert(paths->by_file, g_steal_pointer(&file), (char *)spelling);
    }
    return spelling;
}

/* Units may share a table. */
static LineTable *table_of(SourcePaths *paths, Dwarf_Die *unit)
{
    const uint64_t offset = dies_number(unit, DW_AT_stmt_list);
    if (dwarf_cu_getdwarf(unit->cu) != debug_sections_dwarf(paths->sections) ||
        !dwarf_hasattr(unit, DW_AT_stmt_list) || !paths->lines || offset >= paths->lines->d_size)
        return NULL;
    LineTable *table = g_hash_table_lookup(paths->tables, GSIZE_TO_POINTER(offset));
    if (!table) {
        debug_sections_need_unit(paths->sections, "line", offset);
        table = line_table_take(paths->image, (uint8_t *)paths->lines->d_buf + offset,
                                paths->lines->d_size - offset);
        g_hash_table_insert(paths->tables, GSIZE_TO_POINTER(offset), table);
    }
    return table;
}

static UnitSource *source_of(SourcePaths *paths, Dwarf_CU *unit)
{
    UnitSource *source = g_hash_table_lookup(paths->units, unit);
    if (source)
        return source;
    source = g_new0(UnitSource, 1);
    g_hash_table_insert(paths->units, unit, source);
    Dwarf_Die die;
    if (!dwarf_cu_die(unit, &die, &source->version, NULL, NULL, NULL, NULL, NULL))
        return source;
    source->table = table_of(paths, &die);
    if (dwarf_getsrcfiles(&die, &source->files, &source->file_count) != 0)
        source->file_count = 0;
    source->spellings = g_new0(const char *, source->file_count);
    Dwarf_Attribute attribute;
    source->directory =
        dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_comp_dir, &attribute)) ?: "";
    return source;
}

static const char *file_at(SourcePaths *paths, UnitSource *source, uint64_t index)
{
    if (index >= source->file_count || (index == 0 && source->version < 5))
        return "";
    if (!source->spellings[index]) {
        const char *recorded = dwarf_filesrc(source->files, index, NULL, NULL);
        source->spellings[index] = recorded ? spell(paths, source->directory, recorded) : "";
    }
    return source->spellings[index];
}

const char *source_paths_of_attribute(SourcePaths *paths, Dwarf_Attribute *attribute)
{
    Dwarf_Word index = 0;
    return dwarf_formudata(attribute, &index) == 0
               ? file_at(paths, source_of(paths, attribute->cu), index)
               : "";
}

const char *source_paths_of_address(SourcePaths *paths, Dwarf_Die *unit, uint64_t address,
                                    uint32_t *line)
{
    UnitSource *source = source_of(paths, unit->cu);
    SourceLine found = {0};
    const bool known = source->table && line_table_find(source->table, address, &found);
    *line = found.line;
    return known ? file_at(paths, source, found.file) : "";
}
