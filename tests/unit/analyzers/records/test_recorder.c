#include "tests/support/unit.h"

#include "tests/support/perf_bytes.h"
#include "tests/support/recording.h"

static void map(Recording *recording, int32_t pid, uint64_t start, uint64_t end, const char *path)
{
    recorder_map(recording->recorder, pid,
                 &(Mapping){.start = start, .end = end, .path = path, .executable = true});
}

static TraceId capture(Recording *recording, int32_t pid, int32_t tid, uint64_t address)
{
    const Sample sample = {.pid = pid, .tid = tid, .user = {&address, 1}};
    return recorder_capture(recording->recorder, &sample);
}

static const char *name_at(Recording *recording, int32_t pid, uint64_t address)
{
    const Profile *profile = recording->profile;
    profile_add_run(recording->profile);
    recorder_count(recording->recorder, capture(recording, pid, pid, address), 1, 1);
    recorder_flush(recording->recorder);
    const Cell *cell = &g_array_index(profile->cells, Cell, profile->cells->len - 1);
    const Stack *stack = profile_stack(profile, cell->stack);
    return profile_symbol(profile, profile_stack_symbol(profile, stack, 0))->name;
}

static void test_a_mapping_replaces_only_what_it_covers(void **state)
{
    map(*state, 1, 0x1000, 0x4000, "[old]");
    assert_string_equal(name_at(*state, 1, 0x2000), "[old]");
    map(*state, 1, 0x2000, 0x3000, "[new]");
    assert_string_equal(name_at(*state, 1, 0x1fff), "[old]");
    assert_string_equal(name_at(*state, 1, 0x2000), "[new]");
    assert_string_equal(name_at(*state, 1, 0x3000), "[old]");
    assert_string_equal(name_at(*state, 1, 0x4000), SYMBOL_UNKNOWN);
}

static void test_fork_copies_mappings_and_exec_drops_them(void **state)
{
    Recording *recording = *state;
    recorder_exec(recording->recorder, 1, "shell");
    map(recording, 1, 0x1000, 0x2000, "[inherited]");
    recorder_fork(recording->recorder, 1, 1, 2, 2);
    map(recording, 1, 0x1000, 0x2000, "[later]");
    assert_string_equal(name_at(recording, 2, 0x1000), "[inherited]");
    assert_string_equal(recorder_process_name(recording->recorder, 2), "shell");

    recorder_exec(recording->recorder, 2, "tool");
    assert_string_equal(name_at(recording, 2, 0x1000), SYMBOL_UNKNOWN);
    assert_true(recorder_met_unmapped_code(recording->recorder));
    assert_string_equal(name_at(recording, 1, 0x1000), "[later]");
}

static void test_threads_have_names_of_their_own(void **state)
{
    Recording *recording = *state;
    recorder_exec(recording->recorder, 1, "server");
    recorder_fork(recording->recorder, 1, 1, 1, 2);
    recorder_rename(recording->recorder, 1, 2, "worker");
    recorder_count(recording->recorder, capture(recording, 1, 2, 0), 1, 1);
    recorder_flush(recording->recorder);
    const Origin *origin = profile_stack(recording->profile, 0)->origin;
    assert_string_equal(origin->process, "server");
    assert_string_equal(origin->thread, "worker");
}

static void test_exited_processes_linger_and_then_go(void **state)
{
    Recording *recording = *state;
    recorder_exec(recording->recorder, 1, "make");
    map(recording, 1, 0x1000, 0x2000, "[make]");
    for (int32_t pid = 2; pid <= 5000; pid++) {
        recorder_fork(recording->recorder, 1, 1, pid, pid);
        recorder_exit(recording->recorder, pid, pid);
    }
    assert_string_equal(name_at(recording, 5000, 0x1000), "[make]");
    assert_string_equal(recorder_process_name(recording->recorder, 2), "");
    assert_string_equal(recorder_process_name(recording->recorder, 1), "make");
}

static void test_stacks_are_shared_wherever_code_is_loaded(void **state)
{
    Recording *recording = *state;
    map(recording, 1, 0x1000, 0x2000, "/no/such/library.so");
    map(recording, 2, 0x7000, 0x8000, "/no/such/library.so");
    assert_int_equal(capture(recording, 1, 1, 0x1010), capture(recording, 2, 2, 0x7010));
    const GPtrArray *paths = recorder_code_paths(recording->recorder);
    assert_int_equal(paths->len, 1);
    assert_string_equal(paths->pdata[0], "/no/such/library.so");

    assert_string_equal(name_at(recording, 1, 0x1010), "[library.so]");
    assert_int_equal(recording->profile->notes->len, 1);
    assert_non_null(strstr(recording->profile->notes->pdata[0], "library.so"));
}

static void test_a_warm_up_leaves_nothing(void **state)
{
    Recording *recording = *state;
    recorder_count(recording->recorder, capture(recording, 1, 1, 0), 5, 1);
    recorder_discard(recording->recorder);
    assert_near(recorder_flush(recording->recorder), 0, 0);
    assert_int_equal(recording->profile->stacks->len, 0);
    recorder_count(recording->recorder, capture(recording, 1, 1, 0), 3, 1);
    assert_near(recorder_flush(recording->recorder), 3, 0);
}

static void test_kernel_frames_join_user_frames(void **state)
{
    Recording *recording = *state;
    map(recording, -1, 0x9000, 0xa000, "[kernel.kallsyms]_text");
    map(recording, -1, 0xa000, 0xb000, "/lib/modules/6.1/snd-pcm.ko.xz");
    map(recording, 1, 0x1000, 0x2000, "[caller]");
    map(recording, 1, 0x2000, 0x3000, "[callee]");
    const uint64_t kernel[] = {0xa010, 0x9010};
    const uint64_t user[] = {0x2000, 0x2000, 0x5};
    recorder_sample(
        recording->recorder,
        &(Sample){.pid = 1, .tid = 1, .weight = 2, .kernel = {kernel, 2}, .user = {user, 3}});
    recorder_flush(recording->recorder);
    assert_near(weight_of(recording->profile, "[snd_pcm]<[kernel.kallsyms]<[callee]<[caller]"), 2,
                0);
    assert_true(profile_stack(recording->profile, 0)->origin->truncated);
}

static void test_parses_the_text_of_maps(void **state)
{
    Mapping mapping;
    assert_true(
        proc_maps_parse_line("7f00-8f00 r-xp 00026000 fe:01 1234    /opt/a b.so", &mapping));
    assert_int_equal(mapping.start, 0x7f00);
    assert_int_equal(mapping.end, 0x8f00);
    assert_int_equal(mapping.offset, 0x26000);
    assert_int_equal(mapping.inode, 1234);
    assert_true(mapping.executable);
    assert_string_equal(mapping.path, "/opt/a b.so");
    assert_true(proc_maps_parse_line("7f00-8f00 rw-p 00000000 00:00 0", &mapping));
    assert_false(mapping.executable);
    assert_string_equal(mapping.path, "");
    assert_false(proc_maps_parse_line("7f00-8f00 r-xp 0002", &mapping));
    assert_false(proc_maps_parse_line("Size: 4 kB", &mapping));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(test_a_mapping_replaces_only_what_it_covers),
        RECORDING_TEST(test_fork_copies_mappings_and_exec_drops_them),
        RECORDING_TEST(test_threads_have_names_of_their_own),
        RECORDING_TEST(test_exited_processes_linger_and_then_go),
        RECORDING_TEST(test_stacks_are_shared_wherever_code_is_loaded),
        RECORDING_TEST(test_a_warm_up_leaves_nothing),
        RECORDING_TEST(test_kernel_frames_join_user_frames),
        cmocka_unit_test(test_parses_the_text_of_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
