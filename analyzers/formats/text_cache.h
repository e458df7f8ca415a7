/* Remembers what a piece of text was parsed to. It forgets everything when it grows large, so
 * that input which never repeats takes no more memory than input that does. */
#pragma once

#include "analyzers/formats/text.h"

typedef struct TextCache TextCache;

TextCache *text_cache_new(size_t value_size);
void text_cache_free(TextCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextCache, text_cache_free)

/* NULL for unknown text. Values are valid until the next text_cache_add. */
const void *text_cache_find(const TextCache *cache, Span text);

/* Copies the text and the value, and returns the copy of the value. */
const void *text_cache_add(TextCache *cache, Span text, const void *value);
