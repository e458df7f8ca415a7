#include "analyzers/symbols/kernel_table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define FORMAT_VERSION 2 /* seeds the checksum */

/* A header, entries in order of address, then texts that each end in a NUL. */
typedef struct {
    uint64_t checksum; /* of all that follows it */
    uint64_t count;
    uint64_t anchor;
} Header;

typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t name; /* these two are offsets in the texts */
    uint32_t origin;
} Entry;

static uint64_t checksum(const void *table, size_t size)
{
    const size_t skipped = offsetof(Header, count);
    return XXH3_64bits_withSeed((const char *)table + skipped, size - skipped, FORMAT_VERSION);
}

static uint32_t add_text(GString *texts, const char *text)
{
    const uint32_t offset = (uint32_t)texts->len;
    g_string_append_len(texts, text, (gssize)strlen(text) + 1);
    return offset;
}

/* The last function of a module has no known end, and other code may be loaded behind it. */
static bool is_lasting(const Function *function, const Function *next)
{
    return g_str_equal(function->origin, next->origin) && !g_str_equal(function->origin, "[bpf]") &&
           !g_str_has_prefix(function->origin, "[__builtin__");
}

GBytes *kernel_table_make(const FunctionTable *functions)
{
    const GArray *all = function_table_all(functions);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GString) texts = g_string_new(NULL);
    uint32_t origin = add_text(texts, "");
    Header header = {0};
    for (guint i = 1; i < all->len; i++) {
        const Function *next = &g_array_index(all, Function, i);
        if (g_str_equal(next[-1].name, KERNEL_TABLE_ANCHOR))
            header.anchor = next[-1].start;
        const uint64_t start = next[-1].start;
        const Function *function =
            start < next->start ? function_table_find(functions, start) : NULL;
        if (!function || !is_lasting(function, next))
            continue;
        if (!g_str_equal(texts->str + origin, function->origin))
            origin = add_text(texts, function->origin);
        const Entry entry = {start, MIN(function->end, next->start),
                             add_text(texts, function->name), origin};
        g_array_append_val(entries, entry);
    }
    if (entries->len == 0)
        return NULL;
    GByteArray *table = g_byte_array_new();
    header.count = entries->len;
    g_byte_array_append(table, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(table, (const uint8_t *)entries->data, entries->len * (guint)sizeof(Entry));
    g_byte_array_append(table, (const uint8_t *)texts->str, (guint)texts->len);
    ((Header *)table->data)->checksum = checksum(table->data, table->len);
    return g_byte_array_free_to_bytes(table);
}

bool kernel_table_is_valid(GBytes *table)
{
    size_t size;
    const Header *header = g_bytes_get_data(table, &size);
    if (size <= sizeof *header || header->count > (size - sizeof *header - 1) / sizeof(Entry) ||
        ((const char *)header)[size - 1] != '\0' || header->checksum != checksum(header, size))
        return false;
    const Entry *entries = (const Entry *)(header + 1);
    const size_t text_bytes = size - sizeof *header - header->count * sizeof(Entry);
    for (uint64_t i = 0; i < header->count; i++)
        if (entries[i].name >= text_bytes || entries[i].origin >= text_bytes)
            return false;
    return true;
}

uint64_t kernel_table_anchor(GBytes *table)
{
    return ((const Header *)g_bytes_get_data(table, NULL))->anchor;
}

static int locate(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const Entry *entry = element;
    return (address >= entry->end) - (address < entry->start);
}

bool kernel_table_find(GBytes *table, uint64_t address, Function *function)
{
    const Header *header = g_bytes_get_data(table, NULL);
    const Entry *entries = (const Entry *)(header + 1);
    const char *texts = (const char *)(entries + header->count);
    const Entry *entry = bsearch(&address, entries, header->count, sizeof *entry, locate);
    if (entry)
        *function = (Function){.name = texts + entry->name,
                               .origin = texts + entry->origin,
                               .start = entry->start,
                               .end = entry->end};
    return entry != NULL;
}
