/* hotgate diff: compares two profiles, or two folders of them. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "harness/commands/gate.h"

Verdict command_diff(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    if (g_str_equal(options->arguments[0], "-") && g_str_equal(options->arguments[1], "-")) {
        (void)FAIL(error, ERROR_INPUT, "only one side can come from standard input");
        return VERDICT_ERROR;
    }
    if (!gate_check_reports(options, error))
        return VERDICT_ERROR;
    g_autoptr(Workload) workload = workload_from_options("diff", WORDS("diff"), options);
    g_autoptr(Result) result = result_new();
    result->root = g_get_current_dir();
    WorkloadResult *outcome = result_add_workload(result, "diff");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        outcome->sides[side] =
            import_measurement(options->arguments[side], workload, options, error);
        if (!outcome->sides[side])
            return VERDICT_ERROR;
    }
    const Question question = question_about(outcome, workload, options, FALSE_ALARM_RATE);
    answer(&question, outcome);
    return gate_deliver(result, options, error);
}
