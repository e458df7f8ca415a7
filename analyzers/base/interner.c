#include "analyzers/base/interner.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* A stored entry is followed by its bytes; one made for a look-up points at the caller's. */
typedef struct {
    const void *bytes;
    uint32_t size;
    uint32_t id;
} Entry;

struct Interner {
    GHashTable *set;
    GPtrArray *entries;
};

static guint entry_hash(gconstpointer key)
{
    const Entry *entry = key;
    return (guint)XXH3_64bits(entry->bytes, entry->size);
}

static gboolean entry_equal(gconstpointer left, gconstpointer right)
{
    const Entry *a = left;
    const Entry *b = right;
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
}

Interner *interner_new(void)
{
    Interner *interner = g_new(Interner, 1);
    interner->set = g_hash_table_new(entry_hash, entry_equal);
    interner->entries = g_ptr_array_new_with_free_func(g_free);
    return interner;
}

void interner_free(Interner *interner)
{
    if (!interner)
        return;
    g_hash_table_unref(interner->set);
    g_ptr_array_unref(interner->entries);
    g_free(interner);
}

uint32_t interner_find(const Interner *interner, const void *bytes, size_t size)
{
    const Entry wanted = {.bytes = bytes, .size = (uint32_t)size};
    const Entry *found = g_hash_table_lookup(interner->set, &wanted);
    return found ? found->id : NO_ID;
}

uint32_t interner_add(Interner *interner, const void *bytes, size_t size, bool *added)
{
    const uint32_t known = interner_find(interner, bytes, size);
    if (added)
        *added = known == NO_ID;
    if (known != NO_ID)
        return known;

    Entry *entry = g_malloc(sizeof *entry + size + 1);
    char *copy = (char *)(entry + 1);
    if (size > 0)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    *entry = (Entry){.bytes = copy, .size = (uint32_t)size, .id = interner->entries->len};
    g_ptr_array_add(interner->entries, entry);
    g_hash_table_add(interner->set, entry);
    return entry->id;
}

const void *interner_get(const Interner *interner, uint32_t id, size_t *size)
{
    const Entry *entry = g_ptr_array_index(interner->entries, id);
    if (size)
        *size = entry->size;
    return entry->bytes;
}

uint32_t interner_count(const Interner *interner)
{
    return interner->entries->len;
}
