#include "harness/cli/help.h"

static void print_options(FILE *out, const CommandSpec *command)
{
    fputs("\nOptions:\n", out);
    for (const OptionSpec *option = OPTIONS; option->name; option++) {
        if (!command_takes(command, option))
            continue;
        const char brief[] = {'-', option->letter, ',', ' ', '\0'};
        g_autofree char *form =
            g_strconcat(option->letter ? brief : "", "--", option->name, " ", option->value, NULL);
        fprintf(out, "  %-21s%s", form, option->help);
        if (command && g_str_equal(option->name, "format"))
            fprintf(out, ": %s", command->formats);
        fputc('\n', out);
    }
}

static void print_overview(FILE *out)
{
    fputs("Usage: hotgate [-C DIR] COMMAND [OPTION...]\n\n"
          "Fails a build when a function gets more expensive, and says which one and why.\n\n"
          "Commands:\n",
          out);
    g_auto(GStrv) names = command_names();
    for (char **name = names; *name; name++)
        fprintf(out, "  %-9s%s\n", *name, command_find(*name)->summary);
    print_options(out, NULL);
    fputs("\nExamples:\n"
          "  hotgate add parse --build make -- build/parser big.xml\n"
          "  hotgate update\n"
          "  hotgate check\n\n"
          "Exit status: 0 no regression, 1 regression, 2 error, 3 nothing could be judged.\n"
          "hotgate COMMAND --help lists a command's options.\n",
          out);
}

void help_print(FILE *out, const CommandSpec *command)
{
    if (!command) {
        print_overview(out);
        return;
    }
    fprintf(out, "Usage: hotgate %s%s%s\n\n%s.\n%s\n", command->name, *command->usage ? " " : "",
            command->usage, command->summary, command->description);
    print_options(out, command);
    fprintf(out, "\nExamples:\n%s", command->examples);
}
