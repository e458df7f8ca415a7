#include "tests/unit/analyzers/symbols/describe.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utime.h>

static const BuildId ID = {{0xab, 0xcd, 0xef, 0x01, 0x23, 0x45, 0x67, 0x89}, 8};

#define ID_TEXT "abcdef0123456789"
#define ID_PATH ".build-id/ab/cdef0123456789"

/* Returns the address of the library's one function. */
static uint64_t build(Bench *bench, const char *file, const char *function)
{
    workshop_run(bench->workshop,
                 "echo 'void %s(void) {}' >f.c; gcc -g -shared -Wl,--build-id=0x" ID_TEXT
                 " f.c -o %s",
                 function, file);
    return workshop_symbol(bench->workshop, file, function, NULL);
}

static BinaryRef by_inode(Bench *bench, const char *file)
{
    GStatBuf status;
    const char *path = workshop_path(bench->workshop, file);
    assert_int_equal(g_stat(path, &status), 0);
    return (BinaryRef){.path = path, .inode = status.st_ino};
}

static void read_recording(Bench *bench, const char *symfs)
{
    binary_store_free(bench->store);
    bench->store = binary_store_new(false, symfs ? workshop_path(bench->workshop, symfs) : NULL);
}

static void test_overwritten_and_deleted_files(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "program", "old");
    const BinaryRef ref = by_inode(bench, "program");
    Binary *first = binary_store_file(bench->store, &ref);
    assert_ptr_equal(binary_store_file(bench->store, &ref), first);

    build(bench, "next", "new");
    workshop_run(bench->workshop, "cat next >program");
    Binary *second = binary_store_file(bench->store, &ref);
    workshop_run(bench->workshop, "rm program");
    assert_string_equal(describe(bench, first, address), "old f.c:1");
    assert_string_equal(describe(bench, second, address), "new f.c:1");
    assert_ptr_equal(binary_store_file(bench->store, &ref), second);
}

static void test_large_file_overwritten_in_place(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "program", "old");
    workshop_run(bench->workshop, "truncate -s 100M program");
    Binary *binary = open_program(bench, "program");
    workshop_run(bench->workshop, ": >program");
    assert_string_equal(describe(bench, binary, address), "[program]");
    assert_non_null(strstr(binary_problem(binary), "overwritten"));
}

static void test_deleted_file_is_reached_through_its_process(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "program", "old");
    BinaryRef ref = by_inode(bench, "program");
    FILE *held = fopen(ref.path, "r");
    assert_non_null(held);
    g_unlink(ref.path);
    ref.path = workshop_path(bench->workshop, "program (deleted)");
    assert_string_equal(describe(bench, binary_store_file(bench->store, &ref), address),
                        "[program]");
    ref.pid = getpid();
    assert_string_equal(describe(bench, binary_store_file(bench->store, &ref), address),
                        "old f.c:1");
    fclose(held);
}

static void test_a_file_that_does_not_match_is_not_used(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "program", "work");
    read_recording(bench, NULL);
    BinaryRef ref = {.path = workshop_path(bench->workshop, "program"), .build_id = {{9}, 8}};
    Binary *binary = binary_store_file(bench->store, &ref);
    assert_string_equal(describe(bench, binary, address), "[program]");
    assert_non_null(strstr(binary_problem(binary), "not the build"));
    assert_null(binary_elf(open_program(bench, "program")));

    ref.build_id = ID;
    ref.build_id.size = 20; /* padded, as old versions of perf do */
    assert_string_equal(describe(bench, binary_store_file(bench->store, &ref), address),
                        "work f.c:1");
    ref = by_inode(bench, "program");
    assert_non_null(binary_elf(binary_store_file(bench->store, &ref)));
}

static void test_symfs_and_perf_cache(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "full", "work");
    workshop_run(bench->workshop,
                 "mkdir -p root/opt root/usr/lib/debug/" ID_PATH " cache/" ID_PATH
                 "; strip full -o root/opt/app; cp full root/usr/lib/debug/" ID_PATH
                 ".debug; cp full cache/" ID_PATH "/elf");
    const BinaryRef ref = {.path = "/opt/app", .build_id = ID};
    read_recording(bench, "root");
    assert_string_equal(describe(bench, binary_store_file(bench->store, &ref), address),
                        "work f.c:1");

    read_recording(bench, NULL);
    g_setenv("PERF_BUILDID_DIR", workshop_path(bench->workshop, "cache"), TRUE);
    assert_string_equal(describe(bench, binary_store_file(bench->store, &ref), address),
                        "work f.c:1");
    g_unsetenv("PERF_BUILDID_DIR");
}

static void test_files_hold_no_descriptors(void **state)
{
    Bench *bench = *state;
    const uint64_t address = build(bench, "program", "work");
    workshop_run(bench->workshop, "tee $(seq 100) <program >/dev/null");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, usual.rlim_max}), 0);
    for (int i = 1; i <= 100; i++) {
        g_autofree char *name = g_strdup_printf("%d", i);
        assert_string_equal(describe(bench, open_program(bench, name), address), "work f.c:1");
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

static Binary *recorded_kernel(Bench *bench, const char *symbols)
{
    workshop_run(bench->workshop, "mkdir -p " ID_PATH);
    workshop_write(bench->workshop, ID_PATH "/kallsyms", symbols);
    read_recording(bench, ".");
    return binary_store_kernel(bench->store, ID);
}

static void test_kernel(void **state)
{
    Bench *bench = *state;
    static const char symbols[] = "0000000000000000 A per_cpu_start\n"
                                  "ffffffff81000000 T _text\n"
                                  "ffffffff81000100 t __do_sys_read\n"
                                  "ffffffff81000100 T sys_read\n"
                                  "ffffffff81000200 T _etext\n"
                                  "ffffffffc0000100 t late\t[btrfs]\n"
                                  "ffffffffc0000000 t early\t[btrfs]\n";
    Binary *kernel = recorded_kernel(bench, symbols);
    assert_string_equal(describe(bench, kernel, 0xffffffff810001ff), "sys_read");
    assert_int_equal(outermost(bench)->offset, 0xff);
    assert_string_equal(binary_object(kernel, 0xffffffff810001ff), "[kernel]");
    assert_string_equal(describe(bench, kernel, 0xffffffff81000200), "[kernel]");
    assert_string_equal(describe(bench, kernel, 0xffffffffc0000010), "early");
    assert_string_equal(binary_object(kernel, 0xffffffffc0000010), "[btrfs]");
    assert_null(binary_problem(kernel));

    kernel = recorded_kernel(bench, symbols);
    binary_anchor_kernel(kernel, "_text", 0xffffffff91000000);
    assert_string_equal(describe(bench, kernel, 0xffffffff91000100), "sys_read");
    assert_string_equal(describe(bench, kernel, 0xffffffffd0000010), "[kernel]");

    kernel = recorded_kernel(bench, "0000000000000000 T _text\n");
    assert_non_null(strstr(binary_problem(kernel), "hidden"));
    kernel = binary_store_kernel(bench->store, (BuildId){{7}, 20});
    assert_string_equal(describe(bench, kernel, 0xffffffff81000100), "[kernel]");
    assert_non_null(strstr(binary_problem(kernel), "another kernel"));
}

static void test_jit_map(void **state)
{
    Bench *bench = *state;
    g_autofree char *name = g_strdup_printf("tmp/perf-%d.map", getpid());
    workshop_run(bench->workshop, "mkdir tmp; echo '1000 100 left over' >%s", name);
    assert_int_equal(g_utime(workshop_path(bench->workshop, name), &(struct utimbuf){1, 1}), 0);
    g_autoptr(BinaryStore) store = binary_store_new(true, workshop_path(bench->workshop, "."));
    binary_store_file(store, &(BinaryRef){.path = "[vdso]", .pid = getpid()});
    Binary *jit = binary_store_jit(store, getpid());
    assert_string_equal(describe(bench, jit, 0x1000), "[jit]");
    assert_non_null(binary_problem(jit));

    workshop_run(bench->workshop, "printf '1000 100 first one\\nnonsense\\n0x1040 0x10 sec' >%s",
                 name);
    assert_string_equal(describe(bench, jit, 0x1040), "first one");
    workshop_run(bench->workshop, "echo ond >>%s", name);
    assert_string_equal(describe(bench, jit, 0x1040), "second");
    assert_string_equal(describe(bench, jit, 0x103f), "first one");
    assert_string_equal(describe(bench, jit, 0x1050), "first one");
    assert_string_equal(describe(bench, jit, 0x1100), "[jit]");
    assert_ptr_equal(binary_store_jit(store, getpid()), jit);

    workshop_run(bench->workshop, "echo '1000 100 reused' >%s", name);
    assert_string_equal(describe(bench, binary_store_jit(store, getpid()), 0x1040), "reused");
    assert_string_equal(describe(bench, jit, 0x1040), "second");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(test_overwritten_and_deleted_files),
        BENCH_TEST(test_large_file_overwritten_in_place),
        BENCH_TEST(test_deleted_file_is_reached_through_its_process),
        BENCH_TEST(test_a_file_that_does_not_match_is_not_used),
        BENCH_TEST(test_symfs_and_perf_cache),
        BENCH_TEST(test_files_hold_no_descriptors),
        BENCH_TEST(test_kernel),
        BENCH_TEST(test_jit_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
