#include "analyzers/records/address_memo.h"

enum {
    FIRST_SLOTS = 1 << 10,
    GROWTH = 4,
};

static AddressMemo empty_memo(uint32_t slot_count)
{
    return (AddressMemo){.slots = g_new0(MemoSlot, slot_count), .mask = slot_count - 1};
}

void address_memo_init(AddressMemo *memo)
{
    *memo = empty_memo(FIRST_SLOTS);
}

void address_memo_clear(AddressMemo *memo)
{
    g_clear_pointer(&memo->slots, g_free);
}

static void make_room(AddressMemo *memo)
{
    AddressMemo old = *memo;
    const bool grows = old.count < ADDRESS_MEMO_MOST;
    *memo = empty_memo((old.mask + 1) * (grows ? GROWTH : 1));
    for (const MemoSlot *slot = old.slots; grows && slot <= old.slots + old.mask; slot++)
        if (slot->context != 0)
            address_memo_add(memo, slot->address, slot->context, slot->value);
    address_memo_clear(&old);
}

void address_memo_add(AddressMemo *memo, uint64_t address, uint32_t context, uint32_t value)
{
    if (memo->count > memo->mask / 2)
        make_room(memo);
    *address_memo_slot(memo, address, context) = (MemoSlot){address, context, value};
    memo->count++;
}
