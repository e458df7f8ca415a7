#include "tests/support/sample_result.h"
#include "tests/support/unit.h"

static void test_a_failure_names_symbol_path_and_remedy(void **state)
{
    g_autoptr(Result) result = result_new();
    sample_regression(result, "extent-alloc", "rb_next", "setup_cluster_no_bitmap");
    g_autofree char *text = sample_render(text_write, result);
    assert_string_equal(text,
                        "FAIL  extent-alloc   40 ms → 158 ms (+295%)   24 runs, 4.1 s\n"
                        "\n"
                        "  rb_next   2 ms → 120 ms  +5900% (+5400% to +7300%)   rbtree.c:88\n"
                        "    76% of the run, was 5%\n"
                        "    98% of the growth comes through\n"
                        "    setup_cluster_no_bitmap (alloc.c:141) [changed in this diff] ← main\n"
                        "\n"
                        "  Intended? Run: hotgate update extent-alloc\n");
}

static void test_main_alone_is_no_path(void **state)
{
    g_autoptr(Result) result = result_new();
    Finding *finding = sample_regression(result, "app", "f", "g")->comparison->findings->pdata[0];
    g_array_remove_index(finding->via, 0);
    g_autofree char *plain = sample_render(text_write, result);
    assert_null(strstr(plain, "main"));
    assert_null(strstr(plain, "comes through"));

    g_array_index(finding->via, Place, 0).touched = true;
    g_autofree char *touched = sample_render(text_write, result);
    assert_holds(touched, "main [changed in this diff]");
}

static WorkloadResult *add_pass(Result *result, const char *name)
{
    WorkloadResult *workload = sample_regression(result, name, "f", "g");
    workload->verdict = workload->comparison->verdict = VERDICT_PASS;
    g_ptr_array_set_size(workload->comparison->findings, 0);
    return workload;
}

static void test_a_pass_says_what_it_would_have_seen(void **state)
{
    g_autoptr(Result) result = result_new();
    Comparison *comparison = add_pass(result, "parse")->comparison;
    comparison->total_sensitivity = 0.07;
    comparison->symbol_sensitivity = 0.008;
    comparison->machine_change = 0.12;
    g_autofree char *text = sample_render(text_write, result);
    assert_holds(text, "PASS  parse");
    assert_holds(text, "+7% in the total, or a function growing by 0.8% of the run");
    assert_holds(text, "The machine is 12% slower");
}

static void test_the_worst_comes_first_and_a_summary_last(void **state)
{
    g_autoptr(Result) result = result_new();
    add_pass(result, "fine");
    result_add_workload(result, "rootless")->status = STATUS_SKIPPED;
    sample_regression(result, "slow", "f", "g");
    g_autofree char *text = sample_render(text_write, result);
    assert_true(g_str_has_prefix(text, "FAIL     slow       40 ms"));
    assert_holds(text, "PASS     fine       40 ms");
    assert_true(g_str_has_suffix(text, "\nFAIL  1 failed, 1 passed, 1 skipped\n"));
}

static void test_an_update_reads_stored_or_kept(void **state)
{
    g_autoptr(Result) result = result_new();
    add_pass(result, "a")->action = ACTION_KEPT;
    WorkloadResult *first = add_pass(result, "b");
    first->action = ACTION_STORED;
    g_clear_pointer(&first->comparison, comparison_free);
    g_autofree char *text = sample_render(text_write, result);
    assert_holds(text, "STORED  b   158 ms ");
    assert_holds(text, "KEPT    a   40 ms → 158 ms");
    assert_null(strstr(text, "PASS"));
}

static void test_long_lists_are_cut(void **state)
{
    g_autoptr(Result) result = result_new();
    Comparison *comparison = sample_regression(result, "w", "f", "g")->comparison;
    for (int i = 0; i < 24; i++) {
        comparison_add_finding(comparison, FINDING_REGRESSION, METRIC_MEMORY);
        comparison_add_finding(comparison, FINDING_MOVED, METRIC_CPU);
    }
    g_autofree char *text = sample_render(text_write, result);
    assert_int_equal(count_occurrences(text, "peak memory"), 9);
    assert_holds(text, "  … and 15 more");
    assert_holds(text, "moved     … and 19 more");
}

static void test_a_move_says_when_it_includes_callees(void **state)
{
    g_autoptr(Result) result = result_new();
    Comparison *comparison = sample_regression(result, "w", "f", "g")->comparison;
    Finding *move = comparison_add_finding(comparison, FINDING_MOVED, METRIC_CPU);
    move->place.name = g_strdup("consume");
    move->detail = g_strdup("from parse");
    move->inclusive = true;
    g_autofree char *text = sample_render(text_write, result);
    assert_holds(text, "with its callees; from parse");
}

static void test_a_far_caller_stays_if_touched(void **state)
{
    g_autoptr(Result) result = result_new();
    Finding *finding = sample_regression(result, "w", "f", "g")->comparison->findings->pdata[0];
    for (int i = 0; i < 30; i++) {
        const Place place = {g_strdup_printf("caller%d", i), NULL, 0, i == 29};
        g_array_append_val(finding->via, place);
    }
    g_autofree char *text = sample_render(text_write, result);
    assert_holds(text, "caller2 ← … ← caller29 [changed in this diff]");
}

static void test_long_names_fit_the_terminal(void **state)
{
    const char *name = "std::__detail::_Map_base<std::pair<std::string const, std::vector<int>>, "
                       "std::allocator<std::string>>::operator[](std::string const&)";
    g_autoptr(Result) result = result_new();
    g_autofree char *caller = g_strconcat("outer::", name, NULL);
    sample_regression(result, "w", name, caller);
    g_autoptr(GString) out = g_string_new(NULL);
    TextStyle style = text_style_plain();
    style.width = 80;
    text_write(out, result, &style);
    assert_int_equal(count_occurrences(out->str, "operator[]"), 2);
    g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(text_width(*line), 0, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_failure_names_symbol_path_and_remedy),
        cmocka_unit_test(test_main_alone_is_no_path),
        cmocka_unit_test(test_a_pass_says_what_it_would_have_seen),
        cmocka_unit_test(test_the_worst_comes_first_and_a_summary_last),
        cmocka_unit_test(test_an_update_reads_stored_or_kept),
        cmocka_unit_test(test_long_lists_are_cut),
        cmocka_unit_test(test_a_move_says_when_it_includes_callees),
        cmocka_unit_test(test_a_far_caller_stays_if_touched),
        cmocka_unit_test(test_long_names_fit_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
