#include "tests/support/unit.h"

#include "analyzers/base/error.h"
#include "analyzers/profile/costs.h"
#include "harness/runner/runner.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Runner *runner;
    char *root;
    Workload *workloads[2];
    Subject subjects[2];
    uint32_t subject_count;
    uint32_t rounds;
    GError *error;
} Bench;

static char **script(const char *text)
{
    return g_strdupv((char *[]){"sh", "-c", (char *)text, NULL});
}

static Workload *add_subject(Bench *bench, const char *text)
{
    Workload *workload = workload_new("test", (const char *[]){"sh", "-c", text, NULL});
    bench->workloads[bench->subject_count] = workload;
    bench->subjects[bench->subject_count++] = (Subject){.workload = workload, .root = bench->root};
    return workload;
}

static bool wants_more(void *context, const Progress *progress)
{
    return progress->rounds < ((Bench *)context)->rounds;
}

static bool measure(Bench *bench, uint32_t rounds, bool in_earnest)
{
    Sampling sampling = {0};
    if (!runner_choose_sampling(bench->runner, bench->workloads[0], &(Sampling){0}, &sampling,
                                &bench->error)) {
        print_message("%s\n", bench->error->message);
        skip();
    }
    bench->rounds = rounds;
    const Plan plan = {"test",
                       bench->subjects,
                       bench->subject_count,
                       &sampling,
                       .warm_up = in_earnest,
                       .reference = in_earnest,
                       .wants_more = wants_more,
                       .context = bench};
    const bool measured = runner_measure(bench->runner, &plan, &bench->error);
    sampling_clear(&sampling);
    return measured;
}

static char *read_log(const Bench *bench)
{
    g_autofree char *path = g_build_filename(bench->root, "log", NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strchomp(text);
}

static void assert_log(const Bench *bench, const char *expected)
{
    g_autofree char *log = read_log(bench);
    assert_string_equal(log, expected);
}

static void assert_error(const Bench *bench, ErrorCode code, const char *text)
{
    assert_int_equal(bench->error->code, code);
    if (!strstr(bench->error->message, text))
        fail_msg("\"%s\" lacks \"%s\"", bench->error->message, text);
}

static int set_up(void **state)
{
    Bench *bench = *state = g_new0(Bench, 1);
    bench->runner = runner_start(NULL);
    bench->root = g_dir_make_tmp("runner é XXXXXX", NULL);
    return bench->runner && bench->root ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

static int tear_down(void **state)
{
    Bench *bench = *state;
    for (uint32_t i = 0; i < bench->subject_count; i++) {
        workload_free(bench->workloads[i]);
        profile_free(bench->subjects[i].profile);
        g_clear_pointer(&bench->subjects[i].executed, g_ptr_array_unref);
    }
    runner_free(bench->runner);
    nftw(bench->root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    g_clear_error(&bench->error);
    g_free(bench->root);
    g_free(bench);
    return 0;
}

static void test_subjects_alternate_in_balanced_blocks(void **state)
{
    Bench *bench = *state;
    add_subject(bench, "printf a >>log");
    add_subject(bench, "printf b >>log");
    assert_true(measure(bench, 12, true));
    g_autofree char *log = read_log(bench);
    assert_true(g_regex_match_simple("^(ab|ba)(abba|baab){6}$", log, 0, 0));

    const Profile *profile = bench->subjects[1].profile;
    assert_int_equal(profile->runs->len, 12);
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){0});
    for (uint32_t i = 0; i < 12; i++) {
        const Run *run = profile_run(profile, i);
        assert_int_equal(run->pair, i);
        assert_true(run->reference_ns > 0 && run->peak_bytes > 0 && run->queued_ns < run->wall_ns);
        assert_near(costs->batches[i].total, run->user_ns + run->system_ns, 1);
    }
}

static void test_a_long_first_run_counts(void **state)
{
    Bench *bench = *state;
    add_subject(bench, "printf a >>log; sleep 2");
    assert_true(measure(bench, 1, true));
    assert_log(bench, "a");
    const Run *run = profile_run(bench->subjects[0].profile, 0);
    assert_true(run->wall_ns - run->queued_ns > 1.9e9);
}

static void test_processes_last_as_long_as_their_step_asks(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(
        bench, "kill -0 $(cat server helper) && printf c >>log; sleep 60 & echo $! >stray");
    workload->setup = script("sleep 60 & echo $! >server; printf s >>log");
    workload->prepare = script("kill -0 $(cat helper) || kill -0 $(cat stray) || printf p >>log;"
                               "sleep 60 & echo $! >helper");
    workload->teardown =
        script("kill -0 $(cat server) && printf t >>log; cp log steps; cp server log");
    assert_true(measure(bench, 2, false));
    g_autofree char *server = read_log(bench);
    assert_int_equal(kill((pid_t)strtol(server, NULL, 10), 0), -1);
    workload->build = script("cp steps log");
    assert_true(runner_build(bench->runner, workload, bench->root, NULL));
    assert_log(bench, "spcpct");
}

static void test_the_command_gets_its_surroundings(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(bench, "");
    g_strfreev(workload->command);
    workload->command = g_strsplit("tool", " ", 0);
    workload->build = script("mkdir -p in/bin && echo 1,200 >in/count && cd in/bin &&"
                             "echo 'echo $WORD ${PWD##*/} >../log; echo did $(cat)' >tool &&"
                             "chmod +x tool; [ ! -e built ] && touch built");
    workload->directory = g_strdup("in");
    workload->stdin_path = g_strdup("count");
    workload->env = g_strsplit("WORD=a=b PATH=bin:/usr/bin:/bin", " ", 0);
    workload->operations = g_strdup("^did (\\S+)");
    for (int i = 0; i < 2; i++)
        assert_true(runner_build(bench->runner, workload, bench->root, NULL));
    assert_true(measure(bench, 1, false));
    assert_log(bench, "a=b in");
    assert_near(profile_run(bench->subjects[0].profile, 0)->operations, 1200, 0);
}

static void test_operations_are_counted_in_all_the_output(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(bench, "echo did 1; yes | head -c 3000000; echo did 2");
    workload->operations = g_strdup("^did (\\S+)");
    assert_true(measure(bench, 1, false));
    assert_near(profile_run(bench->subjects[0].profile, 0)->operations, 3, 0);
}

static void test_operations_in_too_much_output_are_refused(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(bench, "echo did 1; yes | head -c 17000000; echo did 2");
    workload->operations = g_strdup("^did (\\S+)");
    assert_false(measure(bench, 1, false));
    assert_non_null(strstr(bench->error->message, "more than the 16 MiB"));
}

static void test_a_timeout_blames_its_subject_and_tears_down(void **state)
{
    Bench *bench = *state;
    add_subject(bench, "true")->teardown = script("printf a >>log");
    Workload *slow = add_subject(bench, "sleep 60");
    slow->timeout_seconds = 0.05;
    slow->teardown = script("printf b >>log; false");
    assert_false(measure(bench, 1, false));
    assert_error(bench, ERROR_WORKLOAD, "timed out after 0.05 s");
    assert_error(bench, ERROR_WORKLOAD, "\nthen teardown");
    assert_true(bench->subjects[1].failed && !bench->subjects[0].failed);
    assert_log(bench, "ba");
}

static void test_an_interruption_tears_down(void **state)
{
    Bench *bench = *state;
    g_autofree char *command = g_strdup_printf("kill -INT %d; sleep 60", getpid());
    add_subject(bench, command)->teardown = script("printf t >>log");
    assert_false(measure(bench, 1, false));
    assert_error(bench, ERROR_INTERRUPTED, "SIGINT");
    assert_int_equal(runner_interruption(bench->runner), SIGINT);
    assert_log(bench, "t");
}

static void test_an_unmet_requirement_explains_itself(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(bench, "true");
    workload->requires = script("echo needs a teapot; false");
    assert_false(runner_check_requirements(bench->runner, workload, bench->root, &bench->error));
    assert_int_equal(bench->error->code, ERROR_UNAVAILABLE);
    assert_string_equal(bench->error->message, "needs a teapot");
}

static void test_the_system_scope_keeps_only_chosen_processes(void **state)
{
    Bench *bench = *state;
    Workload *workload = add_subject(bench, "sleep 0.3");
    g_autofree char *name = g_strdup_printf("spin%d", getpid());
    g_autofree char *setup =
        g_strdup_printf("cp /bin/sh %s; ./%s -c 'while :; do :; done' &", name, name);
    workload->scope = SCOPE_SYSTEM;
    workload->setup = script(setup);
    workload->processes = g_strsplit(name, " ", 0);
    assert_true(measure(bench, 1, false));
    const Profile *profile = bench->subjects[0].profile;
    assert_true(profile->stacks->len > 0);
    for (StackId id = 0; id < profile->stacks->len; id++)
        assert_string_equal(profile_stack(profile, id)->origin->process, name);
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(test_subjects_alternate_in_balanced_blocks),
        BENCH_TEST(test_a_long_first_run_counts),
        BENCH_TEST(test_processes_last_as_long_as_their_step_asks),
        BENCH_TEST(test_the_command_gets_its_surroundings),
        BENCH_TEST(test_operations_are_counted_in_all_the_output),
        BENCH_TEST(test_operations_in_too_much_output_are_refused),
        BENCH_TEST(test_a_timeout_blames_its_subject_and_tears_down),
        BENCH_TEST(test_an_interruption_tears_down),
        BENCH_TEST(test_an_unmet_requirement_explains_itself),
        BENCH_TEST(test_the_system_scope_keeps_only_chosen_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
