#include "harness/gate/mixups/mixups.h"

#include "harness/gate/mixups/borrowed.h"
#include "harness/gate/mixups/lookout.h"

/* What the two sides' runs left to judge by. */
typedef struct {
    GPtrArray *executed[SIDE_COUNT];
    Lookout *lookout;
    int64_t builds_ended;
} Traces;

static void traces_clear(Traces *traces)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_ptr_array_unref(traces->executed[side]);
    lookout_free(traces->lookout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traces, traces_clear)

static void refuse_borrowed(WorkloadResult *result, Side side, const char *program)
{
    give_up(result,
            "The %s side ran %s from the work tree, so the program was compared with itself. "
            "Reach it by a path relative to the project's root, not by an absolute path, PATH or "
            "an installed link.",
            side == SIDE_BASE ? "base" : "new", program);
}

static bool refuse_if_borrowed(const Trees *trees, const Examination *examination,
                               const Traces *traces, Side side, WorkloadResult *result)
{
    g_autofree char *program =
        borrowed_program(trees->repository, examination->roots[side], examination->workloads[side],
                         traces->executed[side]);
    if (program)
        refuse_borrowed(result, side, program);
    return program != NULL;
}

static bool refuse_if_shared(const Trees *trees, const Examination *examination,
                             const Traces *traces, WorkloadResult *result)
{
    g_autofree char *program =
        shared_program(examination->roots[SIDE_BASE], traces->executed[SIDE_BASE],
                       traces->executed[SIDE_NEW], trees->builds_began, traces->builds_ended);
    if (program)
        give_up(result,
                "Both sides built and ran %s, so the program was compared with itself. Have "
                "`build` put it within the project.",
                program);
    return program != NULL;
}

/* The new side or an editor may have opened the file, so the base runs once more, alone. */
static bool follow_lookout(const Trees *trees, const Examination *examination, const Traces *traces,
                           WorkloadResult *result, GError **error)
{
    g_autofree char *suspect = lookout_borrowed(traces->lookout, traces->executed[SIDE_BASE]);
    if (!suspect)
        return true;
    Examination alone = *examination;
    alone.roots[SIDE_NEW] = alone.roots[SIDE_BASE];
    alone.workloads[SIDE_BASE] = NULL;
    g_autoptr(Lookout) lookout =
        lookout_start(trees->repository, trees->base_commit, examination->roots);
    if (!examine_once(&alone, result, error))
        return false;
    g_autofree char *file = lookout_borrowed(lookout, traces->executed[SIDE_BASE]);
    if (file)
        refuse_borrowed(result, SIDE_BASE, file);
    return true;
}

bool examine_trees(const Trees *trees, Examination *examination, WorkloadResult *result,
                   GError **error)
{
    g_auto(Traces) traces = {.builds_ended = g_get_real_time()};
    for (Side side = 0; side < SIDE_COUNT; side++)
        traces.executed[side] = g_ptr_array_new_with_free_func(g_free);
    traces.lookout = lookout_start(trees->repository, trees->base_commit, examination->roots);
    examination->executed = traces.executed;
    const bool examined = examine(examination, result, error);
    examination->executed = NULL;
    if (!examined)
        return false;
    const bool refused = refuse_if_borrowed(trees, examination, &traces, SIDE_BASE, result) ||
                         (trees->new_is_checkout &&
                          refuse_if_borrowed(trees, examination, &traces, SIDE_NEW, result)) ||
                         refuse_if_shared(trees, examination, &traces, result);
    return refused || follow_lookout(trees, examination, &traces, result, error);
}
