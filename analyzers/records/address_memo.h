/* Remembers a number for an address in a context, for look-ups that every sample makes. Unlike an
 * interner it reads one place in memory, and it forgets everything rather than outgrow a bound. */
#pragma once

#include "analyzers/base/interner.h"

enum {
    ADDRESS_MEMO_MOST = 1 << 17
};

typedef struct {
    uint64_t address;
    uint32_t context; /* 0 in a free slot */
    uint32_t value;
} MemoSlot;

typedef struct {
    MemoSlot *slots; /* open addressing; at least half are free */
    uint32_t mask;
    uint32_t count;
} AddressMemo;

void address_memo_init(AddressMemo *memo);
void address_memo_clear(AddressMemo *memo);

/* For an address that it lacks. `context` is not 0. */
void address_memo_add(AddressMemo *memo, uint64_t address, uint32_t context, uint32_t value);

static inline uint32_t address_memo_hash(uint64_t address, uint32_t context)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((address + ((uint64_t)context << 24)) * golden_ratio >> 45);
}

static inline void address_memo_prefetch(const AddressMemo *memo, uint64_t address,
                                         uint32_t context)
{
    __builtin_prefetch(&memo->slots[address_memo_hash(address, context) & memo->mask]);
}

/* The slot that holds the address, or the free one where it belongs. */
static inline MemoSlot *address_memo_slot(const AddressMemo *memo, uint64_t address,
                                          uint32_t context)
{
    for (uint32_t index = address_memo_hash(address, context);; index++) {
        MemoSlot *slot = &memo->slots[index & memo->mask];
        if (G_LIKELY(slot->address == address && slot->context == context) || slot->context == 0)
            return slot;
    }
}

/* NO_ID where it is not known. */
static inline uint32_t address_memo_find(const AddressMemo *memo, uint64_t address,
                                         uint32_t context)
{
    const MemoSlot *slot = address_memo_slot(memo, address, context);
    return slot->context != 0 ? slot->value : NO_ID;
}
