#include "tests/support/unit.h"

#include "analyzers/records/address_memo.h"

static void test_keeps_all_up_to_its_bound_and_then_starts_afresh(void **state)
{
    AddressMemo memo;
    address_memo_init(&memo);
    assert_int_equal(address_memo_find(&memo, 0, 1), NO_ID);
    for (uint32_t i = 0; i < ADDRESS_MEMO_MOST; i++)
        address_memo_add(&memo, i / 2, 1 + i % 2, i);
    for (uint32_t i = 0; i < ADDRESS_MEMO_MOST; i++)
        assert_int_equal(address_memo_find(&memo, i / 2, 1 + i % 2), i);
    assert_int_equal(address_memo_find(&memo, 0, 3), NO_ID);

    address_memo_add(&memo, 0, 3, 7);
    assert_int_equal(address_memo_find(&memo, 0, 3), 7);
    assert_int_equal(address_memo_find(&memo, 0, 1), NO_ID);
    assert_int_equal(memo.count, 1);
    address_memo_clear(&memo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_keeps_all_up_to_its_bound_and_then_starts_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
