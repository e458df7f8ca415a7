/* The hash by which a linker identifies what it made. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[20];
    uint8_t size; /* 0 where unknown */
} BuildId;

/* Keeps as much of a longer id as the kernel does. */
BuildId build_id_from_bytes(const void *bytes, size_t size);

/* An unknown id matches none. Old versions of perf pad short ids with zeros, which is allowed for.
 */
bool build_id_matches(BuildId one, BuildId other);

/* In hexadecimal, newly allocated. */
char *build_id_text(BuildId id);

BuildId build_id_of_running_kernel(void);
