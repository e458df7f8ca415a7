#include "tests/support/unit.h"

#include "analyzers/formats/pprof.h"
#include "tests/support/profile_text.h"

/* Spelt out, so that the field numbers are not taken on trust from pprof.proto. */
static const char BYTES[] =
    "\x0a\x04\x08\x01\x10\x02"                                         /* objects, count */
    "\x0a\x04\x08\x03\x10\x04"                                         /* space, bytes */
    "\x12\x0e\x0a\x02\x07\x09\x12\x02\x03\x40\x1a\x04\x08\x08\x10\x09" /* locations 7, 9: 3, 64 */
    "\x1a\x04\x08\x01\x28\x07"                                         /* mapping 1 */
    "\x22\x10\x08\x07\x10\x01\x22\x04\x08\x01\x10\x0c\x22\x04\x08\x02\x10\x22" /* location 7 */
    "\x22\x04\x08\x09\x10\x01" /* location 9, unnamed */
    "\x2a\x04\x08\x01\x10\x05" /* function 1 */
    "\x2a\x04\x08\x02\x18\x06" /* function 2, by linker name */
    "\x32\x00\x32\x07objects\x32\x05"
    "count\x32\x05space\x32\x05"
    "bytes\x32\x04next\x32\x04walk\x32\x08/bin/app\x32\x06thread\x32\x02io"
    "\x70\x01"; /* the default */

static void test_reading(void **state)
{
    g_autoptr(Profile) profile = try_read_bytes(BYTES, sizeof BYTES - 1, NULL, NULL);
    assert_stacks(profile, "[app];walk;next 3\n");
    assert_string_equal(profile->event, "objects");
    assert_true(frame_at(profile, 0, 0)->inlined && !frame_at(profile, 0, 1)->inlined);
    assert_int_equal(frame_at(profile, 0, 0)->line, 12);
    assert_string_equal(profile_stack(profile, 0)->origin->thread, "io");
    assert_false(profile->damaged);

    g_autoptr(Profile) last = try_read_bytes(BYTES, sizeof BYTES - 3, NULL, NULL);
    assert_stacks(last, "[app];walk;next 64\n");
    assert_string_equal(last->unit, "bytes");
}

static void test_no_cut_passes_for_whole(void **state)
{
    for (size_t size = 1; size < sizeof BYTES - 3; size++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Profile) profile = try_read_bytes(BYTES, size, NULL, &error);
        assert_true(error || profile->damaged);
    }
}

static Profile *round_trip(const Profile *profile)
{
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){.exact_names = true});
    g_autoptr(GString) out = g_string_new(NULL);
    assert_true(pprof_write(costs, out, NULL));
    return try_read_bytes(out->str, out->len, NULL, NULL);
}

static void test_round_trip(void **state)
{
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    const SymbolId next = profile_add_symbol(profile, "next", "app", "tree.c");
    const FrameId frames[] = {
        profile_add_frame(profile,
                          (Frame){.file = "tree.c", .symbol = next, .line = 8, .inlined = 1}),
        profile_add_named_frame(profile, "walk", "app")};
    const Origin origin = {"server", "io", STATE_RUNNING, 1};
    profile_add_weight(profile, profile_add_stack(profile, origin, frames, 2), 5e9, 7);
    profile->damaged = true;

    g_autoptr(Profile) copy = round_trip(profile);
    assert_stacks(copy, "walk;next 5000000000\n");
    assert_string_equal(copy->event, "cpu-clock");
    assert_string_equal(copy->unit, UNIT_NANOSECONDS);
    assert_true(copy->damaged);
    const Stack *stack = profile_stack(copy, 0);
    assert_near(stack->samples, 7, 0);
    assert_string_equal(stack->origin->process, "server");
    assert_true(stack->origin->truncated && frame_at(copy, 0, 0)->inlined);
    assert_int_equal(frame_at(copy, 0, 0)->line, 8);
    assert_string_equal(symbol_at(copy, 0, 0)->object, "app");
}

static void test_fractions_survive(void **state)
{
    g_autoptr(Profile) profile = read_text("# Overhead  Symbol\n 99.99%  [.] f\n 0.01%  [.] g\n");
    g_autoptr(Profile) copy = round_trip(profile);
    assert_stacks(copy, "f 99.99\ng 0.01\n");
    assert_string_equal(copy->unit, UNIT_PERCENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reading),
        cmocka_unit_test(test_no_cut_passes_for_whole),
        cmocka_unit_test(test_round_trip),
        cmocka_unit_test(test_fractions_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
