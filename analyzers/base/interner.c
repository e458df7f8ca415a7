/* Every reader looks up several keys for each line or sample. With GHashTable, which calls back to
 * hash and to compare, and an allocation for each key, that took up to half of their time. */
#include "analyzers/base/interner.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_SLOTS = 16,
    SMALLEST_BLOCK = 256,
    LARGEST_BLOCK = 2 << 20,
};

typedef struct {
    uint64_t size;
    char bytes[];
} Entry;

typedef struct {
    uint32_t hash;
    uint32_t number; /* the id plus one; 0 in a free slot */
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
    /* Unlike calloc, this spares each page a fault for the read before the one for the write. */
    interner->slots = memset(g_new(Slot, slot_count), 0, slot_count * sizeof(Slot));
    interner->mask = slot_count - 1;
    interner->entries = g_renew(const Entry *, interner->entries, capacity(interner));
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].number == 0)
            continue;
        size_t index = old[i].hash & interner->mask;
        while (interner->slots[index].number != 0)
            index = (index + 1) & interner->mask;
        interner->slots[index] = old[i];
    }
}

void interner_expect(Interner *interner, size_t count)
{
    if (count >= capacity(interner))
        resize(interner, (size_t)1 << g_bit_storage(count / 3 * 4 + 4));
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
        if (slot->number == 0)
            return slot;
        if (slot->hash != hash)
            continue;
        const Entry *entry = interner->entries[slot->number - 1];
        if (entry->size == size && (size == 0 || memcmp(entry->bytes, bytes, size) == 0))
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
    return slot->number != 0 ? slot->number - 1 : NO_ID;
}

uint32_t interner_add(Interner *interner, const void *bytes, size_t size, bool *added)
{
    const uint32_t hash = hash_of(bytes, size);
    Slot *slot = slot_for(interner, bytes, size, hash);
    if (added)
        *added = slot->number == 0;
    if (slot->number != 0)
        return slot->number - 1;

    const uint32_t id = interner->count++;
    *slot = (Slot){hash, id + 1};
    interner->entries[id] = store(interner, bytes, size);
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
