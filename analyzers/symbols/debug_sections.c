#include "analyzers/symbols/debug_sections.h"

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    STEP = 1 << 18,
    KEPT_BYTES = 1 << 20,
    ZLIB_HEADER_BYTES = 2,
    LONGEST_UNIT_LENGTH = 12,
    HIGHEST_RATIO = 1 << 12, /* a header that claims more is damaged */
};

static const char *const TABLES[] = {
    "abbrev", "addr", "aranges", "line_str", "ranges", "rnglists", "str", "str_offsets", NULL,
};
static const char *const ON_DEMAND[] = {"info", "types", "line", "frame", NULL};

typedef struct {
    const Image *image;
    const char *name;
    uint8_t *bytes;
    size_t size;
    size_t ready;
    bool broken;
    ZSTD_inBuffer input;
    size_t given_back;  /* of the input */
    ZSTD_DStream *zstd; /* one of these two is NULL */
    struct inflate_state *zlib;
} Packed;

struct DebugSections {
    const Image *image;
    GPtrArray *packed;
    Dwarf *dwarf;
    const Elf_Data *info;
    uint64_t kept_from; /* in `info` */
};

static void packed_free(void *data)
{
    Packed *packed = data;
    ZSTD_freeDStream(packed->zstd);
    g_free(packed->zlib);
    g_free(packed->bytes);
    g_free(packed);
}

static bool unpack_zstd(Packed *packed, size_t end)
{
    ZSTD_outBuffer output = {packed->bytes, end, packed->ready};
    const size_t status = ZSTD_decompressStream(packed->zstd, &output, &packed->input);
    packed->ready = output.pos;
    return !ZSTD_isError(status);
}

static bool unpack_zlib(Packed *packed, size_t end)
{
    struct inflate_state *state = packed->zlib;
    state->next_in = (uint8_t *)packed->input.src + packed->input.pos;
    state->avail_in = (uint32_t)MIN(packed->input.size - packed->input.pos, INT32_MAX);
    state->next_out = packed->bytes + packed->ready;
    state->avail_out = (uint32_t)MIN(end - packed->ready, INT32_MAX);
    const int status = isal_inflate(state);
    packed->input.pos = (size_t)(state->next_in - (const uint8_t *)packed->input.src);
    packed->ready = (size_t)(state->next_out - packed->bytes);
    return status == ISAL_DECOMP_OK;
}

static bool inflate_step(Packed *packed, size_t end)
{
    const size_t before = packed->ready + packed->input.pos;
    return (packed->zstd ? unpack_zstd : unpack_zlib)(packed, end) &&
           packed->ready + packed->input.pos > before;
}

static void inflate_to(Packed *packed, uint64_t end)
{
    end = MIN(end, packed->size);
    while (!packed->broken && packed->ready < end) {
        packed->broken = !inflate_step(packed, MIN(packed->ready + STEP, packed->size));
        const size_t used = packed->input.pos - packed->given_back;
        if (used > KEPT_BYTES) {
            image_give_back(packed->image, (const char *)packed->input.src + packed->given_back,
                            used);
            packed->given_back += used;
        }
    }
}

/* Points the section's data at zeroed memory, which takes no room until it is written. */
static bool stand_in(DebugSections *sections, Elf_Scn *section, const char *name)
{
    GElf_Chdr header;
    Elf_Data *data = gelf_getchdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    if (!data || (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESSION_ZSTD) ||
        header.ch_size / HIGHEST_RATIO > data->d_size)
        return false;
    uint8_t *bytes = g_try_malloc0(header.ch_size + 1); /* a last string always ends */
    if (!bytes)
        return false;
    const size_t skipped = gelf_fsize(sections->image->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Packed *packed = g_new(Packed, 1);
    *packed = (Packed){.image = sections->image,
                       .name = name,
                       .bytes = bytes,
                       .size = header.ch_size,
                       .input = {(const char *)data->d_buf + skipped, data->d_size - skipped, 0}};
    if (header.ch_type == COMPRESSION_ZSTD) {
        packed->zstd = ZSTD_createDStream();
    } else {
        /* As a bare stream: the checksum, at the end, would come too late to be of use. */
        packed->zlib = g_new(struct inflate_state, 1);
        isal_inflate_init(packed->zlib);
        packed->input.pos = MIN((size_t)ZLIB_HEADER_BYTES, packed->input.size);
    }
    g_ptr_array_add(sections->packed, packed);
    /* Which of the two libdw asks for depends on its version. */
    Elf_Data *const views[] = {data, elf_rawdata(section, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(views) && views[i]; i++) {
        views[i]->d_buf = bytes;
        views[i]->d_size = header.ch_size;
        views[i]->d_type = ELF_T_BYTE;
    }
    return true;
}

/* libdw 0.188 reads past a damaged table of strings. */
static void end_last_string(Elf_Data *data)
{
    char *last = data && data->d_size > 0 ? (char *)data->d_buf + data->d_size - 1 : NULL;
    if (last && *last)
        *last = '\0';
}

static void prepare(DebugSections *sections, Elf_Scn *section, GElf_Shdr *header, const char *name)
{
    const bool plain = g_str_has_prefix(name, ".debug_");
    if (!plain && !g_str_has_prefix(name, ".zdebug_"))
        return;
    name = strchr(name, '_') + 1;
    const bool used = g_strv_contains(TABLES, name) || g_strv_contains(ON_DEMAND, name);
    if (used && !(header->sh_flags & SHF_COMPRESSED)) {
        if (plain && g_str_has_suffix(name, "str"))
            end_last_string(elf_getdata(section, NULL));
        return;
    }
    if (!used || !stand_in(sections, section, name))
        header->sh_type = SHT_NOBITS; /* libdw passes over these */
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(section, header);
}

DebugSections *debug_sections_open(Image *image)
{
    DebugSections *sections = g_new0(DebugSections, 1);
    sections->image = image;
    sections->packed = g_ptr_array_new_with_free_func(packed_free);
    GElf_Shdr header;
    const char *name = NULL;
    for (Elf_Scn *section = NULL; (section = image_next_section(image, section, &header, &name));)
        prepare(sections, section, &header, name);
    sections->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    sections->info = image_debug_section(image, "info");
    if (!sections->dwarf)
        g_clear_pointer(&sections, debug_sections_free);
    return sections;
}

void debug_sections_free(DebugSections *sections)
{
    if (!sections)
        return;
    dwarf_end(sections->dwarf);
    g_ptr_array_unref(sections->packed);
    g_free(sections);
}

Dwarf *debug_sections_dwarf(const DebugSections *sections)
{
    return sections->dwarf;
}

static Packed *find_packed(const DebugSections *sections, const char *name)
{
    for (unsigned i = 0; i < sections->packed->len; i++) {
        Packed *packed = sections->packed->pdata[i];
        if (strcmp(packed->name, name) == 0)
            return packed;
    }
    return NULL;
}

void debug_sections_need(DebugSections *sections, const char *name)
{
    Packed *packed = find_packed(sections, name);
    if (packed)
        inflate_to(packed, packed->size);
}

void debug_sections_need_tables(DebugSections *sections)
{
    for (const char *const *name = TABLES; *name; name++)
        debug_sections_need(sections, *name);
}

void debug_sections_visit(DebugSections *sections, uint64_t offset)
{
    if (!sections->info || offset - sections->kept_from < KEPT_BYTES)
        return;
    image_give_back(sections->image, sections->info->d_buf, sections->info->d_size);
    sections->kept_from = offset;
}

void debug_sections_need_unit(DebugSections *sections, const char *name, uint64_t offset)
{
    Packed *packed = find_packed(sections, name);
    if (!packed || offset >= packed->size || packed->size - offset < LONGEST_UNIT_LENGTH)
        return;
    inflate_to(packed, offset + LONGEST_UNIT_LENGTH);
    uint64_t length = image_number(sections->image, packed->bytes + offset, 4);
    if (length == UINT32_MAX)
        length = image_number(sections->image, packed->bytes + offset + 4, 8);
    inflate_to(packed, offset + LONGEST_UNIT_LENGTH + MIN(length, packed->size));
}
