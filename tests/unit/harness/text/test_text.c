#include "harness/text/figure.h"
#include "harness/text/line.h"

#include "tests/support/unit.h"

static void test_costs_take_human_units(void **state)
{
    const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {1.9e6, "nanoseconds", "1.9 ms"},
        {163.4e6, "nanoseconds", "163 ms"},
        {999.7e6, "nanoseconds", "1 s"},
        {7200e9, "nanoseconds", "7200 s"},
        {-1500, "nanoseconds", "-1.5 µs"},
        {0, "nanoseconds", "0"},
        {1536, "bytes", "1.5 KiB"},
        {9999, "samples", "9999"},
        {1.25e6, "count", "1.25 M"},
        {75.03, "percent", "75%"},
        {NAN, "bytes", "?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(figure_cost(cases[i].value, cases[i].unit).text, cases[i].text);
}

static void test_changes_are_signed_percentages(void **state)
{
    assert_string_equal(figure_change(62.68).text, "+6268%");
    assert_string_equal(figure_change(-0.0312).text, "-3.1%");
    assert_string_equal(figure_change(-1e-9).text, "+0%");
    assert_string_equal(figure_change(NAN).text, "?");
    assert_string_equal(figure_share(0.997).text, "99.7%");
    assert_string_equal(figure_share(0.0052).text, "0.52%");
}

static void test_safe_text_commands_nothing(void **state)
{
    const char *const cases[][2] = {
        {"std::vector<é>", "std::vector<é>"},
        {"a\033[2J\r\n", "a\\x1b[2J\\x0d\\x0a"},
        {"\xc2\x9b\xe2\x80\x8f", "\\x9b\\u200f"},
        {"a\xff", "a\xef\xbf\xbd"},
        {" \xc2\xa0::error::x", " \xc2\xa0\\x3a:error::x"},
        {"x ###[error]", "x #\\x23#[error]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *safe = text_safe(cases[i][0]);
        g_autofree char *again = text_safe(safe);
        assert_string_equal(safe, cases[i][1]);
        assert_string_equal(again, safe);
    }
}

static void test_shortening_keeps_the_function(void **state)
{
    const struct {
        const char *name;
        size_t width;
        const char *text;
    } cases[] = {
        {"std::map<int, std::less<int>>::find(int const&)", 60,
         "std::map<int, std::less<int>>::find(int const&)"},
        {"std::map<int, std::less<int>>::find(int const&)", 30, "std::map<…>::find(…)"},
        {"std::map<int, std::less<int>>::find(int const&)", 12, "…::find(…)"},
        {"ns::Set<long long>::operator<<(long long)", 30, "ns::Set<…>::operator<<(…)"},
        {"<Vec<alloc::string::String> as Drop>::drop", 30, "<Vec<…> as Drop>::drop"},
        {"setup_cluster_no_bitmap", 12, "setup_c…tmap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = text_shorten(cases[i].name, cases[i].width);
        assert_string_equal(text, cases[i].text);
    }
}

static void test_any_name_fits_any_width(void **state)
{
    static const char *const pieces[] = {"<",  ">", "(",    ")",       "::", "operator",
                                         "名", "é", "\xff", "\033",    "ab", "->",
                                         "#",  "[", " ",    "\xcc\x81"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 0, 30); n > 0; n--)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        const size_t width = (size_t)g_rand_int_range(random, 1, 40);
        g_autofree char *text = text_shorten(name->str, width);
        g_autofree char *safe = text_safe(text);
        assert_string_equal(text, safe);
        assert_true(text_width(text) <= width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_costs_take_human_units),
        cmocka_unit_test(test_changes_are_signed_percentages),
        cmocka_unit_test(test_safe_text_commands_nothing),
        cmocka_unit_test(test_shortening_keeps_the_function),
        cmocka_unit_test(test_any_name_fits_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
