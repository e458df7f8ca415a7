#include "analyzers/profile/identity.h"
#include "tests/support/unit.h"

typedef struct {
    const char *raw;
    const char *folded; /* NULL: unchanged */
} Case;

static void check(char *(*fold)(const char *), const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *once = fold(cases[i].raw);
        g_autofree char *twice = fold(once);
        assert_string_equal(once, cases[i].folded ? cases[i].folded : cases[i].raw);
        assert_string_equal(twice, once);
    }
}

static void test_clones_and_versions(void **state)
{
    static const Case cases[] = {
        {"walk.isra.0", "walk"},
        {"walk2.constprop.3.isra.0.cold", "walk2"},
        {"walk.lto_priv.0", "walk"},
        {"walk.part.0.localalias", "walk"},
        {"walk.__uniq.1234567.llvm.98765", "walk"},
        {"walk.cold.1", "walk"},
        {"walk.17", "walk"},
        {"main._omp_fn.1.cold", "main._omp_fn.1"},
        {"fopen@@GLIBC_2.2.5", "fopen"},
        {"memcpy@GLIBC_2.14@plt", "memcpy@plt"},
        {"*ABS*+0x9d0a0@plt", "*ABS*@plt"},
        {"__pfx_rb_next", "rb_next"},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_cplusplus(void **state)
{
    static const Case cases[] = {
        {"_ZN4tree4walkEi", "tree::walk(int)"},
        {"_ZN4tree4walkEd.isra.0.cold", "tree::walk(double)"},
        {"tree::walk(int) [clone .isra.0] [clone .cold]", "tree::walk(int)"},
        {"tree::walk(int) (.llvm.123)", "tree::walk(int)"},
        {"_Z4walki._omp_fn.0", "walk(int) [clone ._omp_fn.0]"},
        {"_Znwm@plt", "operator new(unsigned long)@plt"},
        {"_Z3maxIiET_S0_S0_", "max<int>(int, int)"},
        {"unsigned int max<unsigned int>(unsigned int)", "max<unsigned int>(unsigned int)"},
        {"bool n::operator< <int>(box<int>)", "n::operator< <int>(box<int>)"},
        {"void (anonymous namespace)::f<1>()", "(anonymous namespace)::f<1>()"},
        {"f(int) const::{lambda(auto:1)#1}::operator()<int>(int)", NULL},
        {"_Znot_mangled", NULL},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_rust(void **state)
{
    static const Case cases[] = {
        {"_ZN3app4walk17h0123456789abcdefE", "app::walk"},
        {"_ZN3app4walk17h0123456789abcdefE.llvm.42", "app::walk"},
        {"app::walk::h0123456789abcdef", "app::walk"},
        {"_RNvCs1234abcd_3app4walk", "app::walk"},
        {"app[4f3a5c0d9e8b7a61]::walk", "app::walk"},
        {"_$LT$app..Tree$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef",
         "<app::Tree as core::ops::Drop>::drop"},
        {"app::main::_$u7b$$u7b$closure$u7d$$u7d$", "app::main::{{closure}}"},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_c_library(void **state)
{
    static const Case cases[] = {
        {"__memmove_avx512_unaligned_erms", "memcpy"},
        {"__memcpy_sse2_unaligned", "memcpy"},
        {"__memcpy_a64fx", "memcpy"},
        {"__memmove_chk_evex_unaligned", "__memcpy_chk"},
        {"__memcmp_sse4_1", "memcmp"},
        {"__strcasecmp_l_avx2_rtm", "strcasecmp_l"},
        {"__strlen_asimd", "strlen"},
        {"__ieee754_exp_fma", "exp"},
        {"__sin_fma4", "sin"},
        {"__GI___libc_malloc", "malloc"},
        {"cfree@GLIBC_2.2.5", "free"},
        {"__GI__IO_fwrite", "fwrite"},
        {"__libc_pread64", "pread"},
        {"___pthread_mutex_lock", "pthread_mutex_lock"},
        {"__libc_start_main_impl", "__libc_start_main"},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_scripts(void **state)
{
    static const Case cases[] = {
        {"LazyCompile:*parse /a/lib.js:12", "parse(lib.js)"},
        {"JS:~parse /my app/lib.js:14:3", "parse(lib.js)"},
        {"JS:^get size node:internal/util:5:1", "get size(util)"},
        {"JS:* /a/lib.js:12:3", "<anonymous>(lib.js:12)"},
        {"py::Tree.walk:/a/tree.py", "py::Tree.walk:tree.py"},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_distinct_functions_stay_distinct(void **state)
{
    static const Case cases[] = {
        {"", NULL},
        {"blur_avx2", NULL},
        {"strlen_sse2", NULL},
        {"__sha256_avx2", NULL},
        {"__schedule", NULL},
        {"_int_malloc", NULL},
        {"__libc_start_call_main", NULL},
        {"main.init.0", NULL},
        {"main.main.func1.2", NULL},
        {"net/http.(*Pool).cold", NULL},
        {"main.part", NULL},
        {"gopkg.in/yaml%2ev3.clone", NULL},
        {"Function::call(int)", NULL},
        {"[kernel, not sampled]", NULL},
        {"[unknown]", NULL},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_stripped_code(void **state)
{
    static const Case cases[] = {
        {"[libz.so.1.2.13]", "[libz.so]"},
        {"[kernel.kallsyms]", "[kernel]"},
        {"[[vdso]]", "[vdso]"},
        {"[perf-12.map]", "[jit]"},
    };
    check(identity_fold_name, cases, G_N_ELEMENTS(cases));
}

static void test_objects(void **state)
{
    static const Case cases[] = {
        {"/usr/lib/libfoo.so.1.2.3", "libfoo.so"},
        {"libc-2.31.so", "libc.so"},
        {"libpython3.11.so.1.0", "libpython3.so"},
        {"python3.11 (deleted)", "python3"},
        {"libLLVM-15.so.1", "libLLVM.so"},
        {"libstd-0123456789abcdef.so", "libstd.so"},
        {"_json.cpython-311-x86_64-linux-gnu.so", "_json.so"},
        {"ld-2.31.so", "ld.so"},
        {"ld-linux-x86-64.so.2", "ld.so"},
        {"/tmp/perf-4242.map", "[jit]"},
        {"/boot/vmlinux-6.1.0-9", "[kernel]"},
        {"[kernel.kallsyms]_text", "[kernel]"},
        {"/lib/modules/6.1/dm-crypt.ko.xz", "[dm_crypt]"},
        {"libx264.so.164", "libx264.so"},
        {"stage-2", NULL},
        {"my.sorter", NULL},
        {"", NULL},
    };
    check(identity_fold_object, cases, G_N_ELEMENTS(cases));
    assert_true(identity_is_kernel("[kernel]") && identity_is_kernel("[btrfs]"));
    assert_false(identity_is_kernel("[vdso]") || identity_is_kernel("[anon:heap]") ||
                 identity_is_kernel("[jit]") || identity_is_kernel("[unknown]") ||
                 identity_is_kernel("libc.so") || identity_is_kernel(""));
}

static void test_any_text_is_safe(void **state)
{
    static const char *const pieces[] = {
        "_Z", "__",  "[",    "]",  ".",   "1", "cold", " [clone .", " (.", ")",   "@",
        "::", "JS:", "$LT$", ">(", ".so", "-", "/",    " ",         "f",   ".ko", "@plt",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) raw = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 1, 7); count > 0; count--)
            g_string_append(raw, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *name = identity_fold_name(raw->str);
        g_autofree char *object = identity_fold_object(raw->str);
        assert_true(g_str_is_ascii(name) && g_str_is_ascii(object));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_clones_and_versions),
        cmocka_unit_test(test_cplusplus),
        cmocka_unit_test(test_rust),
        cmocka_unit_test(test_c_library),
        cmocka_unit_test(test_scripts),
        cmocka_unit_test(test_distinct_functions_stay_distinct),
        cmocka_unit_test(test_stripped_code),
        cmocka_unit_test(test_objects),
        cmocka_unit_test(test_any_text_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
