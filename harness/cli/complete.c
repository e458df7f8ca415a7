#include "harness/cli/complete.h"

#include "harness/cli/command_table.h"
#include "harness/suite/git_process.h"
#include "harness/suite/suite.h"

#include <unistd.h>

static char **option_values(const CommandSpec *command, const OptionSpec *option)
{
    if (g_str_equal(option->name, "format") && command && command->formats)
        return g_strsplit(command->formats, " ", -1);
    if (g_str_equal(option->name, "by"))
        return g_strsplit("object command thread", " ", -1);
    if (!g_str_equal(option->name, "against"))
        return NULL;
    g_autofree char *refs = git_text(".", WORDS("for-each-ref", "--format=%(refname:short)"), NULL);
    return refs ? g_strsplit(refs, "\n", -1) : NULL;
}

static char **candidates(const char *const *words)
{
    const CommandSpec *command = NULL;
    for (; words[1]; words++) {
        const OptionSpec *option = option_find(*words);
        if (g_str_equal(*words, "--"))
            return NULL;
        if (option && option->value && !words[2])
            return option_values(command, option);
        if (option && option->value) {
            words++;
            if (option->letter == 'C' && chdir(*words) != 0)
                return NULL;
        } else if (!command) {
            command = command_find(*words);
        }
    }
    if (**words == '-')
        return command_option_names(command);
    if (!command)
        return command_names();
    g_autofree char *root = command->takes_workloads ? suite_find_root(NULL) : NULL;
    return root ? suite_list(root, NULL) : NULL;
}

void complete_print(FILE *out, const char *const *words)
{
    if (!*words)
        return;
    const char *begun = words[g_strv_length((char **)words) - 1];
    g_auto(GStrv) all = candidates(words);
    for (char **word = all; word && *word; word++) {
        if (g_str_has_prefix(*word, begun))
            fprintf(out, "%s\n", *word);
    }
}
