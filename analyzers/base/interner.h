/* Gives each distinct byte string a dense id, counting from 0 in order of first appearance. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_ID UINT32_MAX

/* An array of ids that are all NO_ID. Free it with g_free. */
uint32_t *no_ids_new(size_t count);

typedef struct Interner Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interner, interner_free)

/* Makes room for so many in all, which spares the growing. */
void interner_expect(Interner *interner, size_t count);

/* Copies new bytes. A struct used as a key must have no padding. `added` may be NULL. */
uint32_t interner_add(Interner *interner, const void *bytes, size_t size, bool *added);

/* NO_ID when the bytes were never added. */
uint32_t interner_find(const Interner *interner, const void *bytes, size_t size);

/* The copy: 8-byte aligned, followed by a NUL, valid as long as the interner. `size` may be NULL.
 */
const void *interner_get(const Interner *interner, uint32_t id, size_t *size);

uint32_t interner_count(const Interner *interner);
