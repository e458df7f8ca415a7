#include "analyzers/formats/text_cache.h"

#include "analyzers/base/interner.h"

enum {
    MOST_BYTES = 32 << 20,
    BYTES_PER_ENTRY = 64, /* roughly, besides its text */
};

struct TextCache {
    Interner *texts;
    GArray *values; /* by id of the text */
    size_t value_size;
    size_t bytes;
};

TextCache *text_cache_new(size_t value_size)
{
    TextCache *cache = g_new(TextCache, 1);
    *cache = (TextCache){.texts = interner_new(),
                         .values = g_array_new(FALSE, FALSE, (guint)value_size),
                         .value_size = value_size};
    return cache;
}

void text_cache_free(TextCache *cache)
{
    if (!cache)
        return;
    interner_free(cache->texts);
    g_array_unref(cache->values);
    g_free(cache);
}

const void *text_cache_find(const TextCache *cache, Span text)
{
    const uint32_t id = interner_find(cache->texts, text.text, text.length);
    return id == NO_ID ? NULL : cache->values->data + id * cache->value_size;
}

const void *text_cache_add(TextCache *cache, Span text, const void *value)
{
    if (cache->bytes > MOST_BYTES) {
        interner_free(cache->texts);
        cache->texts = interner_new();
        g_array_set_size(cache->values, 0);
        cache->bytes = 0;
    }
    bool added;
    const uint32_t id = interner_add(cache->texts, text.text, text.length, &added);
    if (added)
        g_array_append_vals(cache->values, value, 1);
    cache->bytes += text.length + BYTES_PER_ENTRY;
    return cache->values->data + id * cache->value_size;
}
