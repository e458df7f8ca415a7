#include "analyzers/symbols/elf_symbols.h"

#include <lzma.h>
#include <string.h>

enum {
    VERSION_HIDDEN = 0x8000,
    MINI_STEP = 1 << 18,
    LARGEST_MINI = 1 << 28,
};

/* Link-time optimisation, Rust and Go put names of temporary files where C has its source. */
static bool is_source_file(const char *name)
{
    return strchr(name, '.') && !g_str_has_suffix(name, ".o") && !strstr(name, "-cgu.") &&
           strcmp(name, "go.go") != 0;
}

static Exposure exposure_of(const GElf_Sym *symbol, const char *name, Elf_Data *versions, int index)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return EXPOSURE_LOCAL;
    GElf_Versym version = 0;
    if (versions && gelf_getversym(versions, index, &version))
        return version & VERSION_HIDDEN ? EXPOSURE_OBSOLETE : EXPOSURE_PUBLIC;
    const char *mark = strchr(name, '@');
    return mark && mark[1] != '@' ? EXPOSURE_OBSOLETE : EXPOSURE_PUBLIC;
}

static bool is_code(const GElf_Sym *symbol)
{
    const int type = GELF_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

/* Assembly often has neither type nor size. It may then reach to the end of its section. */
static bool bound_by_section(const Image *image, const GElf_Sym *symbol, Function *function)
{
    GElf_Shdr section;
    if (function->name[0] == '$' || g_str_has_prefix(function->name, ".L") ||
        !gelf_getshdr(elf_getscn(image->elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR) || function->start < section.sh_addr)
        return false;
    function->open_ended = symbol->st_size == 0;
    if (function->open_ended)
        function->end = section.sh_addr + section.sh_size;
    return true;
}

bool elf_symbols_read(const Image *image, uint32_t type, FunctionTable *table)
{
    const bool dynamic = type == SHT_DYNSYM;
    GElf_Shdr header;
    Elf_Data *symbols = image_section(image, dynamic ? ".dynsym" : ".symtab", &header);
    if (!symbols)
        return false;
    Elf_Data *versions = dynamic ? image_section(image, ".gnu.version", NULL) : NULL;
    const uint64_t thumb_bit = image->header.e_machine == EM_ARM;
    const char *file = "";
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const bool is_file = GELF_ST_TYPE(symbol.st_info) == STT_FILE;
        /* Unnamed functions lie between the entries of dynsym, so those must state their size. */
        if (!is_file && (!is_code(&symbol) || (dynamic && symbol.st_size == 0)))
            continue;
        const char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
        if (is_file)
            file = name && is_source_file(name) ? name : "";
        if (is_file || !name || !*name)
            continue;
        const Exposure exposure = exposure_of(&symbol, name, versions, i);
        const uint64_t start = symbol.st_value & ~thumb_bit;
        Function function = {name,     exposure == EXPOSURE_LOCAL ? file : "",
                             start,    start + symbol.st_size,
                             exposure, false};
        const bool complete = symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) != STT_NOTYPE;
        if (complete || bound_by_section(image, &symbol, &function))
            function_table_add(table, function);
    }
    return true;
}

Image *elf_symbols_unpack_mini(const Image *image)
{
    const Elf_Data *packed = image_section(image, ".gnu_debugdata", NULL);
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed || lzma_stream_decoder(&stream, LARGEST_MINI, 0) != LZMA_OK)
        return NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && stream.total_out < LARGEST_MINI) {
        g_byte_array_set_size(bytes, (unsigned)stream.total_out + MINI_STEP);
        stream.next_out = bytes->data + stream.total_out;
        stream.avail_out = MINI_STEP;
        status = lzma_code(&stream, LZMA_FINISH);
    }
    g_byte_array_set_size(bytes, (unsigned)stream.total_out);
    lzma_end(&stream);
    if (status != LZMA_STREAM_END)
        return NULL;
    return image_from_bytes(g_byte_array_free_to_bytes(g_steal_pointer(&bytes)));
}
