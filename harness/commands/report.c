#include "harness/commands/commands.h"

#include "harness/gate/gate.h"
#include "harness/report/merge.h"
#include "harness/suite/suite.h"

/* Saved paths are relative to the project, if this is one. */
static char *find_root(void)
{
    char *root = suite_find_root(NULL);
    return root ? root : g_get_current_dir();
}

Verdict command_report(const Options *options, Runner *runner G_GNUC_UNUSED, GError **error)
{
    if (!gate_check_reports(options, error))
        return VERDICT_ERROR;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (char **path = options->arguments; *path; path++) {
        Result *part = result_load(*path, error);
        if (!part)
            return VERDICT_ERROR;
        g_ptr_array_add(parts, part);
    }
    g_autoptr(Result) result = result_merge(parts);
    result->root = find_root();
    return gate_deliver(result, options, error);
}
