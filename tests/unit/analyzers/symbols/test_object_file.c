#include "tests/unit/analyzers/symbols/describe.h"

static const char LIBRARY[] = "int before(int x) { return x + 1; }\n"
                              "static int hidden(int x) { return x * 3; }\n"
                              "int __after(int x) { return hidden(x); }\n"
                              "int after(int) __attribute__((weak, alias(\"__after\")));\n";

static const char *name_at(Bench *bench, const char *program, const char *symbol)
{
    return describe(bench, open_program(bench, program),
                    workshop_symbol(bench->workshop, "full", symbol, NULL));
}

static void build_library(Bench *bench)
{
    workshop_write(bench->workshop, "lib.c", LIBRARY);
    workshop_run(bench->workshop, "gcc -shared -fPIC lib.c -o full; strip full -o libx.so.1");
}

static void test_stripped_code_is_charged_to_its_object(void **state)
{
    Bench *bench = *state;
    build_library(bench);
    assert_string_equal(name_at(bench, "full", "hidden"), "hidden");
    assert_string_equal(name_at(bench, "libx.so.1", "hidden"), "[libx.so]");
    assert_string_equal(name_at(bench, "libx.so.1", "before"), "before");
    assert_string_equal(name_at(bench, "full", "__after"), "after");
    assert_string_equal(name_at(bench, "libx.so.1", "__after"), "after");
    assert_null(binary_problem(open_program(bench, "full")));
    assert_non_null(strstr(binary_problem(open_program(bench, "libx.so.1")), "stripped"));
    assert_non_null(binary_eh_frame(open_program(bench, "libx.so.1")));
}

static void test_mini_debug_info(void **state)
{
    Bench *bench = *state;
    workshop_require("xz");
    build_library(bench);
    workshop_run(bench->workshop,
                 "objcopy --only-keep-debug full mini; objcopy -S -K hidden mini; xz mini; "
                 "objcopy --add-section .gnu_debugdata=mini.xz libx.so.1");
    assert_string_equal(name_at(bench, "libx.so.1", "hidden"), "hidden");
    assert_string_equal(name_at(bench, "libx.so.1", "before"), "before");
}

static void test_namesakes_stay_apart_and_parts_together(void **state)
{
    Bench *bench = *state;
    workshop_write(bench->workshop, "a.c", "static void step(void) {}\n");
    workshop_write(bench->workshop, "b.c",
                   "void step(void) {}\nstatic void part(void) __asm__(\"step.cold\");\nstatic "
                   "void part(void) {}\n");
    workshop_run(bench->workshop, "gcc -shared -fPIC a.c b.c -o full");
    char *addresses =
        (char *)workshop_run(bench->workshop, "nm -n full | awk '/ step/ { print $1 }'");
    static const char *const origins[] = {"a.c", "full", "full"};
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        const uint64_t address = g_ascii_strtoull(addresses, &addresses, 16);
        assert_string_equal(describe(bench, open_program(bench, "full"), address), "step");
        assert_string_equal(outermost(bench)->defined_in, origins[i]);
    }
}

/* Each call in the disassembly must lead to the start of the right stub. */
static void check_stubs(Bench *bench, const char *compile, const char *disassembler)
{
    static const char *const targets[] = {"one", "two", "taken"};
    workshop_write(
        bench->workshop, "calls.c",
        "void one(void), two(void), taken(void);\nvoid *address(void) { return taken; }\n"
        "void calls(void) { one(); two(); taken(); }\n");
    char *calls = (char *)workshop_run(bench->workshop,
                                       "rm -f full; %s -shared -fPIC -nostdlib calls.c -o full; %s "
                                       "-d -j .text --no-show-raw-insn full | "
                                       "awk '$2 ~ /^(callq?|bl)$/ { print $3 }'",
                                       compile, disassembler);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        const uint64_t stub = g_ascii_strtoull(calls, &calls, 16);
        g_autofree char *expected = g_strconcat(targets[i], "@plt", NULL);
        assert_string_equal(describe(bench, open_program(bench, "full"), stub), expected);
        assert_int_equal(outermost(bench)->offset, 0);
        assert_string_equal(describe(bench, open_program(bench, "full"), stub + 5), expected);
    }
}

static void test_stubs_of_gnu_ld(void **state)
{
    check_stubs(*state, "gcc", "objdump");
    check_stubs(*state, "gcc -Wl,-z,now", "objdump");
#ifdef __x86_64__
    check_stubs(*state, "gcc -fcf-protection -Wl,-z,ibtplt", "objdump");
#endif
}

static void test_stubs_of_lld(void **state)
{
    workshop_require("ld.lld");
    check_stubs(*state, "gcc -fuse-ld=lld", "objdump");
}

static void test_stubs_of_mold(void **state)
{
    workshop_require("mold");
    check_stubs(*state, "mold -run gcc", "objdump");
}

static void test_stubs_of_aarch64(void **state)
{
    workshop_require("clang");
    workshop_require("ld.lld");
    workshop_require("llvm-objdump");
    check_stubs(*state, "clang --target=aarch64-linux-gnu -fuse-ld=lld", "llvm-objdump");
    check_stubs(*state,
                "clang --target=aarch64-linux-gnu -fuse-ld=lld -mbranch-protection=standard",
                "llvm-objdump");
}

static void test_offsets_where_segments_share_a_page(void **state)
{
    Bench *bench = *state;
    workshop_require("ld.lld");
    char *text =
        (char *)workshop_run(bench->workshop, "gcc -fuse-ld=lld src/inlined.c -o full; objdump -h "
                                              "full | awk '$2 == \".text\" { print $4, $6 }'");
    const uint64_t expected = g_ascii_strtoull(text, &text, 16);
    const uint64_t offset = g_ascii_strtoull(text, NULL, 16);
    uint64_t address = 0;
    assert_true(binary_address_of_offset(open_program(bench, "full"), offset, &address));
    assert_int_equal(address, expected);
    assert_false(binary_address_of_offset(open_program(bench, "full"), 1 << 30, &address));
}

static void test_vdso(void **state)
{
    Bench *bench = *state;
    Binary *vdso = binary_store_file(bench->store, &(BinaryRef){.path = "[vdso]"});
    bool found = false;
    for (uint64_t address = 0; address < 0x4000; address++)
        found |= strstr(describe(bench, vdso, address), "clock_gettime") != NULL;
    assert_true(found);
    assert_null(binary_problem(vdso));
    assert_null(binary_elf(
        binary_store_file(bench->store, &(BinaryRef){.path = "[vdso]", .build_id = {{1}, 20}})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(test_stripped_code_is_charged_to_its_object),
        BENCH_TEST(test_mini_debug_info),
        BENCH_TEST(test_namesakes_stay_apart_and_parts_together),
        BENCH_TEST(test_stubs_of_gnu_ld),
        BENCH_TEST(test_stubs_of_lld),
        BENCH_TEST(test_stubs_of_mold),
        BENCH_TEST(test_stubs_of_aarch64),
        BENCH_TEST(test_offsets_where_segments_share_a_page),
        BENCH_TEST(test_vdso),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
