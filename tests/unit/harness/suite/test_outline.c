#include "harness/suite/outline.h"

#include "tests/support/unit.h"

static void assert_lines(const char *text, const char *expected)
{
    g_autoptr(GArray) functions = outline_functions(text);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < functions->len; i++) {
        const SourceFunction *function = &g_array_index(functions, SourceFunction, i);
        g_string_append_printf(found, "%s%u-%u", i ? " " : "", function->first_line,
                               function->last_line);
    }
    assert_string_equal(found->str, expected);
}

static void finds_c_functions(void **state)
{
    assert_lines("#define OPEN(x) \\\n {\nstruct s { int (*f)(void); };\n/* f() { */\nstatic "
                 "int\nf(void)\n{\n"
                 "out:\n puts(\"}\\\"}\"); return '}'; // }\n}\nint g(void) { return 1; }\n",
                 "5-10 11-11");
    assert_lines("void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nvoid g() {}",
                 "1-8 9-9");
}

static void finds_methods(void **state)
{
    assert_lines(
        "namespace a VISIBLE(x) {\nclass T {\n  T() : a{1}, b{2} {\n  }\n  template <class U>\n"
        "  int f() const { return [] { return 1'000; }(); }\n};\n}",
        "3-4 5-6");
    assert_lines(
        "#[cfg(test)]\nimpl<F: Fn()> T<F> {\n  fn f<'a>(x: &'a [u8; 4]) {\n  }\n  fn g() {}\n}",
        "3-4 5-5");
    assert_lines("import (\n\"os\"\n)\n\nfunc (t *T) F(x interface{}) {\n_ = `\n}`\n}\n", "5-8");
}

static void survives_text_that_stops_short(void **state)
{
    const char *text =
        "#if A\nint f() { g(\"\\n\", '\\'', R\"(x)\", `y`); /* z */ }\n#else\n}} ) #[\\\r\n";
    for (size_t size = 0; size <= strlen(text); size++) {
        g_autofree char *part = g_strndup(text, size);
        assert_lines(part, strchr(part, '}') ? "2-2" : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_c_functions),
                                       cmocka_unit_test(finds_methods),
                                       cmocka_unit_test(survives_text_that_stops_short)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
