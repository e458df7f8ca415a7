#include "harness/runner/step.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

enum {
    SHOWN_BYTES = 4096,
    SHOWN_LINES = 30,
    SHOWN_COMMAND_CHARACTERS = 200,
};

static const struct {
    const char *name;
    size_t field; /* of a Workload */
    Lane lane;
    bool in_root;
    bool leaves_running;
} kinds[] = {
    [STEP_REQUIRES] = {"requires", offsetof(Workload, requires), LANE_STEPS, .in_root = true},
    [STEP_BUILD] = {"build", offsetof(Workload, build), LANE_STEPS, .in_root = true},
    [STEP_SETUP] = {"setup", offsetof(Workload, setup), LANE_SETUP, .leaves_running = true},
    [STEP_PREPARE] = {"prepare", offsetof(Workload, prepare), LANE_STEPS, .leaves_running = true},
    [STEP_COMMAND] = {"command", offsetof(Workload, command), .lane = LANE_COMMAND},
    [STEP_TEARDOWN] = {"teardown", offsetof(Workload, teardown), .lane = LANE_STEPS},
};

static Supervisor *supervisor_of(const Step *step)
{
    return step->runner->lanes[kinds[step->kind].lane];
}

static char **written_command(const Workload *workload, StepKind kind)
{
    return G_STRUCT_MEMBER(char **, workload, kinds[kind].field);
}

char *step_directory(StepKind kind, const Workload *workload, const char *root)
{
    g_autofree char *absolute = g_canonicalize_filename(root, NULL);
    const char *directory = kinds[kind].in_root ? NULL : workload->directory;
    return g_canonicalize_filename(directory ? directory : ".", absolute);
}

static char **environment_of(const Workload *workload, const char *directory)
{
    char **environment = g_environ_setenv(g_get_environ(), "PWD", directory, TRUE);
    for (char **setting = workload->env; setting && *setting; setting++) {
        g_autofree char *sized = workload_expand(workload, *setting);
        g_auto(GStrv) parts = g_strsplit(sized, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ? parts[1] : "", TRUE);
    }
    return environment;
}

/* `teardown` runs after an interruption too, unless the user insists. */
static bool may_continue(const Step *step, GError **error)
{
    runner_interruption(step->runner);
    return (step->kind == STEP_TEARDOWN && !step->runner->insisted) ||
           runner_may_continue(step->runner, error);
}

bool step_hold(Step *step, GError **error)
{
    if (!may_continue(step, error))
        return false;
    g_autofree char *directory = step_directory(step->kind, step->workload, step->root);
    g_auto(GStrv) environment = environment_of(step->workload, directory);
    g_autofree char *input = step->kind == STEP_COMMAND
                                 ? workload_expand(step->workload, step->workload->stdin_path)
                                 : NULL;
    const Job job = {.command = step->command,
                     .environment = (const char *const *)environment,
                     .directory = directory,
                     .input = input ? input : "/dev/null",
                     .leaves_running = kinds[step->kind].leaves_running,
                     .repeats = step->kind == STEP_COMMAND,
                     .keeps_output = step->kind == STEP_COMMAND && step->workload->operations};
    step->pid = supervisor_hold(supervisor_of(step), &job, error);
    return step->pid != 0;
}

static char *shown_command(const Step *step)
{
    g_auto(GStrv) words =
        workload_expand_all(step->workload, written_command(step->workload, step->kind));
    const bool is_script =
        g_strv_length(words) == 3 && g_str_equal(words[0], "sh") && g_str_equal(words[1], "-c");
    g_autofree char *line = g_strjoinv(" ", is_script ? words + 2 : words);
    g_autofree char *valid = g_utf8_make_valid(g_strdelimit(line, "\n", ' '), -1);
    if (g_utf8_strlen(valid, -1) <= SHOWN_COMMAND_CHARACTERS)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, SHOWN_COMMAND_CHARACTERS) = '\0';
    return g_strconcat(valid, "...", NULL);
}

static char *last_output(const Step *step)
{
    g_autoptr(GString) output = supervisor_output(supervisor_of(step), SHOWN_BYTES);
    g_autofree char *text = g_strchomp(g_utf8_make_valid(output->str, (gssize)output->len));
    const char *start = text + strlen(text);
    for (uint32_t lines = 0; start > text; start--)
        if (start[-1] == '\n' && ++lines == SHOWN_LINES)
            break;
    return g_strdup(start);
}

bool step_fail(const Step *step, const char *what, GError **error)
{
    g_autofree char *command = shown_command(step);
    g_autofree char *output = last_output(step);
    return FAIL(error, ERROR_WORKLOAD, "%s `%s` %s%s%s", kinds[step->kind].name, command, what,
                *output ? "\n" : "", output);
}

static char *describe_launch_failure(const Step *step)
{
    g_autofree char *directory = step_directory(step->kind, step->workload, step->root);
    const int number = step->outcome.failed_errno;
    const char *program = step->command[0];
    g_autofree char *input = workload_expand(step->workload, step->workload->stdin_path);
    if (step->outcome.failed_step == LAUNCH_DIRECTORY)
        return g_strdup_printf("cannot start in %s: %s; check \"directory\"", directory,
                               g_strerror(number));
    if (step->outcome.failed_step == LAUNCH_INPUT)
        return g_strdup_printf("cannot read its input %s from %s: %s; check \"stdin\"", input,
                               directory, g_strerror(number));
    if (number != ENOENT)
        return g_strdup_printf("cannot be executed: %s; check that %s is a program and may be run",
                               g_strerror(number), program);

    g_autofree char *path = g_canonicalize_filename(program, directory);
    const bool exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    const char *remedy = "install it, or give its path";
    if (strchr(program, '/'))
        remedy = exists ? "the file exists, so check the interpreter that it names"
                        : "build it first, or correct its path";
    else if (exists)
        remedy = "it is not in PATH, so put ./ before its name";
    else if (strchr(program, ' '))
        remedy = "give each argument as a word of its own, or use sh -c";
    return g_strdup_printf("cannot start in %s: command not found; %s", directory, remedy);
}

/* NULL when it succeeded. */
static char *describe_failure(const Step *step)
{
    const int status = step->outcome.status;
    if (step->outcome.failed_step != LAUNCH_DONE)
        return describe_launch_failure(step);
    if (WIFEXITED(status))
        return WEXITSTATUS(status) ? g_strdup_printf("exited with status %d", WEXITSTATUS(status))
                                   : NULL;
    if (step->timed_out)
        return g_strdup_printf("timed out after %g s; raise \"timeout\" if it needs longer",
                               step->workload->timeout_seconds);
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? g_strdup_printf("was killed by SIG%s (%s)", name, g_strsignal(WTERMSIG(status)))
                : g_strdup_printf("was killed by signal %d", WTERMSIG(status));
}

void step_abort(Step *step)
{
    supervisor_abort(supervisor_of(step));
}

static void on_end(void *context)
{
    loop_quit(((Step *)context)->loop);
}

static void on_signal(void *context)
{
    if (!may_continue(context, NULL))
        step_abort(context);
}

static void on_timeout(void *context)
{
    Step *step = context;
    if (!step->timed_out)
        step_abort(step);
    step->timed_out = true;
}

/* The loop goes on after an abort, since a tracer has to let its tracees go. */
static bool await_end(Step *step, GError **error)
{
    loop_watch(step->loop, supervisor_descriptor(supervisor_of(step)), on_end, step);
    loop_watch(step->loop, step->runner->signals, on_signal, step);
    loop_run(step->loop);
    return supervisor_wait(supervisor_of(step), &step->outcome, error);
}

bool step_finish(Step *step, uint64_t lead_in_ns, GError **error)
{
    const double timeout = MIN(step->workload->timeout_seconds, 1e9);
    if (step->kind == STEP_COMMAND && timeout > 0)
        loop_every(step->loop, (uint64_t)(timeout * 1e9), on_timeout, step);
    supervisor_release(supervisor_of(step), lead_in_ns);
    if (!await_end(step, error) || !may_continue(step, error))
        return false;
    g_autofree char *failure = describe_failure(step);
    return !failure || step_fail(step, failure, error);
}

void step_cancel(Step *step)
{
    step_abort(step);
    await_end(step, NULL);
}

bool step_run(Runner *runner, StepKind kind, const Workload *workload, const char *root,
              GError **error)
{
    g_auto(GStrv) command = workload_expand_all(workload, written_command(workload, kind));
    if (!command)
        return true;
    g_autoptr(Loop) loop = loop_new();
    Step step = {runner, kind, workload, root, (const char *const *)command, .loop = loop};
    runner_catch_signals(runner);
    const bool succeeded = step_hold(&step, error) && step_finish(&step, 0, error);
    runner_release_signals(runner);
    return succeeded;
}
