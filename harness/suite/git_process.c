#include "harness/suite/git_process.h"

#include "analyzers/base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const HOOK_VARIABLES[] = {
    "GIT_DIR",    "GIT_WORK_TREE",  "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
    "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",   "GIT_QUARANTINE_PATH",
};

void git_leave_hook(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HOOK_VARIABLES); i++)
        g_unsetenv(HOOK_VARIABLES[i]);
}

static char **make_environment(const char *index_file)
{
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(HOOK_VARIABLES); i++)
        environment = g_environ_unsetenv(environment, HOOK_VARIABLES[i]);
    environment = g_environ_setenv(environment, "GIT_OPTIONAL_LOCKS", "0", TRUE);
    environment = g_environ_setenv(environment, "GIT_TERMINAL_PROMPT", "0", TRUE);
    environment = g_environ_setenv(environment, "GIT_LITERAL_PATHSPECS", "1", TRUE);
    /* A checkout's tags are written as a packed-refs file. */
    environment = g_environ_setenv(environment, "GIT_DEFAULT_REF_FORMAT", "files", TRUE);
    return index_file ? g_environ_setenv(environment, "GIT_INDEX_FILE", index_file, TRUE)
                      : environment;
}

static GString *read_back(int descriptor)
{
    GString *text = g_string_new(NULL);
    char block[1 << 16];
    for (ssize_t got; (got = pread(descriptor, block, sizeof block, (off_t)text->len)) > 0;)
        g_string_append_len(text, block, got);
    return text;
}

static bool await(GPid child, int messages, GError **error)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot wait for git: %s", g_strerror(errno));
    if (WIFSIGNALED(status))
        return FAIL(error, ERROR_INTERRUPTED, "git was stopped: %s", g_strsignal(WTERMSIG(status)));
    g_autoptr(GString) said = read_back(messages);
    return WEXITSTATUS(status) == 0 || FAIL(error, ERROR_INPUT, "git: %s", g_strchomp(said->str));
}

static bool run_into(int input, int output, int messages, const char *folder,
                     const char *index_file, const char *const *arguments, GError **error)
{
    if (output < 0 || messages < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot run git: %s", g_strerror(errno));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)WORDS("git", "-C", folder, "-c", "core.fsmonitor=",
                                                      "-c", "core.hooksPath=/dev/null"));
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = make_environment(index_file);
    g_autoptr(GError) cause = NULL;
    GPid child;
    if (!g_spawn_async_with_fds(NULL, words, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                input, output, messages, &cause))
        return FAIL(error, ERROR_UNAVAILABLE, "this needs git to be installed: %s", cause->message);
    return await(child, messages, error);
}

/* Output goes to memory files: g_spawn_sync would end it at the first NUL. */
static GString *run(int input, const char *folder, const char *index_file,
                    const char *const *arguments, GError **error)
{
    const int output = memfd_create("git-output", MFD_CLOEXEC);
    const int messages = memfd_create("git-messages", MFD_CLOEXEC);
    const bool ran = run_into(input, output, messages, folder, index_file, arguments, error);
    GString *text = ran ? read_back(output) : NULL;
    close(output);
    close(messages);
    return text;
}

GString *git_run(const char *folder, const char *index_file, const char *const *arguments,
                 GError **error)
{
    return run(-1, folder, index_file, arguments, error);
}

GString *git_feed(const char *folder, const GString *input, const char *const *arguments,
                  GError **error)
{
    const int file = memfd_create("git-input", MFD_CLOEXEC);
    const bool written = pwrite(file, input->str, input->len, 0) == (ssize_t)input->len ||
                         FAIL(error, ERROR_SYSTEM, "cannot run git: %s", g_strerror(errno));
    GString *output = written ? run(file, folder, NULL, arguments, error) : NULL;
    close(file);
    return output;
}

char *git_text(const char *folder, const char *const *arguments, GError **error)
{
    GString *output = git_run(folder, NULL, arguments, error);
    return output ? g_strchomp(g_string_free(output, FALSE)) : NULL;
}

char **git_fields(const char *folder, const char *const *arguments, GError **error)
{
    g_autoptr(GString) output = git_run(folder, NULL, arguments, error);
    if (!output)
        return NULL;
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    for (size_t at = 0; at < output->len; at += strlen(output->str + at) + 1)
        g_strv_builder_add(fields, output->str + at);
    return g_strv_builder_end(fields);
}
