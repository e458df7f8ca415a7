#include "tests/support/unit.h"

#include "analyzers/base/cursor.h"

static void test_reads_little_endian_values_in_turn(void **state)
{
    Cursor cursor = cursor_over("\x01\x02\x03\xfe\xff\xff\xffhi", 10);
    assert_int_equal(cursor_u8(&cursor), 1);
    assert_int_equal(cursor_u16(&cursor), 0x302);
    assert_int_equal(cursor_i32(&cursor), -2);
    assert_string_equal(cursor_text(&cursor), "hi");
    assert_int_equal(cursor.left, 0);
    assert_false(cursor.failed);
}

static void test_a_failure_sticks(void **state)
{
    Cursor cursor = cursor_over("abc", 3);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor_part(&cursor, 0).failed);

    cursor = cursor_over("abc", 3);
    assert_string_equal(cursor_text(&cursor), "");
    assert_true(cursor.failed);

    cursor = cursor_over("abc", 3);
    assert_null(cursor_array(&cursor, UINT64_C(1) << 61, 8));
    assert_true(cursor.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reads_little_endian_values_in_turn),
        cmocka_unit_test(test_a_failure_sticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
