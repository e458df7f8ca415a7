#include "analyzers/symbols/go_symbols.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0U
#define MAGIC_1_20 0xfffffff1U

/* The header: a magic number, three bytes, the size of a word, and then these words. */
enum {
    WORD_FUNCTION_COUNT = 0,
    WORD_TEXT_START = 2,
    WORD_NAMES = 3,
    WORD_FUNCTIONS = 7,
    WORD_COUNT = 8,
};

enum {
    WORD_SIZE_AT = 7,
    WORDS_AT = 8,
    ENTRY_SIZE = 8, /* 32 bits each: the start in the text, and where the function's record is */
    NAME_AT = 4,    /* in a record */
};

static const Elf_Data *find_table(const Image *image)
{
    const Elf_Data *data = image_section(image, ".gopclntab", NULL);
    return data ? data : image_section(image, ".data.rel.ro.gopclntab", NULL);
}

bool go_symbols_present(const Image *image)
{
    return image_section(image, ".go.buildinfo", NULL) || find_table(image);
}

static bool read_header(const Image *image, const Elf_Data *data, uint64_t words[WORD_COUNT])
{
    if (!data || data->d_size < WORDS_AT + WORD_COUNT * sizeof(uint64_t))
        return false;
    const uint8_t *bytes = data->d_buf;
    const uint64_t magic = image_number(image, bytes, 4);
    const size_t word_size = bytes[WORD_SIZE_AT];
    if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || (word_size != 4 && word_size != 8))
        return false;
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = image_number(image, bytes + WORDS_AT + i * word_size, word_size);
    GElf_Shdr text;
    if (words[WORD_TEXT_START] == 0 && image_section(image, ".text", &text))
        words[WORD_TEXT_START] = text.sh_addr; /* left for the loader to fill in */
    return words[WORD_NAMES] < data->d_size && words[WORD_FUNCTIONS] < data->d_size &&
           words[WORD_FUNCTION_COUNT] < (data->d_size - words[WORD_FUNCTIONS]) / ENTRY_SIZE;
}

bool go_symbols_read(const Image *image, FunctionTable *table)
{
    const Elf_Data *data = find_table(image);
    uint64_t words[WORD_COUNT];
    if (!read_header(image, data, words))
        return false;
    const char *bytes = data->d_buf;
    for (uint64_t i = 0; i < words[WORD_FUNCTION_COUNT]; i++) {
        const char *entry = bytes + words[WORD_FUNCTIONS] + i * ENTRY_SIZE;
        const uint64_t field = words[WORD_FUNCTIONS] + image_number(image, entry + 4, 4) + NAME_AT;
        if (field + 4 > data->d_size)
            continue;
        const uint64_t name = words[WORD_NAMES] + image_number(image, bytes + field, 4);
        if (name >= data->d_size || !memchr(bytes + name, '\0', data->d_size - name))
            continue;
        const uint64_t start = words[WORD_TEXT_START] + image_number(image, entry, 4);
        const uint64_t end = words[WORD_TEXT_START] + image_number(image, entry + ENTRY_SIZE, 4);
        function_table_add(table, (Function){bytes + name, "", start, end, EXPOSURE_LOCAL, false});
    }
    return true;
}
