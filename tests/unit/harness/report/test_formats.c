#include "harness/report/github.h"
#include "tests/support/sample_result.h"
#include "tests/support/unit.h"

static void assert_inert(const char *text)
{
    assert_true(g_utf8_validate(text, -1, NULL));
    assert_null(strpbrk(text, "\033\r"));
    assert_null(strstr(text, "##["));
    assert_null(strstr(text, "\xe2\x80\x8f"));
    assert_false(g_regex_match_simple("^\\s*::", text, G_REGEX_MULTILINE, 0));
}

static void test_no_format_commands_a_terminal_or_a_runner(void **state)
{
    ReportWriter *const writers[] = {text_write, json_write, markdown_write, junit_write,
                                     html_write};
    g_autoptr(Result) result = sample_hostile();
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autofree char *text = sample_render(writers[i], result);
        assert_holds(text, "onerror=alert(1)");
        assert_inert(text);
    }
}

static void test_html_and_junit_gain_no_elements(void **state)
{
    g_autoptr(Result) result = sample_hostile();
    g_autofree char *html = sample_render(html_write, result);
    assert_null(strstr(html, "<img"));
    assert_int_equal(count_occurrences(html, "</script"), 2);

    g_autofree char *xml = sample_render(junit_write, result);
    assert_null(strstr(xml, "<img"));
    assert_null(strstr(xml, "\xef\xbf\xbf"));
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    assert_true(g_markup_parse_context_parse(parser, xml, -1, NULL));
    assert_true(g_markup_parse_context_end_parse(parser, NULL));
    assert_holds(xml, "tests=\"2\" failures=\"1\" errors=\"1\"");
}

static void test_junit_never_passes_what_was_not_compared(void **state)
{
    g_autoptr(Result) result = result_new();
    result_add_workload(result, "rootless")->status = STATUS_SKIPPED;
    g_autofree char *skipped = sample_render(junit_write, result);
    assert_holds(skipped, "errors=\"1\" skipped=\"1\"");
    result_add_workload(result, "undecided");
    g_autofree char *undecided = sample_render(junit_write, result);
    assert_holds(undecided, "<error type=\"inconclusive\"");
}

static void test_markdown_keeps_names_in_code_and_prose_plain(void **state)
{
    g_autoptr(Result) result = result_new();
    WorkloadResult *workload = sample_regression(result, "a|b", "operator`|", "g");
    workload->message = g_strdup("- *see* <b>rb_next</b> @someone\n```");
    g_autofree char *text = sample_render(markdown_write, result);
    assert_holds(text, "| `a\\|b` |");
    assert_holds(text, "- `` operator`| `` at `rbtree.c:88`: 2 ms → 120 ms, **+5900%**");
    assert_holds(text, "\\- \\*see\\* \\<b\\>rb_next\\</b\\> @&#8203;someone");
    assert_holds(text, "````text\n```\n````\n");
}

static void test_markdown_fits_a_comment(void **state)
{
    g_autoptr(Result) result = result_new();
    g_autofree char *symbol = g_strnfill(5000, 'x');
    for (int i = 0; i < 400; i++)
        sample_regression(result, "workload", symbol, "g");
    g_autofree char *text = sample_render(markdown_write, result);
    assert_in_range(strlen(text), 30000, 65536);
    assert_holds(text, "400 failed");
    assert_holds(text, "more did not fit");
}

static char *annotations(const Result *result)
{
    GString *out = g_string_new(NULL);
    github_write_annotations(out, result);
    return g_string_free(out, FALSE);
}

static void test_annotations_are_one_line_each_and_few(void **state)
{
    g_autoptr(Result) result = sample_hostile();
    g_autofree char *text = annotations(result);
    assert_int_equal(count_occurrences(text, "\n"), 2);
    assert_int_equal(count_occurrences(text, "\n::error title=hotgate%3A broken::"), 1);
    assert_holds(text, "%250A");
    assert_null(strpbrk(text, "\033\r"));
    assert_null(strstr(text, "##["));

    for (int i = 0; i < 20; i++)
        sample_regression(result, "w", "ns::f(int, int)", "g");
    g_autofree char *many = annotations(result);
    assert_int_equal(count_occurrences(many, "\n"), 10);
    assert_holds(many, "title=hotgate%3A ns%3A%3Af(int%2C int) +5900%25 in w::");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_format_commands_a_terminal_or_a_runner),
        cmocka_unit_test(test_html_and_junit_gain_no_elements),
        cmocka_unit_test(test_junit_never_passes_what_was_not_compared),
        cmocka_unit_test(test_markdown_keeps_names_in_code_and_prose_plain),
        cmocka_unit_test(test_markdown_fits_a_comment),
        cmocka_unit_test(test_annotations_are_one_line_each_and_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
