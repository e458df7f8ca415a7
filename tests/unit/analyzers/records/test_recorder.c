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

static char *describe_stacks(const Profile *profile)
{
    GString *text = g_string_new(NULL);
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        g_string_append_printf(
            text, "%s %s %s %g %g\n", stack->origin->process, stack->origin->thread,
            profile_symbol(profile, profile_stack_symbol(profile, stack, 0))->name, stack->weight,
            stack->samples);
    }
    return g_string_free(text, FALSE);
}

static void change_something(Recorder *recorder, GRand *chance, int32_t pid, int32_t tid)
{
    static const char *const names[] = {"[a]", "[b]", "[c]", "[d]", "[e]", "[f]"};
    const char *name = names[g_rand_int(chance) % G_N_ELEMENTS(names)];
    const uint64_t start = 0x1000 + g_rand_int(chance) % 8;
    const Mapping mapping = {.start = start, .end = start + 4, .path = name, .executable = true};
    const uint32_t kind = g_rand_int(chance) % 8;
    if (kind == 0)
        recorder_exec(recorder, pid, name);
    else if (kind == 1)
        recorder_fork(recorder, 3 - pid, 3 - pid, pid, pid);
    else if (kind < 4)
        recorder_rename(recorder, pid, tid, name);
    else
        recorder_map(recorder, kind == 4 ? -1 : pid, &mapping);
}

/* Enough samples for the recorder to look ahead, from threads that compete for one place. */
static char *record_at_random(bool as_lone_addresses)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(BinaryStore) store = binary_store_new(false, NULL);
    g_autoptr(Profile) profile = profile_new("", UNIT_SAMPLES);
    g_autoptr(Recorder) recorder = recorder_new(store, profile);
    recorder_set_machine(recorder, NULL, (BuildId){0});
    for (int turn = 0; turn < 50000; turn++) {
        const int32_t pid = g_rand_int_range(chance, 1, 3);
        const int32_t tid = pid + (g_rand_int(chance) % 20 == 0 ? 1024 : 0);
        const uint64_t address = 0x1000 + g_rand_int(chance) % 12;
        const bool in_kernel = g_rand_boolean(chance);
        if (g_rand_int(chance) % 100 == 0)
            change_something(recorder, chance, pid, tid);
        Sample sample = {.pid = pid, .tid = tid, .weight = turn % 7};
        *(in_kernel ? &sample.kernel : &sample.user) = (Chain){&address, 1};
        if (as_lone_addresses)
            recorder_sample_address(recorder, pid, tid, in_kernel, address, sample.weight);
        else
            recorder_sample(recorder, &sample);
    }
    recorder_flush(recorder);
    assert_true(profile->stacks->len > 30);
    return describe_stacks(profile);
}

static void test_a_lone_address_counts_as_a_stack_of_one(void **state)
{
    g_autofree char *lone = record_at_random(true);
    g_autofree char *stacks = record_at_random(false);
    assert_string_equal(lone, stacks);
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
        cmocka_unit_test(test_a_lone_address_counts_as_a_stack_of_one),
        cmocka_unit_test(test_parses_the_text_of_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
