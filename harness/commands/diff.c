/* hotgate diff: compares two profiles, or two folders of them. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "analyzers/base/threads.h"
#include "harness/gate/gate.h"
#include "harness/show/loading.h"

typedef struct {
    const Options *options;
    const Workload *workload;
    WorkloadResult *outcome;
    GError *errors[SIDE_COUNT];
} Import;

static void import_side(void *context, uint32_t side)
{
    Import *import = context;
    g_autoptr(Profile) profile = load_profile(import->options->arguments[side], import->options,
                                              NULL, &import->errors[side]);
    if (profile)
        import->outcome->sides[side] = measurement_new(profile, import->workload, NULL);
}

static bool import_sides(Import import, GError **error)
{
    threads_share(SIDE_COUNT, import_side, &import);
    bool whole = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (import.errors[side])
            g_propagate_error(whole ? error : NULL, import.errors[side]);
        whole &= !import.errors[side];
    }
    return whole;
}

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
    if (!import_sides((Import){.options = options, .workload = workload, .outcome = outcome},
                      error))
        return VERDICT_ERROR;
    const Question question = question_about(outcome, workload, options, FALSE_ALARM_RATE);
    answer(&question, outcome);
    return gate_deliver(result, options, error);
}
