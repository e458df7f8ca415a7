#include "analyzers/base/interner.h"
#include "tests/support/unit.h"

#include <string.h>

static void test_ids_count_from_zero_and_keys_are_bytes(void **state)
{
    g_autoptr(Interner) interner = interner_new();
    bool added;
    assert_int_equal(interner_find(interner, "", 0), NO_ID);
    assert_int_equal(interner_add(interner, "a\0b", 3, &added), 0);
    assert_true(added);
    assert_int_equal(interner_add(interner, "a\0c", 3, NULL), 1);
    assert_int_equal(interner_add(interner, "a", 1, NULL), 2);
    assert_int_equal(interner_add(interner, NULL, 0, NULL), 3);
    assert_int_equal(interner_add(interner, "a\0b", 3, &added), 0);
    assert_false(added);
    assert_int_equal(interner_find(interner, "", 0), 3);
    assert_int_equal(interner_find(interner, "a", 2), NO_ID);
    assert_int_equal(interner_count(interner), 4);
}

static void test_copies_stay_in_place_as_the_table_grows(void **state)
{
    enum {
        KEYS = 50000,
        HUGE_SIZE = 3 << 20
    };
    g_autoptr(Interner) interner = interner_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autofree const char **copies = g_new(const char *, KEYS);
    for (uint32_t id = 0; id < KEYS; id++) {
        const int width = id % 20000 == 7 ? HUGE_SIZE : g_rand_int_range(random, 1, 40);
        char *key = g_strdup_printf("%*u", width, id);
        g_ptr_array_add(keys, key);
        assert_int_equal(interner_add(interner, key, strlen(key), NULL), id);
        copies[id] = interner_get(interner, id, NULL);
    }
    for (uint32_t id = 0; id < KEYS; id++) {
        size_t size;
        assert_ptr_equal(interner_get(interner, id, &size), copies[id]);
        assert_int_equal((uintptr_t)copies[id] % 8, 0);
        assert_string_equal(copies[id], keys->pdata[id]);
        assert_int_equal(interner_find(interner, keys->pdata[id], size), id);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ids_count_from_zero_and_keys_are_bytes),
        cmocka_unit_test(test_copies_stay_in_place_as_the_table_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
