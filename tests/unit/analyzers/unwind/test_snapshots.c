/* Unwinds real stacks, which tests/programs/snapshots.c takes of itself. */
#include "tests/support/unit.h"

#include "analyzers/records/recorder.h"

#include <glib/gstdio.h>

typedef struct {
    const Architecture *architecture;
    const char *compiler;
    const char *launcher;
} Target;

typedef enum {
    FROM_COPY,
    FROM_SHORT_COPY,
    FROM_READER,
    FROM_PC_AND_SP,
} Knowledge;

typedef struct {
    char *folder;
    Target target;
    uint32_t bytes_needed;
} Fixture;

typedef struct {
    uint64_t base;
    Cursor bytes;
} Memory;

enum {
    PID = 7,
    RED_ZONE = 128,
    SHORT_COPY_SIZE = 2048
};

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_dir_make_tmp("hotgate-XXXXXX", NULL);
    fixture->target = (Target){architecture_host(), "cc", ""};
    return 0;
}

G_GNUC_PRINTF(1, 2) static bool shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return system(command) == 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    shell("rm -r '%s'", fixture->folder);
    g_free(fixture->folder);
    g_free(fixture);
    return 0;
}

static void build(const Fixture *fixture, const char *flags)
{
    assert_true(shell("%s -O2 -pthread -Wl,-z,lazy %s -o '%s/program' tests/programs/snapshots.c",
                      fixture->target.compiler, flags, fixture->folder));
}

static size_t read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    const Memory *memory = context;
    for (size_t i = 0; i < size; i++) {
        const uint64_t offset = address + i - memory->base;
        ((uint8_t *)bytes)[i] = offset < memory->bytes.left ? memory->bytes.next[offset] : 0;
    }
    return size;
}

static void record_snapshot(Recorder *recorder, Cursor *file, Knowledge knowledge)
{
    const Architecture *architecture = recorder_architecture(recorder);
    Registers registers;
    assert_true(registers_from_words(&registers, architecture->signal_registers,
                                     architecture->signal_register_count,
                                     cursor_part(file, cursor_u64(file))));
    const uint64_t stack_pointer = registers.values[architecture->stack_pointer];
    Memory memory = {stack_pointer - RED_ZONE, cursor_part(file, cursor_u64(file))};
    Cursor copy = memory.bytes;
    cursor_bytes(&copy, RED_ZONE);
    Sample sample = {.pid = PID, .tid = PID, .weight = 1, .registers = &registers};
    if (knowledge == FROM_COPY)
        sample.memory = (StackMemory){.copy = copy.next, .size = copy.left};
    else if (knowledge == FROM_SHORT_COPY)
        sample.memory = (StackMemory){.copy = copy.next, .size = SHORT_COPY_SIZE, .full = true};
    else
        sample.memory = (StackMemory){.read = read_memory, .context = &memory};
    if (knowledge == FROM_PC_AND_SP)
        registers_from_pc_and_sp(&registers, architecture, registers.pc, stack_pointer);
    recorder_sample(recorder, &sample);
}

static char *read_output(const Fixture *fixture, const char *name, size_t *size)
{
    g_autofree char *path = g_build_filename(fixture->folder, name, NULL);
    char *contents;
    assert_true(g_file_get_contents(path, &contents, size, NULL));
    return contents;
}

static Profile *record(Fixture *fixture, const char *scenario, Knowledge knowledge)
{
    assert_true(shell("cd '%s' && %s ./program %s maps >snapshots", fixture->folder,
                      fixture->target.launcher, scenario));
    size_t size;
    g_autofree char *maps = read_output(fixture, "maps", NULL);
    g_autofree char *snapshots = read_output(fixture, "snapshots", &size);
    Profile *profile = profile_new("", UNIT_SAMPLES);
    g_autoptr(BinaryStore) store = binary_store_new(true, NULL);
    g_autoptr(Recorder) recorder = recorder_new(store, profile);
    recorder_set_machine(recorder, fixture->target.architecture, (BuildId){0});
    recorder_set_maps(recorder, PID, maps);
    for (Cursor file = cursor_over(snapshots, size); file.left > 0;)
        record_snapshot(recorder, &file, knowledge);
    assert_true(recorder_flush(recorder) > 0);
    fixture->bytes_needed = recorder_stack_bytes_needed(recorder, 1);
    return profile;
}

/* Every stack, as its functions from the leaf on and then "WHOLE" or "CUT", matches the pattern. */
static void expect(Fixture *fixture, const char *scenario, Knowledge knowledge, const char *pattern)
{
    g_autoptr(Profile) profile = record(fixture, scenario, knowledge);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        g_autoptr(GString) text = g_string_new(" ");
        for (uint32_t level = 0; level < stack->depth; level++) {
            const char *name =
                profile_symbol(profile, profile_stack_symbol(profile, stack, level))->name;
            g_string_append_printf(text, "%.*s ", (int)strcspn(name, "."), name);
        }
        g_string_append(text, stack->origin->truncated ? "CUT" : "WHOLE");
        if (!g_regex_match(regex, text->str, 0, NULL))
            fail_msg("%s:%.600s does not match %s", scenario, text->str, pattern);
    }
}

static void expect_whole_stacks(Fixture *fixture)
{
    expect(fixture, "calls", FROM_COPY, " watched main .*_start WHOLE");
    expect(fixture, "signal", FROM_COPY, " watched handler .* interrupted main .*WHOLE");
    expect(fixture, "thread", FROM_READER, " watched threaded .*WHOLE");
    expect(fixture, "deep", FROM_COPY, " watched (descend ){1000}main .*WHOLE");
}

static void test_stacks_are_whole_without_frame_pointers(void **state)
{
    build(*state, "-fomit-frame-pointer");
    expect_whole_stacks(*state);
    expect(*state, "loader", FROM_COPY, " watched prepare .*WHOLE");
}

static void test_a_short_copy_is_marked_and_asks_for_more(void **state)
{
    Fixture *fixture = *state;
    build(fixture, "");
    expect(fixture, "deep", FROM_SHORT_COPY, " watched (descend )+CUT");
    assert_true(fixture->bytes_needed >= 2 * SHORT_COPY_SIZE);
    expect(fixture, "shallow", FROM_COPY, "WHOLE");
    assert_in_range(fixture->bytes_needed, 1024, 4096);
}

static void test_a_blocked_thread_needs_no_frame_pointer_register(void **state)
{
    Fixture *fixture = *state;
    if (fixture->target.architecture != &architecture_x86_64) {
        print_message("only on x86-64 does every frame hold its return address\n");
        skip();
    }
    build(fixture, "-O0");
    expect(fixture, "shallow", FROM_PC_AND_SP, " watched descend main .*WHOLE");
    build(fixture, "-fno-omit-frame-pointer");
    expect(fixture, "shallow", FROM_PC_AND_SP, " watched descend main .*WHOLE");
}

static void test_code_without_eh_frame(void **state)
{
    build(*state, "-g -fno-asynchronous-unwind-tables -fno-unwind-tables");
    expect(*state, "deep", FROM_COPY, " watched (descend ){1000}main .*WHOLE");
    build(*state, "-fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables");
    expect(*state, "deep", FROM_COPY, " (descend ){1000}main .*WHOLE");
}

static void test_a_static_program(void **state)
{
    build(*state, "-static");
    expect(*state, "calls", FROM_COPY, " watched main .*_start WHOLE");
}

static void test_a_plt_without_unwind_data(void **state)
{
    build(*state, "-Wl,--no-ld-generated-unwind-info");
    expect(*state, "calls", FROM_COPY, " watched main .*_start WHOLE");
}

static void test_aarch64_with_signed_return_addresses(void **state)
{
    if (!shell(
            "command -v aarch64-linux-gnu-gcc >/dev/null && command -v qemu-aarch64 >/dev/null")) {
        print_message("needs gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user\n");
        skip();
    }
    Fixture *fixture = *state;
    fixture->target = (Target){&architecture_aarch64, "aarch64-linux-gnu-gcc",
                               "qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu"};
    build(fixture, "-fomit-frame-pointer -mbranch-protection=pac-ret+leaf");
    expect_whole_stacks(fixture);
    expect(fixture, "loader", FROM_COPY, " watched prepare .*WHOLE");
    build(fixture,
          "-mbranch-protection=pac-ret -fno-asynchronous-unwind-tables -fno-unwind-tables");
    expect(fixture, "deep", FROM_COPY, " (descend ){1000}main .*WHOLE");
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(test_stacks_are_whole_without_frame_pointers),
        TEST(test_a_short_copy_is_marked_and_asks_for_more),
        TEST(test_a_blocked_thread_needs_no_frame_pointer_register),
        TEST(test_code_without_eh_frame),
        TEST(test_a_static_program),
        TEST(test_a_plt_without_unwind_data),
        TEST(test_aarch64_with_signed_return_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
