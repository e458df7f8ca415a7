/* Linkers lay stubs out in many ways, but each stub jumps through a slot that a relocation fills.
 * So the jump is decoded, and the relocation gives the name. */
#include "analyzers/symbols/plt.h"

#include "analyzers/symbols/ranges.h"

#include <string.h>

typedef struct {
    size_t start; /* in its section */
    size_t longest;
    uint64_t slot;
} Stub;

/* Recognises the jump of a stub at `at` in code that is loaded at `base`. */
typedef bool Decoder(const uint8_t *code, size_t size, size_t at, uint64_t base, Stub *stub);

typedef struct {
    uint16_t machine;
    uint32_t indirect; /* the relocation whose target a resolver function picks */
    size_t step;
    Decoder *decode;
} Architecture;

static uint32_t little_word(const uint8_t *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return GUINT32_FROM_LE(word);
}

/* Steps back over an instruction of `size` bytes if it starts with `opcode`. */
static size_t before(const uint8_t *code, size_t at, const char *opcode, size_t size)
{
    return at >= size && memcmp(code + at - size, opcode, strlen(opcode)) == 0 ? at - size : at;
}

/* [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip) */
static bool decode_x86_64(const uint8_t *code, size_t size, size_t at, uint64_t base, Stub *stub)
{
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
        return false;
    size_t start = at;
    if (at % 8 != 0)
        start = before(code, before(code, before(code, at, "\xf2", 1), "\x41\xbb", 6),
                       "\xf3\x0f\x1e\xfa", 4);
    *stub =
        (Stub){start, 16, base + at + 6 + (uint64_t)(int64_t)(int32_t)little_word(code + at + 2)};
    return true;
}

/* [bti c] adrp x16, page; ldr x17, [x16, #offset] */
static bool decode_aarch64(const uint8_t *code, size_t size, size_t at, uint64_t base, Stub *stub)
{
    if (at + 8 > size)
        return false;
    const uint32_t adrp = little_word(code + at);
    const uint32_t load = little_word(code + at + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return false;
    const uint64_t sign = 1U << 20;
    const uint64_t pages = (((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3)) ^ sign) - sign;
    const uint64_t page = ((base + at) & ~(uint64_t)0xfff) + (pages << 12);
    *stub = (Stub){before(code, at, "\x5f\x24\x03\xd5", 4), 24, page + (load >> 10 & 0xfff) * 8};
    return true;
}

static const Architecture ARCHITECTURES[] = {
    {EM_X86_64, R_X86_64_IRELATIVE, 1, decode_x86_64},
    {EM_AARCH64, R_AARCH64_IRELATIVE, 4, decode_aarch64},
};

static bool holds_stubs(const char *section)
{
    return g_str_has_prefix(section, ".plt") || strcmp(section, ".iplt") == 0;
}

GArray *plt_sections(const Image *image)
{
    GArray *ranges = ranges_new();
    GElf_Shdr header;
    const char *name = NULL;
    for (Elf_Scn *section = NULL; (section = image_next_section(image, section, &header, &name));)
        if (holds_stubs(name))
            ranges_add(ranges, header.sh_addr, header.sh_addr + header.sh_size, 0);
    ranges_sort(ranges);
    return ranges;
}

/* Maps each slot's address to the name of its target. */
static GHashTable *read_slots(const Image *image, const Architecture *architecture,
                              const FunctionTable *functions)
{
    GHashTable *slots = g_hash_table_new(NULL, NULL);
    GElf_Shdr symbols_header;
    Elf_Data *symbols = image_section(image, ".dynsym", &symbols_header);
    GElf_Shdr header;
    const char *name = NULL;
    for (Elf_Scn *section = NULL; (section = image_next_section(image, section, &header, &name));) {
        if (header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela entry;
        for (int i = 0; gelf_getrela(data, i, &entry); i++) {
            const char *target = NULL;
            GElf_Sym symbol;
            if (GELF_R_TYPE(entry.r_info) == architecture->indirect) {
                const Function *resolver = function_table_find(functions, (uint64_t)entry.r_addend);
                target = resolver ? resolver->name : NULL;
            } else if (symbols && GELF_R_SYM(entry.r_info) != 0 &&
                       gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol)) {
                target = elf_strptr(image->elf, symbols_header.sh_link, symbol.st_name);
            }
            if (target)
                g_hash_table_insert(slots, GSIZE_TO_POINTER(entry.r_offset), (char *)target);
        }
    }
    return slots;
}

static void add_stubs(const Image *image, const Architecture *architecture, GHashTable *slots,
                      GStringChunk *texts, FunctionTable *table)
{
    GElf_Shdr header;
    const char *name = NULL;
    for (Elf_Scn *section = NULL; (section = image_next_section(image, section, &header, &name));) {
        const Elf_Data *code = holds_stubs(name) ? elf_getdata(section, NULL) : NULL;
        for (size_t at = 0; code && at < code->d_size; at += architecture->step) {
            Stub stub;
            if (!architecture->decode(code->d_buf, code->d_size, at, header.sh_addr, &stub))
                continue;
            const char *target = g_hash_table_lookup(slots, GSIZE_TO_POINTER(stub.slot));
            if (!target)
                continue;
            g_autofree char *label = g_strdup_printf("%.*s@plt", (int)strcspn(target, "@"), target);
            const uint64_t end = header.sh_addr + MIN(stub.start + stub.longest, code->d_size);
            function_table_add(table,
                               (Function){g_string_chunk_insert(texts, label), "",
                                          header.sh_addr + stub.start, end, EXPOSURE_LOCAL, true});
        }
    }
}

FunctionTable *plt_read(const Image *image, const FunctionTable *functions, GStringChunk *texts)
{
    FunctionTable *table = function_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ARCHITECTURES); i++) {
        if (ARCHITECTURES[i].machine != image->header.e_machine)
            continue;
        g_autoptr(GHashTable) slots = read_slots(image, &ARCHITECTURES[i], functions);
        add_stubs(image, &ARCHITECTURES[i], slots, texts, table);
    }
    function_table_finish(table);
    return table;
}
