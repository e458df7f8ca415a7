#include "analyzers/formats/native.h"
#include "tests/support/profile_text.h"
#include "tests/support/unit.h"

#include <string.h>

static Profile *example(void)
{
    Profile *profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    const SymbolId leaf = profile_add_symbol(profile, "leaf\xff\n", "app", "leaf.c");
    const FrameId frames[] = {
        profile_add_frame(profile, (Frame){"leaf.h", leaf, 7, 12, 1}),
        profile_add_named_frame(profile, "main", "app"),
    };
    const StackId busy = profile_add_stack(profile, (Origin){"app", "worker", 0, 1}, frames, 2);
    const StackId idle =
        profile_add_stack(profile, (Origin){.state = STATE_WAITING}, frames + 1, 1);
    *profile_add_run(profile) = (Run){.wall_ns = 5, .peak_bytes = 4096, .throttled = 2, .pair = 9};
    profile_add_weight(profile, busy, 0.1, 3);
    profile_add_run(profile);
    profile_add_weight(profile, idle, 40, 1);
    profile_add_weight(profile, busy, 2.9, 4);
    profile_state_inclusive(profile, leaf, 8);
    profile_note(profile, "A note.");
    profile->stacks_estimated = true;
    return profile;
}

static void assert_is_example(const Profile *profile)
{
    assert_non_null(profile);
    assert_stacks(profile, "main;leaf\xff  1.5\n");
    assert_string_equal(profile->event, "cpu-clock");
    assert_string_equal(symbol_at(profile, 0, 0)->file, "leaf.c");
    assert_int_equal(frame_at(profile, 0, 0)->site, 12);
    assert_string_equal(profile_stack(profile, 0)->origin->thread, "worker");
    assert_near(profile_stack(profile, 0)->samples, 7, 0);
    assert_int_equal(profile_stack(profile, 1)->origin->state, STATE_WAITING);
    assert_int_equal(profile_run(profile, 0)->pair, 9);
    assert_near(profile_run(profile, 0)->throttled, 2, 0);
    assert_near(profile_run(profile, 1)->samples, 5, 0);
    assert_near(g_array_index(profile->stated, double, 0), 8, 0);
    assert_true(profile->stacks_estimated && !profile->damaged && has_note(profile, "A note."));
}

static void test_round_trip_keeps_everything(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = example();
    g_autoptr(GBytes) first = native_encode(profile);
    g_autoptr(Profile) copy =
        try_read_bytes(g_bytes_get_data(first, NULL), g_bytes_get_size(first), NULL, NULL);
    assert_is_example(copy);
    g_autoptr(GBytes) second = native_encode(copy);
    assert_true(g_bytes_equal(first, second));
}

static void test_version_1_opens(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile =
        formats_read("tests/fixtures/formats/version-1.profile", NULL, NULL);
    assert_is_example(profile);
}

static void test_newer_version_says_so(void **state G_GNUC_UNUSED)
{
    assert_refused("hotgate profile 2\nanything", "newer hotgate");
}

static void test_no_cut_is_silent(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = example();
    g_autoptr(GBytes) bytes = native_encode(profile);
    for (size_t size = 0; size < g_bytes_get_size(bytes); size++) {
        g_autoptr(Profile) cut = try_read_bytes(g_bytes_get_data(bytes, NULL), size, NULL, NULL);
        assert_true(!cut || cut->damaged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_round_trip_keeps_everything),
        cmocka_unit_test(test_version_1_opens),
        cmocka_unit_test(test_newer_version_says_so),
        cmocka_unit_test(test_no_cut_is_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
