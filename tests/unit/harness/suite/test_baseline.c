#include "harness/suite/baseline.h"

#include "analyzers/base/error.h"
#include "harness/suite/machine.h"
#include "harness/text/texts.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#define STORED "baselines/w/box.json"

static Measurement *measure(const Profile *profile)
{
    Measurement *measurement = g_new(Measurement, 1);
    *measurement = (Measurement){g_strdup("box"),
                                 g_strdup("0123"),
                                 {g_strdup("perf"), g_strdup("cpu-clock"), 5000, true},
                                 costs_from_profile(profile, &(CostView){0}),
                                 costs_from_profile(profile, &(CostView){.state = STATE_WAITING}),
                                 NULL};
    return measurement;
}

/* main calls two functions called helper, one of them inlined, and waits. */
static Measurement *small(bool exact, double weight)
{
    g_autofree char *root = g_get_current_dir();
    g_autofree char *own = g_build_filename(root, "build/../src/main.c", NULL);
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    profile->exact = exact;
    profile_note(profile, "see /home/secret");
    const SymbolId outer = profile_add_symbol(profile, "main", "/home/secret/app", own);
    const SymbolId one = profile_add_symbol(profile, "helper", "app", "/home/secret/a/util.h");
    const SymbolId two = profile_add_symbol(profile, "helper", "app", "/home/secret/b/util.h");
    const FrameId caller = profile_add_frame(profile, (Frame){own, outer, 12, 0, 0});
    const FrameId first[] = {
        profile_add_frame(profile, (Frame){"/home/secret/x.inc", one, 7, 0, 1}), caller};
    const FrameId second[] = {profile_add_frame(profile, (Frame){NULL, two, 0, 0, 0}),
                              profile_add_frame(profile, (Frame){NULL, outer, 0, 77, 0})};
    for (int run = 0; run < 3; run++) {
        *profile_add_run(profile) =
            (Run){.wall_ns = 9e6 + run, .peak_bytes = 4096, .queued_ns = 2.5};
        profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, first, 2),
                           weight * (run + 1), 10);
        profile_add_weight(profile, profile_add_stack(profile, (Origin){.truncated = 1}, second, 2),
                           1e6, 5);
        profile_add_weight(profile,
                           profile_add_stack(profile, (Origin){.state = STATE_WAITING}, &caller, 1),
                           2e6, 1);
    }
    return measure(profile);
}

static Measurement *round_trip(const Measurement *measurement)
{
    g_autofree char *root = g_get_current_dir();
    g_autoptr(GError) error = NULL;
    if (!baseline_store(root, "w", measurement, &error))
        fail_msg("%s", error->message);
    return baseline_load(root, "w", "box", NULL);
}

static void assert_small(const Measurement *loaded)
{
    assert_non_null(loaded);
    assert_string_equal(loaded->work_hash, "0123");
    assert_true(loaded->sampling.rate_hz == 5000 && loaded->sampling.kernel_visible);
    const CostVector *costs = loaded->running;
    assert_int_equal(costs->symbol_count, 3);
    assert_near(costs->samples, 45, 0);
    assert_near(costs->batches[2].mean.wall_ns, 9e6 + 2, 0);
    assert_near(costs->batches[2].mean.queued_ns, 2.5, 0);
    assert_near(costs->symbols[0].self_by_batch[2], 3 * 1234567, 100);
    assert_near(costs->symbols[2].inclusive, 2 * 1234567 + 1e6, 100);
    assert_string_equal(profile_symbol(costs->table, 2)->file, "src/main.c");
    const Stack *cut = profile_stack(costs->table, 0);
    assert_true(cut->origin->truncated && profile_frame(costs->table, cut->frames[1])->site == 77);
    const Stack *whole = profile_stack(costs->table, 1);
    const Frame *leaf = profile_frame(costs->table, whole->frames[0]);
    assert_true(leaf->inlined && leaf->line == 7 && g_str_equal(leaf->file, "x.inc"));
    assert_near(whole->weight, 2 * 1234567, 100);
    assert_near(loaded->waiting->total, 2e6, 100);
}

static void a_baseline_keeps_the_figures_and_no_private_path(void **state)
{
    g_autoptr(Measurement) measurement = small(false, 1234567);
    g_autoptr(Measurement) loaded = round_trip(measurement);
    assert_small(loaded);
    scratch_run("! grep -e secret -e '\"/' " STORED " && [ \"$(ls -A baselines/w)\" = box.json ]");
}

static void format_version_1_still_opens(void **state)
{
    g_autofree char *text = NULL;
    gsize size;
    assert_true(g_file_get_contents("tests/fixtures/baselines/version-1.json", &text, &size, NULL));
    g_autoptr(Measurement) loaded = baseline_parse(text, size, "fixture", NULL);
    assert_small(loaded);
}

static void exact_counts_stay_exact(void **state)
{
    g_autoptr(Measurement) measurement = small(true, 123456789012347);
    g_autoptr(Measurement) loaded = round_trip(measurement);
    assert_true(loaded->running->table->exact);
    assert_near(loaded->running->symbols[0].self_by_batch[0], 123456789012347, 0);
}

static void a_large_program_with_long_names_fits(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Profile) profile = profile_new("cpu-clock", UNIT_NANOSECONDS);
    for (int run = 0; run < 40; run++) {
        profile_add_run(profile);
        for (int sample = 0; sample < 100; sample++) {
            FrameId frames[12];
            for (size_t level = 0; level < G_N_ELEMENTS(frames); level++) {
                g_autofree char *name =
                    g_strdup_printf("long_%0300d", (int)pow(2000, g_rand_double(random)));
                frames[level] = profile_add_named_frame(profile, name, "app");
            }
            profile_add_weight(profile, profile_add_stack(profile, (Origin){0}, frames, 12),
                               g_rand_double_range(random, 1e5, 1e7), 1);
        }
    }
    g_autoptr(Measurement) measurement = measure(profile);
    g_autoptr(Measurement) loaded = round_trip(measurement);
    scratch_run("[ $(wc -c < " STORED ") -lt 100000 ]");
    assert_near(loaded->running->total / measurement->running->total, 1, 1e-3);
    assert_true(loaded->running->runs == 40 && loaded->running->pruned_below > 0);
}

static void damage_is_told_from_absence(void **state)
{
    static const char *const cases[][2] = {
        {"s/\"version\": 1/\"version\": 2, \"more\": 1/", "version 2 is newer"},
        {"3i<<<<<<< HEAD", "box.json:3: merge conflict"},
        {"$d", "cut off"},
        {"3p", "box.json:4: duplicate object key"},
        {"s/\"rate\": .*/\"rate\": \"fast\",/", "\"sampling\": \"rate\": must be a number"},
        {"/util.h (2)/d", "list of 3 symbols"},
        {"s/util.h (2)/util.h/", "listed twice"},
        {"s/\"self\"/\"slef\"/", "did you mean 'self'?"},
        {"s/\"self\":\\[/&-/", "row 1: \"self\": must be a number from 0"},
        {"s/\"self\":\\[/&1,/", "list of 3 numbers"},
        {"s/\"runs\": \\[1/\"runs\": [0/", "at least one run"},
        {"s/\"symbol\": \\[/&9/", "\"frames\": \"symbol\""},
        {"s/\"frame\": \\[0/\"frame\": [4/", "\"stacks\": \"frame\""},
        {"s/\"up\": \\[0/\"up\": [1/", "before the first"},
        {"s/\"files\": .*/\"files\": [],/", "\"frames\": \"file\""},
        {"s/\"box\"/\"..\"/", "\"machine\""},
    };
    GError *error = NULL;
    assert_null(baseline_load(".", "w", "box", &error));
    assert_int_equal(error->code, ERROR_UNAVAILABLE);
    g_clear_error(&error);
    g_autoptr(Measurement) measurement = small(false, 1234567);
    measurement_free(round_trip(measurement));
    scratch_run("cp " STORED " whole");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_run("sed '%s' whole > " STORED, cases[i][0]);
        assert_null(baseline_load(".", "w", "box", &error));
        assert_int_equal(error->code, ERROR_INPUT);
        assert_error_says(&error, cases[i][1]);
    }
}

static void machines_and_orphans_are_listed(void **state)
{
    g_autoptr(Measurement) measurement = small(false, 1e6);
    measurement_free(round_trip(measurement));
    g_autofree char *ours = machine_name(&measurement->sampling);
    scratch_run(
        "mkdir workloads baselines/gone baselines/empty; touch workloads/w.json baselines/README;"
        "cp " STORED " baselines/gone/%s.json; cp " STORED " baselines/w/other.json",
        ours);
    g_auto(GStrv) others = baseline_machines(".", "w", "box");
    assert_true(g_strv_equal((const char *const *)others, WORDS("other")));
    g_auto(GStrv) orphans = baseline_orphans(".");
    assert_true(g_strv_equal((const char *const *)orphans, WORDS("gone")));
    g_autoptr(Measurement) renamed = baseline_load(".", "w", "other", NULL);
    assert_string_equal(renamed->machine, "other");
    GError *error = NULL;
    assert_null(baseline_load(".", "gone", ours, &error));
    assert_error_says(&error, "recorded on another machine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_baseline_keeps_the_figures_and_no_private_path),
        cmocka_unit_test(format_version_1_still_opens),
        scratch_test(exact_counts_stay_exact),
        scratch_test(a_large_program_with_long_names_fits),
        scratch_test(damage_is_told_from_absence),
        scratch_test(machines_and_orphans_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
