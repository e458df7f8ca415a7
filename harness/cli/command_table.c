#include "harness/cli/command_table.h"

#include <string.h>

#define SAMPLING " sampler event rate "
#define MEASURING " time runs " SAMPLING
#define VIEWING " focus process thread "
#define READING " event symfs maps "
#define REPORTING " format report "
#define REPORT_FORMATS "text json markdown junit html"

static const CommandSpec COMMANDS[] = {
    {
        .name = "add",
        .run = command_add,
        .takes_command = true,
        .fewest_words = 1,
        .most_words = 1,
        .options = " build tolerance force " SAMPLING VIEWING,
        .usage = "NAME [--build COMMAND] -- COMMAND...",
        .summary = "Define a workload",
        .description =
            "Writes workloads/NAME.json. A single word after -- that holds shell syntax\n"
            "runs under sh.",
        .examples = "  hotgate add parse --build make -- build/parser big.xml\n"
                    "  hotgate add pack -- 'build/pack < corpus.txt > /dev/null'\n",
    },
    {
        .name = "update",
        .run = command_update,
        .needs_runner = true,
        .most_words = UINT32_MAX,
        .takes_workloads = true,
        .options = " from force shard tolerance " MEASURING READING REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "[NAME...]",
        .summary = "Measure workloads and store their baselines",
        .description = "Writes baselines/NAME/MACHINE.json and prints what it accepts. A baseline\n"
                       "from which nothing changed beyond noise is left alone.",
        .examples = "  hotgate update\n"
                    "  hotgate update parse --force\n"
                    "  hotgate update --from result.json\n",
    },
    {
        .name = "check",
        .run = command_check,
        .needs_runner = true,
        .most_words = UINT32_MAX,
        .takes_workloads = true,
        .options = " against from shard tolerance " MEASURING READING REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "[NAME...] [--against REF]",
        .summary = "Measure workloads and fail if a function got more expensive",
        .description =
            "Compares with the stored baselines or, with --against, with another commit,\n"
            "which is built outside the work tree and run in turn with it.",
        .examples = "  hotgate check\n"
                    "  hotgate check --against origin/main --report report.html\n"
                    "  hotgate check parse --from perf.data\n",
    },
    {
        .name = "ab",
        .run = command_ab,
        .needs_runner = true,
        .fewest_words = 2,
        .most_words = 2,
        .options = " tolerance " MEASURING VIEWING REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "'BASE COMMAND' 'NEW COMMAND'",
        .summary = "Compare two commands",
        .description = "Runs both in turn and compares them function by function. Needs no files.",
        .examples = "  hotgate ab './old input.txt' './new input.txt'\n"
                    "  hotgate ab ./old ./new --time 30 --tolerance total=2%\n",
    },
    {
        .name = "record",
        .run = command_record,
        .needs_runner = true,
        .takes_command = true,
        .options = " output pid " MEASURING,
        .usage = "-o FILE -- COMMAND...",
        .summary = "Profile a command",
        .description = "Runs the command once, unless --runs or --time asks for more.",
        .examples = "  hotgate record -o parse.profile -- build/parser big.xml\n"
                    "  hotgate record -o server.profile --pid 4242 --time 10\n",
    },
    {
        .name = "show",
        .run = command_show,
        .fewest_words = 1,
        .most_words = 1,
        .options = " format output exact-names inclusive waiting symbol by top " VIEWING READING,
        .formats = "text json markdown folded pprof html",
        .usage = "FILE",
        .summary = "Print the costliest functions of a profile",
        .description = "Recognises the format by its content. FILE may be - for standard input.",
        .examples = "  hotgate show perf.data --inclusive --top 10\n"
                    "  hotgate show parse.profile --symbol rb_next\n"
                    "  hotgate show parse.profile --format html > flame.html\n",
    },
    {
        .name = "diff",
        .run = command_diff,
        .fewest_words = 2,
        .most_words = 2,
        .options = " tolerance " VIEWING READING REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "BASE NEW",
        .summary = "Compare two profiles",
        .description = "Each side is a profile of any format, or a folder of repeated profiles.",
        .examples = "  hotgate diff before.data after.data\n"
                    "  hotgate diff before/ after/ --report diff.html\n",
    },
    {
        .name = "bisect",
        .run = command_bisect,
        .needs_runner = true,
        .fewest_words = 3,
        .most_words = 3,
        .takes_workloads = true,
        .options = " tolerance " MEASURING REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "GOOD BAD NAME",
        .summary = "Find the commit that brought a regression",
        .description =
            "Follows the cost that grew from GOOD to BAD through the commits between them,\n"
            "which are built outside the work tree. --time bounds each comparison.",
        .examples = "  hotgate bisect v1.4 HEAD parse\n"
                    "  hotgate bisect v1.4 HEAD parse --format json | jq -r .commit\n",
    },
    {
        .name = "log",
        .run = command_log,
        .fewest_words = 1,
        .most_words = 2,
        .takes_workloads = true,
        .options = " format tolerance inclusive top ",
        .formats = "text json",
        .usage = "NAME [SYMBOL]",
        .summary = "Show a baseline's history, from git",
        .description =
            "Prints how each cost went, the commits where it stepped, and creep: growth\n"
            "that many updates, each within tolerance, have added up to.",
        .examples = "  hotgate log parse\n"
                    "  hotgate log parse rb_next\n",
    },
    {
        .name = "report",
        .run = command_report,
        .fewest_words = 1,
        .most_words = UINT32_MAX,
        .options = REPORTING,
        .formats = REPORT_FORMATS,
        .usage = "RESULT...",
        .summary = "Merge saved results and render them",
        .description = "Reads results saved as JSON and exits with their joint verdict.",
        .examples = "  hotgate report result.json --format markdown\n"
                    "  hotgate report shard-*.json --report report.html\n",
    },
    {
        .name = "doctor",
        .run = command_doctor,
        .needs_runner = true,
        .options = " format ",
        .formats = "text json",
        .usage = "",
        .summary = "Say what this machine allows and how noisy it is",
        .description = "Tries each sampler, and gives for each limit the command that lifts it.",
        .examples = "  hotgate doctor\n",
    },
};

char **command_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        g_strv_builder_add(names, COMMANDS[i].name);
    return g_strv_builder_end(names);
}

const CommandSpec *command_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(COMMANDS[i].name, name))
            return &COMMANDS[i];
    }
    return NULL;
}

bool command_takes(const CommandSpec *command, const OptionSpec *option)
{
    g_autofree char *word = g_strconcat(" ", option->name, " ", NULL);
    return strstr(" directory help version ", word) || (command && strstr(command->options, word));
}

char **command_option_names(const CommandSpec *command)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const OptionSpec *option = OPTIONS; option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        if (command_takes(command, option))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}
