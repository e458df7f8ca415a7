/* Address ranges, which may nest, searched by bisection. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t low;
    uint64_t high; /* one past the end */
    uint32_t value;
    uint32_t enclosing; /* private */
} Range;

GArray *ranges_new(void);
void ranges_add(GArray *ranges, uint64_t low, uint64_t high, uint32_t value);

/* Call between adding and finding. */
void ranges_sort(GArray *ranges);

/* The innermost range that holds the address, or NULL. Of equal ranges, the one added last. */
const Range *ranges_find(const GArray *ranges, uint64_t address);
