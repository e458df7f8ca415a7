#include "analyzers/base/error.h"
#include "analyzers/base/json.h"
#include "harness/report/merge.h"
#include "harness/report/report.h"
#include "tests/support/sample_result.h"
#include "tests/support/unit.h"

#include <unistd.h>

static void test_verdicts_combine(void **state)
{
    g_autoptr(Result) result = result_new();
    assert_int_equal(result_verdict(result), VERDICT_INCONCLUSIVE);
    result_add_workload(result, "skipped")->status = STATUS_SKIPPED;
    assert_int_equal(result_verdict(result), VERDICT_INCONCLUSIVE);
    result_add_workload(result, "new")->status = STATUS_NEW;
    assert_int_equal(result_verdict(result), VERDICT_PASS);
    const Verdict worsening[] = {VERDICT_INCONCLUSIVE, VERDICT_ERROR, VERDICT_REGRESSION};
    for (size_t i = 0; i < G_N_ELEMENTS(worsening); i++) {
        result_add_workload(result, "judged")->verdict = worsening[i];
        assert_int_equal(result_verdict(result), worsening[i]);
    }
}

static Result *load_text(const char *text, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    Result *result = result_load(path, error);
    unlink(path);
    return result;
}

static char *saved_regression(void)
{
    g_autoptr(Result) result = result_new();
    sample_regression(result, "w", "rb_next", "setup_cluster_no_bitmap");
    return sample_render(json_write, result);
}

static void test_json_keeps_the_contract(void **state)
{
    g_autoptr(Result) result = result_new();
    Comparison *comparison = sample_regression(result, "w", "rb_next", "setup")->comparison;
    comparison_add_finding(comparison, FINDING_IMPROVEMENT, METRIC_MEMORY);
    g_autofree char *text = sample_render(json_write, result);
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    const char *verdict, *symbol, *location, *caller, *kind, *metric;
    double total, change, low, high;
    assert_int_equal(json_unpack(json, "{ss s[{s{sF} s[{ss sF s[FF] ss s[s]} {ss ss sn sn sn}]}]}",
                                 "verdict", &verdict, "workloads", "total", "change", &total,
                                 "findings", "symbol", &symbol, "change", &change, "interval", &low,
                                 &high, "location", &location, "via", &caller, "kind", &kind,
                                 "metric", &metric, "symbol", "change", "interval"),
                     0);
    g_autofree char *all = g_strdup_printf("%s %g %s %g %g %g %s %s %s %s", verdict, total, symbol,
                                           change, low, high, location, caller, kind, metric);
    assert_string_equal(all, "regression 295 rb_next 5900 5400 7300 rbtree.c:88 setup "
                             "improvement memory");
}

static void test_a_loaded_result_gives_the_same_reports(void **state)
{
    g_autoptr(Result) result = sample_hostile();
    sample_regression(result, "w", "rb_next", "setup_cluster_no_bitmap");
    result->shard = 2;
    result->shard_count = 3;
    g_autofree char *saved = sample_render(json_write, result);
    g_autoptr(Result) loaded = load_text(saved, NULL);
    assert_non_null(loaded);
    ReportWriter *const writers[] = {text_write, markdown_write, junit_write};
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autofree char *before = sample_render(writers[i], result);
        g_autofree char *after = sample_render(writers[i], loaded);
        assert_string_equal(before, after);
    }

    const WorkloadResult *workload = loaded->workloads->pdata[2];
    g_autoptr(Pairing) pairing = workload_result_pairing(workload, STATE_RUNNING);
    const Finding *finding = workload->comparison->findings->pdata[0];
    assert_string_equal(pairing->pairs[finding->pair].symbol->name, "rb_next");
    assert_int_equal(g_array_index(workload->comparison->symbols, SymbolChange, 0).pair,
                     finding->pair);
    assert_near(pairing_cost(pairing, finding->pair, SIDE_NEW, false), 120e6, 1e4);
}

static void assert_refused(const char *text, ErrorCode code, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(load_text(text, &error));
    assert_int_equal(error->code, code);
    assert_holds(error->message, message);
}

static void test_a_damaged_result_is_refused(void **state)
{
    g_autofree char *saved = saved_regression();
    const char *const edits[][3] = {
        {"\"version\": 1", "\"version\": 2", "upgrade hotgate"},
        {"\"verdict\": \"regression\"", "\"verdict\": \"pass\"", "add up to"},
        {"\"kind\": \"regression\"", "\"kind\": 7", "workload 1: \"kind\" must be one of"},
        {"\"shard\": null", "\"shard\": {\"index\": 3, \"count\": 2}", "\"shard\" must be"},
        {"\"version\": 1", "\n<<<<<<< HEAD\n\"version\": 1", "merge conflict"},
        {"\"version\": 1", "\"version\": 1, \"version\": 1", "duplicate object key"},
        {"\"line\": 88", "\"line\": -1", "\"line\" must be a whole number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) text = g_string_new(saved);
        assert_int_equal(g_string_replace(text, edits[i][0], edits[i][1], 1), 1);
        assert_refused(text->str, ERROR_INPUT, edits[i][2]);
    }
    saved[strlen(saved) / 2] = '\0';
    assert_refused(saved, ERROR_INPUT, "cut off");
    assert_refused("main;work 10\n", ERROR_UNAVAILABLE, "not a hotgate result");
    assert_refused("{\"command\": \"true\"}", ERROR_UNAVAILABLE, "not a hotgate result");
    assert_refused("", ERROR_UNAVAILABLE, "not a hotgate result");
}

static void test_an_editor_may_have_saved_it(void **state)
{
    g_autofree char *saved = saved_regression();
    g_autoptr(GString) text = g_string_append(g_string_new("\xef\xbb\xbf"), saved);
    g_string_replace(text, "\n", "\r\n", 0);
    g_autoptr(Result) result = load_text(text->str, NULL);
    assert_non_null(result);
    assert_int_equal(result_verdict(result), VERDICT_REGRESSION);
}

/* Each part is three characters: its shard, their count, and a passing workload's name or "-". */
static Verdict merged_verdict(const char *description)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_auto(GStrv) words = g_strsplit(description, " ", -1);
    for (char **word = words; *word; word++) {
        Result *part = result_new();
        part->shard = (uint32_t)((*word)[0] - '0');
        part->shard_count = (uint32_t)((*word)[1] - '0');
        if ((*word)[2] != '-')
            result_add_workload(part, *word + 2)->verdict = VERDICT_PASS;
        g_ptr_array_add(parts, part);
    }
    g_autoptr(Result) merged = result_merge(parts);
    return result_verdict(merged);
}

static void test_only_a_whole_set_of_shards_passes(void **state)
{
    assert_int_equal(merged_verdict("22b 12a"), VERDICT_PASS);
    assert_int_equal(merged_verdict("12a 22-"), VERDICT_PASS);
    assert_int_equal(merged_verdict("00a 00a"), VERDICT_PASS);
    assert_int_equal(merged_verdict("00a 00-"), VERDICT_INCONCLUSIVE);
    assert_int_equal(merged_verdict("13a 33c"), VERDICT_INCONCLUSIVE);
    assert_int_equal(merged_verdict("12a 00b"), VERDICT_INCONCLUSIVE);
    assert_int_equal(merged_verdict("12a 12a 22b"), VERDICT_ERROR);
    assert_int_equal(merged_verdict("12a 23b"), VERDICT_ERROR);
    assert_int_equal(merged_verdict("12a 22a"), VERDICT_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_verdicts_combine),
        cmocka_unit_test(test_json_keeps_the_contract),
        cmocka_unit_test(test_a_loaded_result_gives_the_same_reports),
        cmocka_unit_test(test_a_damaged_result_is_refused),
        cmocka_unit_test(test_an_editor_may_have_saved_it),
        cmocka_unit_test(test_only_a_whole_set_of_shards_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
