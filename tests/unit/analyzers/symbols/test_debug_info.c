#include "tests/unit/analyzers/symbols/describe.h"

#define CHAIN "inner src/inlined.c:8 < middle src/inlined.c:13 < outer src/inlined.c:19"

/* The command makes `full`, which has symbols, and may turn it into a different `program`. */
static void check_chain(Bench *bench, const char *command)
{
    workshop_run(bench->workshop, "rm -f full program; %s; test -e program || cp full program",
                 command);
    const uint64_t marker = workshop_symbol(bench->workshop, "full", "marker", NULL);
    if (strcmp(describe(bench, open_program(bench, "program"), marker), CHAIN) != 0)
        fail_msg("%s: %s", command, bench->text->str);
    for (unsigned i = 0; i < bench->places->len; i++) {
        const CodePlace *place = &g_array_index(bench->places, CodePlace, i);
        assert_string_equal(place->defined_in, "src/inlined.c");
        assert_int_equal(place->offset, outermost(bench)->offset);
    }
    assert_int_equal(outermost(bench)->offset,
                     marker - workshop_symbol(bench->workshop, "full", "outer", NULL));
}

static void check_compiler(Bench *bench, const char *compiler)
{
    static const char *const options[] = {
        "-gdwarf-4", "-gdwarf-5", "-g -gz", "-gdwarf-4 -gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf",
    };
    workshop_require(compiler);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *command =
            g_strdup_printf("%s -O2 %s -c src/inlined.c; %s %s inlined.o -o full", compiler,
                            options[i], compiler, options[i]);
        check_chain(bench, command);
    }
}

static void test_gcc(void **state)
{
    check_compiler(*state, "gcc");
    /* Not for clang: newer versions of libdw cannot read the 64-bit line tables of clang 14. */
    check_chain(*state, "gcc -O2 -g -gdwarf64 src/inlined.c -o full");
    check_chain(*state, "gcc -O2 -g -flto -gz src/inlined.c -o full");
    check_chain(*state, "gcc -O2 -g \"$PWD/src/inlined.c\" -o full");
    check_chain(*state, "gcc -O2 -g -ffile-prefix-map=\"$PWD\"=. src/inlined.c -o full");
    check_chain(
        *state,
        "gcc -O2 -g src/inlined.c -o full; objcopy --compress-debug-sections=zlib-gnu full");
}

static void test_a_function_inlined_into_itself_is_one_frame(void **state)
{
    Bench *bench = *state;
    workshop_require("gcc");
    workshop_run(bench->workshop, "gcc -O2 -g src/split.c -o program");
    const uint64_t marker = workshop_symbol(bench->workshop, "program", "marker", NULL);
    assert_string_equal(describe(bench, open_program(bench, "program"), marker),
                        "work src/split.c:10");
}

static void test_clang(void **state)
{
    check_compiler(*state, "clang");
    check_chain(*state, "echo 'int f(void) { return 1; }' >f.c; gcc -g -c f.c; clang -O2 -g f.o "
                        "src/inlined.c -o full");
}

static void test_zstd(void **state)
{
    Bench *bench = *state;
    if (!strstr(workshop_run(bench->workshop, "objcopy --help"), "zstd"))
        workshop_require("objcopy with zstd");
    check_chain(bench,
                "gcc -O2 -g src/inlined.c -o full; objcopy --compress-debug-sections=zstd full");
}

static void test_foreign_architectures(void **state)
{
    static const char *const targets[] = {"i386", "aarch64", "aarch64_be"};
    workshop_require("clang");
    workshop_require("ld.lld");
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autofree char *command = g_strdup_printf(
            "echo 'int getpid(void);' >unistd.h; clang --target=%s-linux-gnu -I. -O2 -g "
            "-gdwarf-aranges -fPIC "
            "-c src/inlined.c; ld.lld -shared --compress-debug-sections=zlib inlined.o -o full",
            targets[i]);
        check_chain(*state, command);
    }
}

#define SEPARATE                                                                                   \
    "objcopy --only-keep-debug full .debug/d; objcopy -S --add-gnu-debuglink=.debug/d full "       \
    "program"

static void test_debuglink(void **state)
{
    Bench *bench = *state;
    static const char *const styles[] = {"sha1", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        g_autofree char *command = g_strdup_printf(
            "mkdir -p .debug; gcc -O2 -g -Wl,--build-id=%s src/inlined.c -o full; " SEPARATE,
            styles[i]);
        check_chain(bench, command);

        workshop_run(bench->workshop,
                     "cp program stale; gcc -O1 -g -Wl,--build-id=%s src/inlined.c -o .debug/d",
                     styles[i]);
        const uint64_t marker = workshop_symbol(bench->workshop, "full", "marker", NULL);
        assert_string_equal(describe(bench, open_program(bench, "stale"), marker), "[stale]");
    }
}

static void test_dwz(void **state)
{
    workshop_require("dwz");
    check_chain(
        *state,
        "gcc -O2 -g src/inlined.c -o full; cp full twin; dwz -m shared -M shared full twin; "
        "readelf -S full | grep -q gnu_debugalt");
}

static void test_private_cplusplus_names_survive_inlining(void **state)
{
    static const char *const expected[] = {
        "(anonymous namespace)::Item::touch(char const* const*, unsigned long) const",
        "shapes::scale(double)",
        "shapes::scale(int (&) [2], std::pair<short const, bool> const*, int (*)(int))",
        "main::{lambda(int)#1}::operator()(int) const",
    };
    Bench *bench = *state;
    workshop_require("g++");
    workshop_run(bench->workshop,
                 "g++ -O0 src/private.cc -o plain; g++ -O2 -g src/private.cc -o inlined");
    g_autoptr(GHashTable) plain = names_in(bench, "plain", ".text");
    g_autoptr(GHashTable) inlined = names_in(bench, "inlined", ".text");
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_named(inlined, expected[i]);
    g_hash_table_remove(inlined, "[inlined]");
    GHashTableIter each;
    g_hash_table_iter_init(&each, inlined);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        assert_named(plain, name);
}

static void test_rust(void **state)
{
    Bench *bench = *state;
    workshop_require("rustc");
    workshop_write(bench->workshop, "app.rs",
                   "#![no_std]\n"
                   "#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
                   "#[inline(always)] fn step(x: u64) -> u64 { x.wrapping_mul(x) ^ 77 }\n"
                   "#[inline(never)] fn walk(x: u64) -> u64 { step(x) }\n"
                   "#[no_mangle] pub fn entry(x: u64) -> u64 { walk(x) }\n");
    workshop_run(bench->workshop, "rustc -O -g -C panic=abort --crate-type cdylib app.rs -o app");
    g_autoptr(GHashTable) names = names_in(bench, "app", ".text");
    assert_named(names, "app::walk");
    assert_named(names, "app::step");
}

static void test_go(void **state)
{
    Bench *bench = *state;
    workshop_require("go");
    workshop_write(
        bench->workshop, "app.go",
        "package main\nvar sink int\nfunc step() { sink *= 77 }\n"
        "//go:noinline\nfunc cold() { step(); println(sink) }\nfunc main() { cold() }\n");
    workshop_run(bench->workshop,
                 "go build -o app app.go; go build -ldflags='-s -w' -o bare app.go");
    g_autoptr(GHashTable) names = names_in(bench, "app", ".text");
    g_autoptr(GHashTable) bare = names_in(bench, "bare", ".text");
    assert_named(names, "main.step");
    assert_named(names, "main.cold()");
    assert_named(bare, "main.cold()");
    assert_named(names, "runtime.memmove");
    assert_named(bare, "runtime.memmove");
    assert_non_null(binary_debug_frame(open_program(bench, "app")));
}

static void test_damaged_files(void **state)
{
    Bench *bench = *state;
    workshop_require("g++");
    workshop_run(
        bench->workshop,
        "g++ -O2 -g src/private.cc -o plain; objcopy --compress-debug-sections plain packed");
    uint64_t size = 0;
    const uint64_t start = workshop_symbol(bench->workshop, "plain", "main", &size);
    const char *path = workshop_path(bench->workshop, "damaged");
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 300; round++) {
        g_autofree char *bytes = NULL;
        size_t length = 0;
        assert_true(g_file_get_contents(
            workshop_path(bench->workshop, round % 3 ? "plain" : "packed"), &bytes, &length, NULL));
        for (int i = 0; i < 40; i++)
            bytes[g_rand_int_range(random, 0, (int)length)] = (char)g_rand_int(random);
        length -= round % 10 ? 0 : (size_t)g_rand_int_range(random, 0, (int)length);
        assert_true(g_file_set_contents_full(path, bytes, (gssize)length,
                                             G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
        g_autoptr(BinaryStore) store = binary_store_new(true, NULL);
        Binary *binary = binary_store_file(store, &(BinaryRef){.path = path});
        for (uint64_t at = 0; at < size; at += 3) {
            describe(bench, binary, start + at);
            assert_non_null(outermost(bench)->name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(test_gcc),
        BENCH_TEST(test_a_function_inlined_into_itself_is_one_frame),
        BENCH_TEST(test_clang),
        BENCH_TEST(test_zstd),
        BENCH_TEST(test_foreign_architectures),
        BENCH_TEST(test_debuglink),
        BENCH_TEST(test_dwz),
        BENCH_TEST(test_private_cplusplus_names_survive_inlining),
        BENCH_TEST(test_rust),
        BENCH_TEST(test_go),
        BENCH_TEST(test_damaged_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
