/* Every reader looks up several keys for each line or sample. With GHashTable, which calls back to
 * hash and to compare, and an allocation for each key, that took up to half of their time. */
#include "analyzers/base/interner.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_SLOTS = 16,
    SMALLEST_BLOCK = 256,
    LARGEST_BLOCK = 1 << 20,
};

typedef struct {
    uint64_t size;
    char bytes[];
} Entry;

typedef struct {
    const Entry *entry; /* NULL in a free slot */
    uint32_t hash;
    uint32_t id;
} Slot;

struct Interner {
    Slot *slots; /* open addressing; at least a quarter are free */
    size_t mask;
    const Entry **entries; /* by id */
    uint32_t count;
    GSList *blocks; /* which hold the entries */
    size_t block_size;
    char *spare; /* in the latest block */
    size_t spare_size;
};

uint32_t *no_ids_new(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

static size_t capacity(const Interner *interner)
{
    return (interner->mask + 1) / 4 * 3;
}

static void resize(Interner *interner, size_t slot_count)
{
    g_autofree Slot *old = interner->slots;
    const size_t old_count = old ? interner->mask + 1 : 0;
    interner->slots = g_new0(Slot, slot_count);
    interner->mask = slot_count - 1;
    interner->entries = g_renew(const Entry *, interner->entries, capacity(interner));
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].entry)
            continue;
        size_t index = old[i].hash & interner->mask;
        while (interner->slots[index].entry)
            index = (index + 1) & interner->mask;
        interner->slots[index] = old[i];
    }
}

Interner *interner_new(void)
{
    Interner *interner = g_new0(Interner, 1);
    resize(interner, FIRST_SLOTS);
    return interner;
}

void interner_free(Interner *interner)
{
    if (!interner)
        return;
    g_slist_free_full(interner->blocks, g_free);
    g_free(interner->slots);
    g_free(interner->entries);
    g_free(interner);
}

static uint32_t hash_of(const void *bytes, size_t size)
{
    return (uint32_t)XXH3_64bits(bytes, size);
}

/* The slot that holds the bytes, or the free one where they belong. */
static inline Slot *slot_for(const Interner *interner, const void *bytes, size_t size,
                             uint32_t hash)
{
    for (size_t index = hash & interner->mask;; index = (index + 1) & interner->mask) {
        Slot *slot = &interner->slots[index];
        const Entry *entry = slot->entry;
        if (!entry || (slot->hash == hash && entry->size == size &&
                       (size == 0 || memcmp(entry->bytes, bytes, size) == 0)))
            return slot;
    }
}

static Entry *store(Interner *interner, const void *bytes, size_t size)
{
    const size_t room = sizeof(Entry) + (size / sizeof(Entry) + 1) * sizeof(Entry);
    if (room > interner->spare_size) {
        interner->block_size = CLAMP(2 * interner->block_size, SMALLEST_BLOCK, LARGEST_BLOCK);
        interner->spare_size = MAX(interner->block_size, room);
        interner->spare = g_malloc(interner->spare_size);
        interner->blocks = g_slist_prepend(interner->blocks, interner->spare);
    }
    Entry *entry = (Entry *)interner->spare;
    interner->spare += room;
    interner->spare_size -= room;
    entry->size = size;
    if (size > 0)
        memcpy(entry->bytes, bytes, size);
    entry->bytes[size] = '\0';
    return entry;
}

uint32_t interner_find(const Interner *interner, const void *bytes, size_t size)
{
    const Slot *slot = slot_for(interner, bytes, size, hash_of(bytes, size));
    return slot->entry ? slot->id : NO_ID;
}

uint32_t interner_add(Interner *interner, const void *bytes, size_t size, bool *added)
{
    const uint32_t hash = hash_of(bytes, size);
    Slot *slot = slot_for(interner, bytes, size, hash);
    if (added)
        *added = !slot->entry;
    if (slot->entry)
        return slot->id;

    const uint32_t id = interner->count++;
    *slot = (Slot){store(interner, bytes, size), hash, id};
    interner->entries[id] = slot->entry;
    if (interner->count == capacity(interner))
        resize(interner, 2 * (interner->mask + 1));
    return id;
}

const void *interner_get(const Interner *interner, uint32_t id, size_t *size)
{
    const Entry *entry = interner->entries[id];
    if (size)
        *size = entry->size;
    return entry->bytes;
}

uint32_t interner_count(const Interner *interner)
{
    return interner->count;
}
