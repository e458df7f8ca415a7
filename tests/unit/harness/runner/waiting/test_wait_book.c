#include "tests/support/unit.h"

#include "harness/runner/clock.h"
#include "harness/runner/waiting/wait_book.h"

#define SPACING_NS 1e6

typedef struct {
    BinaryStore *store;
    Profile *profile;
    Recorder *recorder;
    WaitBook *book;
} Desk;

static Desk desk_new(void)
{
    Desk desk = {.store = binary_store_new(true, NULL),
                 .profile = profile_new("cycles", UNIT_COUNT)};
    desk.recorder = recorder_new(desk.store, desk.profile);
    desk.book = wait_book_new(desk.recorder, desk.profile);
    return desk;
}

static void desk_clear(Desk *desk)
{
    wait_book_free(desk->book);
    recorder_free(desk->recorder);
    profile_free(desk->profile);
    binary_store_free(desk->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Desk, desk_clear)

/* A stack that is told from others by the name of its thread. */
static Glimpse glimpse_of(Desk *desk, const char *name)
{
    recorder_rename(desk->recorder, 9, 9, name);
    const Sample sample = {.pid = 9, .tid = 9, .state = STATE_WAITING};
    return (Glimpse){.result = GLIMPSE_SEEN, .trace = recorder_capture(desk->recorder, &sample)};
}

static WaitKind enter(Desk *desk, uint64_t microseconds, const Glimpse *glimpse)
{
    return wait_book_enter(desk->book, &(ActiveThread){.pid = 1, .tid = 1},
                           microseconds * MICROSECOND, glimpse, SPACING_NS);
}

static void end_run(Desk *desk)
{
    g_autoptr(Activity) activity = activity_new(1);
    assert_near(profile_add_run(desk->profile)->samples, 0, 0);
    wait_book_settle(desk->book, activity);
    wait_book_begin_run(desk->book);
}

static double weight_of(const Desk *desk, const char *name)
{
    double weight = 0;
    for (StackId id = 0; id < desk->profile->stacks->len; id++) {
        const Stack *stack = profile_stack(desk->profile, id);
        const SymbolId leaf = profile_stack_symbol(desk->profile, stack, 0);
        assert_int_equal(stack->origin->state, STATE_WAITING);
        assert_near(stack->samples, 0, 0);
        if (g_str_equal(stack->origin->thread, name) ||
            g_str_equal(profile_symbol(desk->profile, leaf)->name, name))
            weight += stack->weight;
    }
    return weight;
}

static void test_waits_of_any_length_get_their_true_share(void **state)
{
    static const char *const names[] = {"brief", "short", "long"};
    static const uint64_t lengths[] = {70, 120, 3000};
    g_auto(Desk) desk = desk_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int kind = 0; kind < 3; kind++) {
        const Glimpse glimpse = glimpse_of(&desk, names[kind]);
        for (int i = 0; i < 20000; i++)
            enter(&desk, lengths[kind],
                  g_rand_double(random) * 1000 < (double)lengths[kind] ? &glimpse : NULL);
    }
    end_run(&desk);
    assert_near(weight_of(&desk, "brief"), 1400e6, 100e6);
    assert_near(weight_of(&desk, "brief") + weight_of(&desk, "short"), 3800e6, 1);
    assert_near(weight_of(&desk, "long"), 60000e6, 1);
}

static void test_an_earlier_run_is_a_witness_for_like_waits_only(void **state)
{
    g_auto(Desk) desk = desk_new();
    Glimpse glimpse = glimpse_of(&desk, "nap");
    glimpse.timed = true;
    enter(&desk, 300, &glimpse);
    end_run(&desk);
    assert_true(enter(&desk, 400, NULL).timed);
    assert_false(enter(&desk, 50000, NULL).timed);
    enter(&desk, 5000, &(Glimpse){.result = GLIMPSE_DENIED});
    end_run(&desk);
    assert_near(weight_of(&desk, "nap"), 700e3, 1);
    assert_near(weight_of(&desk, SYMBOL_UNREADABLE_WAIT) + weight_of(&desk, SYMBOL_UNSAMPLED_WAIT),
                55e6, 1);
    assert_near(weight_of(&desk, SYMBOL_UNSAMPLED_WAIT), 50e6, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_waits_of_any_length_get_their_true_share),
        cmocka_unit_test(test_an_earlier_run_is_a_witness_for_like_waits_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
