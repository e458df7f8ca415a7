#include "harness/history/builds.h"

#include "analyzers/base/error.h"
#include "harness/gate/mixups/mixups.h"
#include "harness/suite/checkout.h"

struct Builds {
    Runner *runner;
    const Repository *repository;
    const Workload *workload;
    GHashTable *checkouts; /* by commit */
};

static void free_checkout(void *checkout)
{
    checkout_free(checkout);
}

Builds *builds_new(Runner *runner, const Repository *repository, const Workload *workload)
{
    Builds *builds = g_new(Builds, 1);
    *builds = (Builds){runner, repository, workload,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_checkout)};
    return builds;
}

void builds_free(Builds *builds)
{
    if (!builds)
        return;
    g_hash_table_unref(builds->checkouts);
    g_free(builds);
}

const char *builds_root(const Builds *builds, const char *commit)
{
    const Checkout *checkout = g_hash_table_lookup(builds->checkouts, commit);
    return checkout->root;
}

static bool build(Builds *builds, const char *commit, GError **error)
{
    if (g_hash_table_contains(builds->checkouts, commit))
        return true;
    g_autoptr(Checkout) checkout = checkout_open(builds->repository, commit, error);
    if (!checkout)
        return false;
    if (!g_file_test(checkout->root, G_FILE_TEST_IS_DIR))
        return FAIL(error, ERROR_WORKLOAD, "it has no folder %s", builds->repository->prefix);
    if (!runner_build(builds->runner, builds->workload, checkout->root, error))
        return false;
    g_hash_table_insert(builds->checkouts, g_strdup(commit), g_steal_pointer(&checkout));
    return true;
}

static bool build_and_examine(Builds *builds, const char *const commits[SIDE_COUNT],
                              Examination *examination, WorkloadResult *result, GError **error)
{
    const Trees trees = {builds->repository, commits[SIDE_BASE], true, g_get_real_time()};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        examination->base_failed = side == SIDE_BASE;
        if (!build(builds, commits[side], error))
            return false;
        examination->workloads[side] = builds->workload;
        examination->roots[side] = builds_root(builds, commits[side]);
    }
    return examine_trees(&trees, examination, result, error);
}

bool builds_examine(Builds *builds, const char *base, const char *commit, Examination *examination,
                    WorkloadResult *result, GError **error)
{
    if (build_and_examine(builds, WORDS(base, commit), examination, result, error))
        return true;
    g_autofree char *description =
        git_describe(builds->repository, examination->base_failed ? base : commit);
    if (error && g_error_matches(*error, HOTGATE_ERROR, ERROR_WORKLOAD))
        g_prefix_error(error, "in the checkout of %s: ", description);
    return false;
}
