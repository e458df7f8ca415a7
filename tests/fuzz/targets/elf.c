/* Symbol tables, Go's table, PLT stubs, compressed sections and DWARF. */
#include "analyzers/symbols/object_file.h"
#include "tests/fuzz/fuzz.h"

enum {
    PROBES_IN_SECTION = 24,
    PROBE_STEP = 7,
};

static void describe_code(ObjectFile *file, const Image *image)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(CodePlace));
    GElf_Shdr header;
    const char *name;
    for (Elf_Scn *section = NULL; (section = image_next_section(image, section, &header, &name));)
        for (uint64_t i = 0; header.sh_flags & SHF_EXECINSTR && i < PROBES_IN_SECTION; i++)
            object_file_describe(file, header.sh_addr + i * PROBE_STEP, places);
    /* Reads every text, for the sanitizer to see. */
    for (guint i = 0; i < places->len; i++) {
        const CodePlace *place = &g_array_index(places, CodePlace, i);
        g_assert(place->name && place->file && place->defined_in);
        g_free(g_strconcat(place->name, place->file, place->defined_in, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Image *image = image_from_bytes(g_bytes_new(bytes, size));
    if (!image)
        return 0;
    const Locator locator = locator_make(false, NULL);
    ObjectFile *file = object_file_new(image, "/nonexistent/program", &locator);
    describe_code(file, image);
    object_file_debug_frame(file);
    object_file_free(file);
    return 0;
}
