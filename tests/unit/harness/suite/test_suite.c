#include "harness/suite/suite.h"

#include "analyzers/base/json.h"
#include "harness/text/texts.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <unistd.h>

#define assert_words(list, ...)                                                                    \
    assert_true(g_strv_equal((const char *const *)(list), WORDS(__VA_ARGS__)))

/* Apostrophes stand for quotes. */
static Workload *load(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    g_mkdir_with_parents("workloads", 0777);
    assert_true(g_file_set_contents("workloads/w.json", json, -1, NULL));
    return suite_load(".", "w", error);
}

static void every_key_is_read(void **state)
{
    g_autoptr(Workload) workload = load(
        "\xef\xbb\xbf{'$schema': 's', 'description': 'd', 'command': ['run', ''], 'build': "
        "'make',\r\n"
        "'requires': ['r'], 'setup': ['s'], 'prepare': ['p'], 'teardown': ['t'], 'env': {'A': "
        "'b=c'},\r\n"
        "'directory': 'sub', 'stdin': 'in', 'timeout': 1.5, 'scope': 'system', 'focus': 'f*',\r\n"
        "'processes': ['a', 'b'], 'threads': 'k*', 'operations': '([0-9]+) ops', 'sampler': "
        "'ptrace',\r\n"
        "'event': 'wall', 'rate': 999, 'tolerance': {'total': '2.5%', 'memory': '30 %'},\r\n"
        "'symbols': {'z': {'max_share': '20%'}, 'a*': {'ignore': true}}, 'pass_on_shares': "
        "true}\r\n",
        NULL);
    assert_non_null(workload);
    assert_words(workload->command, "run", "");
    assert_words(workload->build, "sh", "-c", "make");
    assert_words(workload->requires, "r");
    assert_words(workload->setup, "s");
    assert_words(workload->prepare, "p");
    assert_words(workload->teardown, "t");
    assert_words(workload->env, "A=b=c");
    assert_words(workload->focus, "f*");
    assert_words(workload->processes, "a", "b");
    assert_words(workload->threads, "k*");
    assert_words(WORDS(workload->directory, workload->stdin_path, workload->operations,
                       workload->sampler, workload->event),
                 "sub", "in", "([0-9]+) ops", "ptrace", "wall");
    assert_true(workload->timeout_seconds == 1.5 && workload->scope == SCOPE_SYSTEM &&
                workload->rate_hz == 999 && workload->policy.pass_on_shares);
    assert_near(workload->policy.total, 0.025, 1e-12);
    assert_near(workload->policy.memory, 0.3, 1e-12);
    assert_near(policy_settled(&workload->policy, false).symbol, 0.1, 1e-12);
    const SymbolRule *rules = (SymbolRule *)workload->policy.rules->data;
    assert_string_equal(rules[0].pattern, "z");
    assert_near(rules[0].max_share, 0.2, 1e-12);
    assert_true(isnan(rules[0].tolerance) && !rules[0].ignore && rules[1].ignore);
}

static void mistakes_name_their_place_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "empty or cut off"},
        {"[]", "one object"},
        {"{}", "\"command\": is missing"},
        {"{'command': 'a',\n}", "w.json:2: string or '}' expected near '}'; JSON allows no comma"},
        {"{'command': ['a',]}", "JSON allows no comma"},
        {"{\n// why\n'command': 'a'}", "no comments"},
        {"{\n<<<<<<< HEAD\n'command': 'a'\n=======\n}", "w.json:2: merge conflict"},
        {"{'command': 'a',\n'command': 'b'}", "w.json:2: duplicate object key"},
        {"{'command': 'caf\xe9'}", "UTF-8"},
        {"{'command': 'a'\n'build': 'b'}", "w.json:2: '}' expected near '\"build\"'; a comma is"},
        {"{'command': ['a' 'b']}", "a comma is missing"},
        {"{command: 'a'}", "a key needs double quotes"},
        {"{\u201ccommand\u201d: 'a'}", "plain double quotes"},
        {"{'command': 'a', 'operations': '(\\d+)'}", "write a backslash as \\\\"},
        {"{'command': 'a\nb'}", "close the string"},
        {"{'command': 'a', 'timeout': NaN}", "finite number"},
        {"{'command': 'a', 'tolerance': {'total': 5%}}", "a percentage needs double quotes"},
        {"```json\n{'command': 'a'}\n```", "Markdown fence"},
        {"{'comand': 'a'}", "w.json: unknown key \"comand\"; did you mean 'command'?"},
        {"{'command': ' '}", "non-empty"},
        {"{'command': []}", "non-empty"},
        {"{'command': ['a', 5]}", "in quotes"},
        {"{'command': 'a', 'env': {'N': 4}}", "\"env\": \"N\": must be a string"},
        {"{'command': 'a', 'timeout': '60'}", "\"timeout\": must be a bare number"},
        {"{'command': 'a', 'timeout': 0}", "above 0"},
        {"{'command': 'a', 'rate': 1.5}", "whole number"},
        {"{'command': 'a', 'scope': 'all'}", "\"system\""},
        {"{'command': 'a', 'directory': '/tmp'}", "relative"},
        {"{'command': 'a', 'operations': 'ops'}", "group"},
        {"{'command': 'a', 'tolerance': '5%'}", "\"tolerance\": must be an object"},
        {"{'command': 'a', 'tolerance': {'total': 5}}", "\"total\": 5 is ambiguous"},
        {"{'command': 'a', 'tolerance': {'total': '0.05'}}", "\"0.05%\" or \"5%\""},
        {"{'command': 'a', 'tolerance': {'total': '-5%'}}", "not a percentage"},
        {"{'command': 'a', 'tolerance': {'floor': '0,5%'}}", "not a percentage"},
        {"{'command': 'a', 'symbols': {'f': {'max-share': '5%'}}}", "'max_share'"},
        {"{'command': 'a', 'symbols': {'f': {'ignore': 'no'}}}", "true or false"},
        {"{'command': 'a', 'scale': {'N': [1, 2]}}", "from 3 to 12 sizes"},
        {"{'command': 'a {N}', 'scale': {'N': [1, 2, 2]}}", "twice"},
        {"{'command': 'a {N}', 'scale': {'N': [1, 2, '3']}}", "whole number"},
        {"{'command': 'a {N}', 'scale': {'n': [1, 2, 3]}}", "one key is N"},
        {"{'command': 'a ${N}', 'scale': {'N': [1, 2, 3]}}", "the same work"},
        {"{'command': 'a {N}', 'build': 'b {N}', 'scale': {'N': [1, 2, 3]}}", "cannot hold {N}"},
        {"{'command': 'a', 'symbols': {'f': {'max_exponent': 1}}}", "needs sizes"},
        {"{'command': 'a', 'symbols': {'f': {'max_exponent': '1'}}}", "bare number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(load(cases[i][0], &error));
        assert_error_says(&error, cases[i][1]);
    }
}

static bool same_work(const char *one, const char *other)
{
    g_autoptr(Workload) a = load(one, NULL);
    g_autoptr(Workload) b = load(other, NULL);
    g_autofree char *x = workload_hash(a);
    g_autofree char *y = workload_hash(b);
    return g_str_equal(x, y);
}

static void the_hash_follows_the_work(void **state)
{
    assert_true(same_work("{'command': 'a', 'env': {'A': '1', 'B': '2'}}",
                          "{'env': {'B': '2', 'A': '1'}, 'command': 'a', 'directory': '.', "
                          "'build': 'make', 'timeout': 3, 'tolerance': {'total': '1%'}}"));
    assert_false(same_work("{'command': ['a', 'b']}", "{'command': ['ab']}"));
    assert_false(same_work("{'command': 'a', 'setup': 'b'}", "{'command': 'a', 'prepare': 'b'}"));
    assert_false(same_work("{'command': 'a', 'stdin': 'b'}", "{'command': 'a'}"));
}

static void names_are_listed_checked_and_suggested(void **state)
{
    scratch_run(
        "mkdir workloads; cd workloads; touch parse.json alloc.json .hidden.json notes.txt");
    g_auto(GStrv) all = suite_select(".", NULL, NULL);
    assert_words(all, "alloc", "parse");
    g_auto(GStrv) chosen = suite_select(".", WORDS("parse", "alloc", "parse"), NULL);
    assert_words(chosen, "parse", "alloc");
    GError *error = NULL;
    for (const char *const *name = WORDS("prase", "workloads/parse.json"); *name; name++) {
        assert_null(suite_select(".", WORDS(*name), &error));
        assert_error_says(&error, "did you mean 'parse'?");
    }
    for (const char *const *name = WORDS("../x", "a/b", "..", "", "-x", "a\nb"); *name; name++) {
        assert_null(suite_load(".", *name, &error));
        assert_error_says(&error, "cannot name a workload");
    }
}

static void the_search_for_the_root_ends_at_the_repository(void **state)
{
    scratch_run("mkdir -p workloads repo/.git repo/project/workloads repo/project/a/b");
    assert_int_equal(chdir("repo/project/a/b"), 0);
    g_autofree char *root = suite_find_root(NULL);
    assert_true(g_str_has_suffix(root, "/repo/project"));
    assert_int_equal(chdir("../../.."), 0);
    GError *error = NULL;
    assert_null(suite_find_root(&error));
    assert_error_says(&error, "hotgate add");
}

static void the_schema_has_the_same_keys(void **state)
{
    g_autoptr(json_t) schema = json_load_file("docs/schemas/workload.schema.json", 0, NULL);
    json_t *properties = json_object_get(schema, "properties");
    scratch_enter(state);
    g_autoptr(GError) error = NULL;
    assert_null(load("{'qqqq': 1}", &error));
    scratch_leave(state);
    g_auto(GStrv) keys = g_strsplit(strstr(error->message, " are ") + strlen(" are "), ", ", -1);
    for (char **key = keys; *key; key++)
        assert_true(json_object_get(properties, *key));
    assert_int_equal(json_object_size(properties), g_strv_length(keys));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_key_is_read),
        scratch_test(mistakes_name_their_place_and_cause),
        scratch_test(the_hash_follows_the_work),
        scratch_test(names_are_listed_checked_and_suggested),
        scratch_test(the_search_for_the_root_ends_at_the_repository),
        cmocka_unit_test(the_schema_has_the_same_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
