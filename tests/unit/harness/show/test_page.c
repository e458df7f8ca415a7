#include "tests/support/unit.h"

#include "harness/show/page.h"
#include "tests/support/sample_result.h"

static void add(Profile *profile, const char *name, const char *thread, ThreadState state,
                double weight)
{
    const FrameId frames[] = {profile_add_named_frame(profile, name, "app"),
                              profile_add_named_frame(profile, "main", "app")};
    const Origin origin = {"app", thread, state, 0};
    profile_add_weight(profile, profile_add_stack(profile, origin, frames, 2), weight, 1);
}

static char *render(const Profile *profile, Options options, bool markdown)
{
    options.arguments = (char *[]){"app.profile", NULL};
    g_autoptr(Shown) shown = shown_new(&options, profile, NULL);
    g_autoptr(Page) page = page_of_profile(shown);
    const TextStyle style = text_style_plain();
    GString *out = g_string_new(NULL);
    if (markdown)
        page_write_markdown(out, page);
    else
        page_write_text(out, page, &style);
    return g_string_free(out, FALSE);
}

static void test_runs_and_waiting(void **state)
{
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    for (int run = 0; run < 3; run++) {
        *profile_add_run(profile) = (Run){.wall_ns = 9e6, .lost = 2};
        add(profile, "walk", "io", STATE_RUNNING, 1e6 * (run + 1));
        add(profile, "poll", "io", STATE_WAITING, 7e6);
    }
    g_autofree char *text = render(profile, (Options){0}, false);
    assert_holds(text, "2 ms cpu-clock per run");
    assert_holds(text, "±50%");
    assert_holds(text, "wall 9 ms");
    assert_holds(text, "6 samples lost");
    assert_holds(text, "Waiting: 7 ms per run");
    g_autofree char *waiting = render(profile, (Options){.waiting = true}, false);
    assert_holds(waiting, "poll");
    assert_null(strstr(waiting, "walk"));
}

static void test_threads_pile_up(void **state)
{
    g_autoptr(Profile) profile = profile_new("", UNIT_SAMPLES);
    profile->thread_dump = true;
    add(profile, "read", "reader", STATE_RUNNING, 1);
    add(profile, "lock", "a", STATE_RUNNING, 2);
    add(profile, "lock", "b", STATE_RUNNING, 1);
    g_autofree char *text = render(profile, (Options){0}, false);
    assert_holds(text, "Stack of 3 threads (75%): a, b\n  lock\n  main\n\nStack of 1 thread (");
}

static void test_names_stay_text(void **state)
{
    g_autoptr(Profile) profile = profile_new(HOSTILE, UNIT_SAMPLES);
    profile->thread_dump = true;
    profile_note(profile, "%s", HOSTILE);
    add(profile, HOSTILE, HOSTILE, STATE_RUNNING, 1);
    const Options views[] = {{0}, {.symbol = "*"}, {.by = "thread"}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(views); i++) {
        g_autofree char *text = render(profile, views[i / 2], i % 2);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_null(strpbrk(text, "\033\r"));
        assert_null(strstr(text, "\n::"));
        assert_null(strstr(text, "##["));
        bool in_code = false;
        for (const char *at = text; i % 2 && *at; at++) {
            in_code ^= *at == '`';
            assert_null(strchr(in_code ? "|\n" : "<@", *at));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runs_and_waiting),
        cmocka_unit_test(test_threads_pile_up),
        cmocka_unit_test(test_names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
