/* The one bounds-checked reader of binary input, which is little-endian. A read past the end
 * yields zero or NULL and fails the cursor for good, so check `failed` once, after a run of reads.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed;
} Cursor;

static inline Cursor cursor_over(const void *bytes, size_t size)
{
    return (Cursor){.next = bytes, .left = size};
}

static inline void cursor_fail(Cursor *cursor)
{
    cursor->left = 0;
    cursor->failed = true;
}

/* The next `size` bytes, in place and perhaps unaligned. Also serves to skip them. */
static inline const void *cursor_bytes(Cursor *cursor, uint64_t size)
{
    if (G_UNLIKELY(size > cursor->left)) {
        cursor_fail(cursor);
        return NULL;
    }
    const uint8_t *bytes = cursor->next;
    if (size > 0)
        cursor->next += size;
    cursor->left -= size;
    return bytes;
}

/* As cursor_bytes, for a count that may be large enough to overflow. */
static inline const void *cursor_array(Cursor *cursor, uint64_t count, uint64_t item_size)
{
    uint64_t size;
    return cursor_bytes(cursor, g_uint64_checked_mul(&size, count, item_size) ? size : UINT64_MAX);
}

/* The next `size` bytes as a cursor of their own, which has failed if they are not all there. */
static inline Cursor cursor_part(Cursor *cursor, uint64_t size)
{
    const void *bytes = cursor_bytes(cursor, size);
    return cursor->failed ? (Cursor){.failed = true} : cursor_over(bytes, size);
}

/* An integer of at most eight bytes. */
static inline uint64_t cursor_unsigned(Cursor *cursor, size_t size)
{
    uint64_t value = 0;
    const void *bytes = cursor_bytes(cursor, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return GUINT64_FROM_LE(value);
}

static inline uint8_t cursor_u8(Cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, sizeof(uint8_t));
}

static inline uint16_t cursor_u16(Cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, sizeof(uint16_t));
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, sizeof(uint32_t));
}

static inline int32_t cursor_i32(Cursor *cursor)
{
    return (int32_t)cursor_u32(cursor);
}

static inline uint64_t cursor_u64(Cursor *cursor)
{
    return cursor_unsigned(cursor, sizeof(uint64_t));
}

/* A text that ends in a NUL, in place; "" when there is no NUL. */
static inline const char *cursor_text(Cursor *cursor)
{
    const uint8_t *end = cursor->left > 0 ? memchr(cursor->next, '\0', cursor->left) : NULL;
    if (!end) {
        cursor_fail(cursor);
        return "";
    }
    return cursor_bytes(cursor, (size_t)(end - cursor->next) + 1);
}
