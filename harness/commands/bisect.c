/* hotgate bisect: finds the commit that brought a regression. */
#include "harness/commands/commands.h"

#include "harness/gate/gate.h"
#include "harness/history/bisection.h"
#include "harness/suite/suite.h"

Verdict command_bisect(const Options *options, Runner *runner, GError **error)
{
    g_autofree char *root = gate_check_reports(options, error) ? suite_find_root(error) : NULL;
    g_autoptr(Result) result = root ? bisection_run(options, runner, root, error) : NULL;
    return result ? gate_deliver(result, options, error) : VERDICT_ERROR;
}
