#include "analyzers/base/error.h"
#include "harness/cli/complete.h"
#include "harness/cli/help.h"
#include "harness/cli/parse.h"
#include "harness/suite/git_process.h"
#include "harness/text/line.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void do_nothing(int number G_GNUC_UNUSED)
{
}

/* Turns a signal into a failing write. Unlike SIG_IGN, a handler is not passed on to workloads. */
static void survive(int number)
{
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

/* Else the next file opened would take the place of a closed stream, and get what is printed. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

static Verdict dispatch(const char *const *words, int *interruption, GError **error)
{
    if (g_str_equal(words[1], "--complete")) {
        complete_print(stdout, words + 2);
        return VERDICT_PASS;
    }
    g_auto(Options) options;
    options_init(&options);
    const CommandSpec *command;
    if (!cli_parse(words, &command, &options, error))
        return VERDICT_ERROR;
    if (options.version || options.help) {
        if (options.version)
            puts("hotgate " HOTGATE_VERSION);
        else
            help_print(stdout, command);
        return VERDICT_PASS;
    }
    if (options.directory && chdir(options.directory) != 0) {
        (void)FAIL(error, ERROR_INPUT, "-C %s: %s", options.directory, g_strerror(errno));
        return VERDICT_ERROR;
    }
    if (!command->needs_runner)
        return command->run(&options, NULL, error);
    g_autoptr(Runner) runner = runner_start(error);
    if (!runner)
        return VERDICT_ERROR;
    const Verdict verdict = command->run(&options, runner, error);
    *interruption = runner_interruption(runner);
    return verdict;
}

static void finish_output(GError **error)
{
    const bool flushed = fflush(stdout) == 0;
    if ((!flushed || ferror(stdout)) && !*error)
        (void)FAIL(error, ERROR_SYSTEM, "cannot write to standard output: %s",
                   flushed ? "it is closed or full" : g_strerror(errno));
}

/* A message may quote file names and a workload's output, which must stay text. */
static void print_error(const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_safe(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "hotgate: " : "", safe);
    }
}

/* A shell stops its loop or script only if the command itself dies of the signal. */
static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

int main(int count, char **words)
{
    if (count < 2) {
        help_print(stderr, NULL);
        return VERDICT_ERROR;
    }
    fill_closed_streams();
    survive(SIGPIPE);
    survive(SIGXFSZ);
    signal(SIGCHLD, SIG_DFL); /* inherited as ignored, it would lose the status of children */
    git_leave_hook();
    g_autoptr(GError) error = NULL;
    int interruption = 0;
    const Verdict verdict = dispatch((const char *const *)words, &interruption, &error);
    finish_output(&error);
    if (error)
        print_error(error);
    if (interruption)
        die_of(interruption);
    return (int)(error || interruption ? VERDICT_ERROR : verdict);
}
