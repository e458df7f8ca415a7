#include "analyzers/symbols/object_file.h"

#include "analyzers/symbols/debug_info.h"
#include "analyzers/symbols/elf_symbols.h"
#include "analyzers/symbols/go_symbols.h"
#include "analyzers/symbols/plt.h"
#include "analyzers/symbols/ranges.h"

#include <string.h>

struct ObjectFile {
    const char *path;
    const Locator *locator;
    GStringChunk *texts;
    Image *image;
    GArray *segments; /* GElf_Phdr of each that is loaded */

    bool sought_eh_frame;
    Dwarf_CFI *eh_frame;

    bool sought_separate;
    Image *separate;

    bool sought_debug_info;
    Image *shared; /* from dwz */
    DebugInfo *debug_info;

    FunctionTable *functions; /* NULL until it and the next four are read */
    Image *mini;
    GArray *stub_sections;
    bool stripped;
    bool go;

    FunctionTable *stubs;
};

ObjectFile *object_file_new(Image *image, const char *path, const Locator *locator)
{
    ObjectFile *file = g_new(ObjectFile, 1);
    *file = (ObjectFile){.path = path, .locator = locator, .image = image};
    file->texts = g_string_chunk_new(1 << 12);
    file->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            g_array_append_val(file->segments, segment);
    return file;
}

void object_file_free(ObjectFile *file)
{
    if (!file)
        return;
    if (file->eh_frame)
        dwarf_cfi_end(file->eh_frame);
    debug_info_free(file->debug_info);
    function_table_free(file->functions);
    function_table_free(file->stubs);
    g_clear_pointer(&file->stub_sections, g_array_unref);
    g_array_unref(file->segments);
    image_free(file->mini);
    image_free(file->shared);
    image_free(file->separate);
    image_free(file->image);
    g_string_chunk_free(file->texts);
    g_free(file);
}

bool object_file_is_intact(const ObjectFile *file)
{
    return image_is_intact(file->image) && (!file->separate || image_is_intact(file->separate));
}

bool object_file_address_of_offset(const ObjectFile *file, uint64_t offset, uint64_t *address)
{
    for (unsigned i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (offset >= segment->p_offset && offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

static Image *separate_image(ObjectFile *file)
{
    if (!file->sought_separate)
        file->separate = locator_debug_file(file->locator, file->image, file->path);
    file->sought_separate = true;
    return file->separate;
}

static DebugInfo *debug_info(ObjectFile *file)
{
    if (file->sought_debug_info)
        return file->debug_info;
    file->sought_debug_info = true;
    Image *image = file->image;
    if (!image_debug_section(image, "info") && separate_image(file))
        image = file->separate;
    file->shared = locator_shared_debug_file(file->locator, image);
    file->debug_info = debug_info_open(image, file->shared, file->texts);
    return file->debug_info;
}

static bool read_full_symbols(ObjectFile *file)
{
    if (elf_symbols_read(file->image, SHT_SYMTAB, file->functions) ||
        (separate_image(file) && elf_symbols_read(file->separate, SHT_SYMTAB, file->functions)))
        return true;
    file->mini = elf_symbols_unpack_mini(file->image);
    return (file->mini && elf_symbols_read(file->mini, SHT_SYMTAB, file->functions)) ||
           go_symbols_read(file->image, file->functions);
}

static void read_functions(ObjectFile *file)
{
    if (file->functions)
        return;
    file->functions = function_table_new();
    file->stripped = !read_full_symbols(file);
    elf_symbols_read(file->image, SHT_DYNSYM, file->functions);
    function_table_finish(file->functions);
    file->stub_sections = plt_sections(file->image);
    file->go = go_symbols_present(file->image);
}

bool object_file_is_stripped(ObjectFile *file)
{
    read_functions(file);
    return file->stripped;
}

static void describe_stub(ObjectFile *file, uint64_t address, GArray *places)
{
    if (!file->stubs)
        file->stubs = plt_read(file->image, file->functions, file->texts);
    const Function *stub = function_table_find(file->stubs, address);
    if (stub) {
        const CodePlace place = code_place_named(stub->name, address - stub->start);
        g_array_append_val(places, place);
    }
}

/* Go's tables abbreviate type arguments in some places and not in others. And its "main.cold" is
 * spelled like the cold part of C's main, which would be folded away. */
static const char *go_name(ObjectFile *file, const char *name)
{
    const char *opening = strchr(name, '[');
    const char *closing = strrchr(name, ']');
    g_autofree char *changed = NULL;
    if (opening && closing > opening && !g_str_has_prefix(name, "type"))
        changed = g_strdup_printf("%.*s[...%s", (int)(opening - name), name, closing);
    else if (g_str_has_suffix(name, ".cold") && !strchr(name, '/'))
        changed = g_strconcat(name, "()", NULL);
    return changed ? g_string_chunk_insert_const(file->texts, changed) : name;
}

void object_file_describe(ObjectFile *file, uint64_t address, GArray *places)
{
    read_functions(file);
    if (ranges_find(file->stub_sections, address)) {
        describe_stub(file, address, places);
        return;
    }
    const unsigned first = places->len;
    const Function *function = function_table_find(file->functions, address);
    CodePlace outer = code_place_named(function ? function->name : NULL,
                                       function ? address - function->start : 0);
    if (debug_info(file))
        debug_info_describe(file->debug_info, file->functions, address, &outer, places);
    if (function && !*outer.defined_in)
        outer.defined_in = function_table_origin(file->functions, function, basename(file->path));
    if (outer.name)
        g_array_append_val(places, outer);
    else
        g_array_set_size(places, first);
    for (unsigned i = first; file->go && i < places->len; i++) {
        CodePlace *place = &g_array_index(places, CodePlace, i);
        place->name = go_name(file, place->name);
    }
}

Elf *object_file_elf(const ObjectFile *file)
{
    return file->image->elf;
}

Dwarf_CFI *object_file_eh_frame(ObjectFile *file)
{
    if (!file->sought_eh_frame)
        file->eh_frame = dwarf_getcfi_elf(file->image->elf);
    file->sought_eh_frame = true;
    return file->eh_frame;
}

Dwarf_CFI *object_file_debug_frame(ObjectFile *file)
{
    return debug_info(file) ? debug_info_frames(file->debug_info) : NULL;
}
