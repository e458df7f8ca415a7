/* hotgate ab: compares two commands. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/gate/gate.h"

Verdict command_ab(const Options *options, Runner *runner, GError **error)
{
    /* As from a variable that is not set; the shell would run it and succeed. */
    for (char **command = options->arguments; *command; command++)
        if (!(*command)[strspn(*command, " \t\n")]) {
            (void)FAIL(error, ERROR_INPUT, "the %s command is empty",
                       command == options->arguments ? "base" : "new");
            return VERDICT_ERROR;
        }
    g_autoptr(Workload) base =
        workload_from_options("ab", WORDS("sh", "-c", options->arguments[0]), options);
    g_autoptr(Workload) changed =
        workload_from_options("ab", WORDS("sh", "-c", options->arguments[1]), options);
    g_auto(Sampling) sampling = {0};
    if (!gate_check_reports(options, error) ||
        !runner_choose_sampling(runner, changed, &options->sampling, &sampling, error))
        return VERDICT_ERROR;

    g_autoptr(Result) result = result_new();
    result->root = g_get_current_dir();
    WorkloadResult *outcome = result_add_workload(result, "ab");
    Examination examination = {.runner = runner,
                               .options = options,
                               .sampling = &sampling,
                               .alpha = FALSE_ALARM_RATE,
                               .workloads = {base, changed},
                               .roots = {result->root, result->root}};
    g_autoptr(GError) failure = NULL;
    if (!examine(&examination, outcome, &failure)) {
        g_prefix_error(&failure, "on the %s side: ", examination.base_failed ? "base" : "new");
        if (!record_failure(outcome, failure, error))
            return VERDICT_ERROR;
    }
    return gate_deliver(result, options, error);
}
