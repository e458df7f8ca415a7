#include "harness/cli/parse.h"

#include "harness/text/texts.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

static void parse(const char *line, Options *options, GError **error)
{
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    const CommandSpec *command;
    options_init(options);
    const bool parsed = cli_parse((const char *const *)words, &command, options, error);
    assert_true(parsed == (!error || !*error));
}

static void options_go_anywhere_before_the_dashes(void **state)
{
    g_auto(Options) options;
    parse("hotgate -C café add --rate=500 name --focus a --tolerance total=2%,floor=0.1% --focus b "
          "--tolerance 'memory=20 %' -- ls --help -- -C",
          &options, NULL);
    assert_string_equal(options.directory, "café");
    assert_true(g_strv_equal((const char *const *)options.arguments, WORDS("name")));
    assert_true(
        g_strv_equal((const char *const *)options.command, WORDS("ls", "--help", "--", "-C")));
    assert_true(g_strv_equal((const char *const *)options.focus, WORDS("a", "b")));
    assert_int_equal(options.sampling.rate_hz, 500);
    assert_near(options.tolerances.total, 0.02, 1e-12);
    assert_near(options.tolerances.floor, 0.001, 1e-12);
    assert_near(options.tolerances.memory, 0.2, 1e-12);
    assert_true(isnan(options.tolerances.symbol));
    assert_false(options.help);
}

static void mistakes_are_explained(void **state)
{
    static const char *const cases[][2] = {
        {"hotgate dad x", "did you mean 'add'?"},
        {"hotgate -C .", "no command given"},
        {"hotgate add x --biuld make", "did you mean '--build'?"},
        {"hotgate add x -force", "did you mean '--force'?"},
        {"hotgate add x ls -l", "put -- before the command"},
        {"hotgate add x ls", "unexpected argument 'ls'"},
        {"hotgate add", "too few arguments"},
        {"hotgate add x --top 3", "add does not take --top"},
        {"hotgate add x --build", "--build"},
        {"hotgate add x --build --force", "--build needs a value"},
        {"hotgate add x --build=", "--build needs a value"},
        {"hotgate add x --build a --build b", "given twice"},
        {"hotgate add x --force=no", "takes no value"},
        {"hotgate add x --rate 5k", "--rate: '5k'"},
        {"hotgate add x --runs -1", "--runs: '-1'"},
        {"hotgate add x --runs 4294967297", "--runs"},
        {"hotgate add x --time 0,5", "--time: '0,5'"},
        {"hotgate add x --time nan", "--time"},
        {"hotgate add x --shard 0/2", "I from 1 to N"},
        {"hotgate add x --shard 3/2", "I from 1 to N"},
        {"hotgate add x --tolerance total=5", "ambiguous"},
        {"hotgate add x --tolerance 5%", "total=5%"},
        {"hotgate add x --tolerance totl=5%", "did you mean 'total'?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Options) options;
        GError *error = NULL;
        parse(cases[i][0], &options, &error);
        assert_error_says(&error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(options_go_anywhere_before_the_dashes),
                                       cmocka_unit_test(mistakes_are_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
