#include "harness/runner/samplers/callgrind.h"

#include "analyzers/base/error.h"
#include "analyzers/formats/formats.h"
#include "analyzers/profile/contexts.h"
#include "harness/runner/samplers/callgrind_dumps.h"
#include "harness/runner/step.h"

#define EVENT "instructions"

enum {
    /* Each further caller costs time and memory in programs that recurse in many ways. */
    USUAL_CALLERS = 16,
    FOCUSED_CALLERS = 64,
    PADDED_PATH_BYTES = 1024,
};

static const char *const VALGRIND_OPTIONS[] = {
    "--command-line-only=yes", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes",
    "--fair-sched=try", "--demangle=no", "--show-below-main=yes", "--separate-recs=1",
    /* Counts that are not dumped first would be inherited by a child, or lost in an exec. */
    "--dump-before=fork", "--dump-before=vfork", "--dump-before=posix_spawn*",
    "--dump-before=execve", "--dump-before=syscall.forkExec", NULL};

typedef struct {
    char *valgrind;
    uint32_t callers;

    Dumps *dumps; /* of the latest trial */
} Callgrind;

/* Debian's `valgrind` is a script that changes the library path and how C++ allocates. */
static char *find_valgrind(GError **error)
{
    g_autofree char *found = g_find_program_in_path("valgrind");
    if (!found) {
        (void)FAIL(error, ERROR_UNAVAILABLE,
                   "the callgrind sampler needs valgrind, which is not in PATH; to install it, "
                   "run: sudo apt-get install valgrind");
        return NULL;
    }
    g_autofree char *unwrapped = g_strconcat(found, ".bin", NULL);
    return g_canonicalize_filename(
        g_file_test(unwrapped, G_FILE_TEST_IS_EXECUTABLE) ? unwrapped : found, NULL);
}

bool callgrind_choose(const Workload *workload, const Sampling *wish, Sampling *chosen,
                      GError **error)
{
    if (wish->event && !g_str_equal(wish->event, EVENT))
        return FAIL(error, ERROR_INPUT,
                    "the callgrind sampler counts only " EVENT ", not \"%s\"; name no event, or "
                    "another sampler",
                    wish->event);
    if (workload->scope == SCOPE_SYSTEM || workload->threads)
        return FAIL(error, ERROR_INPUT,
                    "the callgrind sampler sees neither the whole system nor the names of threads; "
                    "drop \"scope\" and \"threads\", or use --sampler perf");
    g_autofree char *valgrind = find_valgrind(error);
    if (!valgrind)
        return false;
    chosen->event = g_strdup(EVENT);
    return true;
}

static void *callgrind_open(const Sampling *sampling G_GNUC_UNUSED, const Workload *workload,
                            GError **error)
{
    char *valgrind = find_valgrind(error);
    if (!valgrind)
        return NULL;
    Callgrind *callgrind = g_new(Callgrind, 1);
    *callgrind = (Callgrind){.valgrind = valgrind,
                             .callers = workload->focus ? FOCUSED_CALLERS : USUAL_CALLERS};
    return callgrind;
}

static void callgrind_close(void *state)
{
    Callgrind *callgrind = state;
    dumps_free(callgrind->dumps);
    g_free(callgrind->valgrind);
    g_free(callgrind);
}

/* The size of the environment decides where the stack and its strings lie, and so which paths
 * libc's string functions take. Padding makes it the same in every folder. */
static void add_environment(GStrvBuilder *words, const Trial *trial)
{
    g_autofree char *directory = step_directory(STEP_COMMAND, trial->workload, trial->root);
    g_autofree char *here = g_strconcat("PWD=", directory, NULL);
    g_autofree char *padding =
        g_strdup_printf("HOTGATE_PADDING=%0*d",
                        (int)(PADDED_PATH_BYTES - strlen(directory) % PADDED_PATH_BYTES), 0);
    g_strv_builder_add_many(words, "/usr/bin/env", "-u", "DEBUGINFOD_URLS", "-u", "OLDPWD", "-u",
                            "PWD", here, padding, NULL);
}

static bool callgrind_rewrite(void *state, Trial *trial, GError **error)
{
    Callgrind *callgrind = state;
    dumps_free(callgrind->dumps);
    const char *folder = supervisor_folder(trial->supervisor, error);
    callgrind->dumps = folder ? dumps_new(folder, error) : NULL;
    if (!callgrind->dumps)
        return false;
    g_autofree char *callers = g_strdup_printf("--separate-callers=%u", callgrind->callers);
    g_autofree char *output = dumps_option(callgrind->dumps);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_environment(words, trial);
    g_strv_builder_add(words, callgrind->valgrind);
    g_strv_builder_addv(words, (const char **)VALGRIND_OPTIONS);
    g_strv_builder_add_many(words, callers, output, "--", NULL);
    g_strv_builder_addv(words, (const char **)trial->command);
    g_strfreev(trial->command);
    trial->command = g_strv_builder_end(words);
    return true;
}

static void secure_dumps(void *state)
{
    dumps_secure(((Callgrind *)state)->dumps);
}

static bool callgrind_attach(void *state, Trial *trial, GError **error)
{
    Callgrind *callgrind = state;
    if (trial->attached)
        return FAIL(error, ERROR_INPUT,
                    "valgrind cannot attach to a running process; use --pid with another sampler");
    loop_watch(trial->loop, dumps_descriptor(callgrind->dumps), secure_dumps, callgrind);
    return true;
}

/* The recorder keeps the list of the files that a run executed. */
static void announce_objects(Trial *trial, const Profile *dump)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (SymbolId id = 0; id < profile_symbol_count(dump); id++) {
        const char *path = profile_symbol(dump, id)->object;
        if (*path == '/' && g_hash_table_add(seen, (char *)path))
            recorder_map(trial->recorder, trial->pid,
                         &(Mapping){.end = 1, .path = path, .executable = true});
    }
}

static bool callgrind_account(void *state, Trial *trial, Run *run, GError **error)
{
    const Callgrind *callgrind = state;
    /* Times and memory are valgrind's, and say nothing of the workload. */
    *run = (Run){.operations = run->operations, .size = run->size, .pair = run->pair};
    g_auto(GStrv) paths = dumps_finish(callgrind->dumps, error);
    for (char **path = paths; path && *path; path++) {
        g_autoptr(Profile) dump = formats_read(*path, NULL, error);
        if (!dump)
            return false;
        if (dump->damaged)
            return FAIL(error, ERROR_SYSTEM,
                        "valgrind's counts are cut off; let the command wait for its processes, "
                        "and check the free space in %s",
                        g_get_tmp_dir());
        announce_objects(trial, dump);
        contexts_merge(trial->profile, dump, callgrind->callers);
    }
    contexts_note_stripped(trial->profile);
    return paths != NULL;
}

const Collector callgrind_collector = {
    .open = callgrind_open,
    .rewrite = callgrind_rewrite,
    .attach = callgrind_attach,
    .account = callgrind_account,
    .close = callgrind_close,
};
