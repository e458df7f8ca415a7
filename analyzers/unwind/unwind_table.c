#include "analyzers/unwind/unwind_table.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>

/* How far the code at an entry point reaches when nothing describes it. */
#define ENTRY_CODE_SIZE 192
/* An .eh_frame of this size was made for the program's own code, not just for its start files. */
#define AMPLE_EH_FRAME_SIZE 16384

typedef struct {
    uint64_t address;
    uint64_t size;
    uint64_t file_offset;
} Span;

struct UnwindTable {
    Binary *binary;
    const Architecture *architecture;
    Interner *rules;
    Cursor file;
    GArray *segments;       /* Span */
    GArray *stubs;          /* Span */
    uint64_t index_address; /* of .eh_frame_hdr, or 0 */
    uint64_t entry;         /* 0 for a library, whose entry point means nothing */
    bool go;
    bool may_have_debug_frame;
};

static const Span *find_span(const GArray *spans, uint64_t address)
{
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (address - span->address < span->size)
            return span;
    }
    return NULL;
}

/* Returns whether the file names an interpreter. */
static bool read_segments(UnwindTable *table, Elf *elf)
{
    bool interpreted = false;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        const Span span = {header.p_vaddr, header.p_filesz, header.p_offset};
        if (header.p_type == PT_LOAD)
            g_array_append_val(table->segments, span);
        else if (header.p_type == PT_GNU_EH_FRAME)
            table->index_address = header.p_vaddr;
        interpreted |= header.p_type == PT_INTERP;
    }
    return interpreted;
}

/* Returns whether the file was linked with start files, as all but the loader are. */
static bool read_sections(UnwindTable *table, Elf *elf)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    bool start_files = false;
    bool own_debug_frame = false;
    uint64_t eh_frame_size = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            continue;
        const Span span = {header.sh_addr, header.sh_size, header.sh_offset};
        if (g_str_has_prefix(name, ".plt") || g_str_equal(name, ".iplt"))
            g_array_append_val(table->stubs, span);
        if (g_str_equal(name, ".eh_frame"))
            eh_frame_size = header.sh_size;
        own_debug_frame |= g_str_has_suffix(name, "debug_frame");
        start_files |= g_str_equal(name, ".fini_array");
        table->go |= g_str_has_suffix(name, ".gopclntab") || g_str_equal(name, ".go.buildinfo");
    }
    /* Loading a large debug file in vain, while a workload runs, would lose samples. */
    table->may_have_debug_frame = own_debug_frame || eh_frame_size < AMPLE_EH_FRAME_SIZE;
    return start_files;
}

UnwindTable *unwind_table_new(Binary *binary, const Architecture *architecture)
{
    Elf *elf = binary_elf(binary);
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header) || header.e_machine != architecture->elf_machine)
        return NULL;
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);

    UnwindTable *table = g_new(UnwindTable, 1);
    *table = (UnwindTable){.binary = binary,
                           .architecture = architecture,
                           .rules = interner_new(),
                           .file = cursor_over(bytes, bytes ? size : 0),
                           .segments = g_array_new(FALSE, FALSE, sizeof(Span)),
                           .stubs = g_array_new(FALSE, FALSE, sizeof(Span))};
    const bool interpreted = read_segments(table, elf);
    const bool start_files = read_sections(table, elf);
    const bool library = header.e_type == ET_DYN && !interpreted && start_files;
    if (!library && !table->go)
        table->entry = header.e_entry;
    return table;
}

void unwind_table_free(UnwindTable *table)
{
    if (!table)
        return;
    interner_free(table->rules);
    g_array_unref(table->segments);
    g_array_unref(table->stubs);
    g_free(table);
}

Cursor unwind_table_bytes(const UnwindTable *table, uint64_t address)
{
    const Span *segment = find_span(table->segments, address);
    /* A file that was overwritten may no longer reach as far as its mapping. */
    if (!segment || !binary_elf(table->binary))
        return cursor_over(NULL, 0);
    Cursor file = table->file;
    cursor_bytes(&file, segment->file_offset);
    Cursor bytes = cursor_part(&file, segment->size);
    cursor_bytes(&bytes, address - segment->address);
    return bytes;
}

/* libdw searches the same index, but does not tell where the function that it finds starts. */
uint64_t unwind_table_function_start(const UnwindTable *table, uint64_t address)
{
    static const uint8_t usual_header[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                           DW_EH_PE_datarel | DW_EH_PE_sdata4};
    Cursor index = unwind_table_bytes(table, table->index_address);
    const void *header = cursor_bytes(&index, sizeof usual_header + sizeof(int32_t));
    if (!header || memcmp(header, usual_header, sizeof usual_header) != 0)
        return 0;
    uint64_t start = 0;
    for (uint32_t low = 0, high = cursor_u32(&index); low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        Cursor entry = index;
        cursor_array(&entry, middle, 2 * sizeof(int32_t));
        const uint64_t candidate = table->index_address + (uint64_t)cursor_i32(&entry);
        if (candidate <= address) {
            start = candidate;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}

static const Rule *described_by(UnwindTable *table, Dwarf_CFI *information, uint64_t address,
                                bool go)
{
    Dwarf_Frame *row;
    if (!information || dwarf_cfi_addrframe(information, address, &row) != 0)
        return NULL;
    const Rule *rule = rule_from_row(table->rules, table->architecture, row, go);
    free(row);
    return rule;
}

/* As a caller, the code is looked up one byte early. */
static bool returns_from_signal(const UnwindTable *table, uint64_t address)
{
    const Architecture *architecture = table->architecture;
    const size_t size = architecture->signal_return_size;
    const Cursor code = unwind_table_bytes(table, address);
    return code.next &&
           memmem(code.next, MIN(code.left, size + 1), architecture->signal_return, size);
}

/* The loader's entry code has no unwind data, or none that says that it has no caller. */
static bool is_entry_code(UnwindTable *table, uint64_t address, bool described)
{
    if (table->entry == 0 || address - table->entry >= ENTRY_CODE_SIZE)
        return false;
    if (described)
        return unwind_table_function_start(table, address) == table->entry;
    return !described_by(table, binary_eh_frame(table->binary), table->entry, false);
}

const Rule *unwind_table_rule(UnwindTable *table, uint64_t address)
{
    if (returns_from_signal(table, address))
        return rule_of_kind(table->rules, RULE_SIGNAL_RETURN, false);
    const Rule *rule = described_by(table, binary_eh_frame(table->binary), address, false);
    if (is_entry_code(table, address, rule != NULL))
        return rule_of_kind(table->rules, RULE_FIRST_FRAME, false);
    if (!rule && find_span(table->stubs, address))
        return rule_of_kind(table->rules, RULE_STUB, false);
    if (!rule && table->may_have_debug_frame)
        rule = described_by(table, binary_debug_frame(table->binary), address, table->go);
    return rule ? rule : rule_of_kind(table->rules, RULE_NONE, table->go);
}
