#include "analyzers/symbols/ranges.h"

#define NO_RANGE UINT32_MAX

GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Range));
}

void ranges_add(GArray *ranges, uint64_t low, uint64_t high, uint32_t value)
{
    const Range range = {low, high, value, NO_RANGE};
    if (low < high)
        g_array_append_val(ranges, range);
}

static int outermost_first(const void *left, const void *right)
{
    const Range *one = left;
    const Range *other = right;
    if (one->low != other->low)
        return one->low < other->low ? -1 : 1;
    return (one->high < other->high) - (one->high > other->high);
}

/* From a range that starts at or before the address, outwards to one that reaches it. */
static uint32_t reaching(const GArray *ranges, uint32_t index, uint64_t address)
{
    while (index != NO_RANGE && g_array_index(ranges, Range, index).high <= address)
        index = g_array_index(ranges, Range, index).enclosing;
    return index;
}

void ranges_sort(GArray *ranges)
{
    Range *all = (Range *)ranges->data;
    for (uint32_t i = 1; i < ranges->len; i++) {
        if (outermost_first(&all[i - 1], &all[i]) > 0) {
            g_array_sort(ranges, outermost_first); /* stable */
            break;
        }
    }
    for (uint32_t i = 0; i < ranges->len; i++)
        all[i].enclosing = reaching(ranges, i > 0 ? i - 1 : NO_RANGE, all[i].low);
}

const Range *ranges_find(const GArray *ranges, uint64_t address)
{
    uint32_t after = 0;
    for (uint32_t end = ranges->len; after < end;) {
        const uint32_t middle = after + (end - after) / 2;
        if (g_array_index(ranges, Range, middle).low <= address)
            after = middle + 1;
        else
            end = middle;
    }
    const uint32_t index = reaching(ranges, after > 0 ? after - 1 : NO_RANGE, address);
    return index == NO_RANGE ? NULL : &g_array_index(ranges, Range, index);
}
