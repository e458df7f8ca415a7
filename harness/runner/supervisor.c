/* hotgate's side of a supervisor. */
#include "harness/runner/supervisor.h"

#include "analyzers/base/error.h"
#include "harness/runner/supervisor_process.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct Supervisor {
    Exchange *exchange;
    int socket;
    int32_t pid;
};

static bool cannot_start(int number, GError **error)
{
    return FAIL(error, ERROR_SYSTEM,
                "cannot start a process: %s; check the limits that `ulimit -a` shows",
                g_strerror(number));
}

static bool fork_supervisor(Supervisor *supervisor, GError **error)
{
    Exchange *exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (exchange == MAP_FAILED)
        return cannot_start(errno, error);
    supervisor->exchange = exchange;

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(errno, error);
    supervisor->socket = ends[0];
    supervisor->pid = fork();
    if (supervisor->pid == 0)
        supervisor_process_main(exchange, ends[1]);
    const int number = errno;
    close(ends[1]);
    return supervisor->pid > 0 || cannot_start(number, error);
}

Supervisor *supervisor_start(GError **error)
{
    g_autoptr(Supervisor) supervisor = g_new0(Supervisor, 1);
    supervisor->socket = -1;
    return fork_supervisor(supervisor, error) ? g_steal_pointer(&supervisor) : NULL;
}

void supervisor_free(Supervisor *supervisor)
{
    if (!supervisor)
        return;
    if (supervisor->socket >= 0) {
        shutdown(supervisor->socket, SHUT_RDWR);
        close(supervisor->socket);
    }
    if (supervisor->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
    if (supervisor->exchange) {
        exchange_remove_folder(supervisor->exchange); /* if the supervisor was killed */
        munmap(supervisor->exchange, sizeof *supervisor->exchange);
    }
    g_free(supervisor);
}

int32_t supervisor_pid(const Supervisor *supervisor)
{
    return supervisor->pid;
}

int supervisor_descriptor(const Supervisor *supervisor)
{
    return supervisor->socket;
}

/* The name is made in the shared memory, so the supervisor has it before the folder exists. */
const char *supervisor_folder(Supervisor *supervisor, GError **error)
{
    char *folder = supervisor->exchange->folder;
    if (*folder)
        return folder;
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_snprintf(folder, sizeof supervisor->exchange->folder, "%s/hotgate-XXXXXX", parent);
    if (g_mkdtemp(folder))
        return folder;
    *folder = '\0';
    (void)FAIL(error, ERROR_SYSTEM,
               "cannot make a folder in %s: %s; set TMPDIR to a folder that you can write", parent,
               g_strerror(errno));
    return NULL;
}

static size_t list_length(const char *const *list)
{
    return g_strv_length((char **)list);
}

static size_t list_bytes(const char *const *list)
{
    size_t bytes = sizeof(char *);
    for (; *list; list++)
        bytes += sizeof(char *) + strlen(*list) + 1;
    return bytes;
}

static const char *store_text(char **space, const char *text)
{
    const char *copy = *space;
    *space = stpcpy(*space, text) + 1;
    return copy;
}

static void store_list(char **space, const char *const *list, const char **copy)
{
    while (*list)
        *copy++ = store_text(space, *list++);
    *copy = NULL;
}

static bool store_job(Exchange *exchange, const Job *job, GError **error)
{
    const size_t bytes = list_bytes(job->command) + list_bytes(job->environment) +
                         strlen(job->directory) + strlen(job->input) + 2;
    if (bytes > JOB_BYTES)
        return FAIL(error, ERROR_INPUT,
                    "the command and its environment exceed %d MiB; pass the data in a file",
                    JOB_BYTES >> 20);
    const char **command = (const char **)exchange->job_storage;
    const char **environment = command + list_length(job->command) + 1;
    char *space = (char *)(environment + list_length(job->environment) + 1);
    store_list(&space, job->command, command);
    store_list(&space, job->environment, environment);
    exchange->job = *job;
    exchange->job.command = command;
    exchange->job.environment = environment;
    exchange->job.directory = store_text(&space, job->directory);
    exchange->job.input = store_text(&space, job->input);
    return true;
}

static bool expect_message(Supervisor *supervisor, Message message, GError **error)
{
    return message_receive(supervisor->socket) == (int)message ||
           FAIL(error, ERROR_SYSTEM,
                "the process that supervises the workload was killed; check that the workload "
                "does not kill its parent, and that memory did not run out");
}

int32_t supervisor_hold(Supervisor *supervisor, const Job *job, GError **error)
{
    Exchange *exchange = supervisor->exchange;
    if (!store_job(exchange, job, error))
        return 0;
    message_send(supervisor->socket, MESSAGE_HOLD);
    if (!expect_message(supervisor, MESSAGE_HELD, error))
        return 0;
    if (exchange->pid == 0)
        cannot_start(exchange->outcome.failed_errno, error);
    return exchange->pid;
}

void supervisor_release(Supervisor *supervisor, uint64_t lead_in_ns)
{
    supervisor->exchange->lead_in_ns = lead_in_ns;
    sem_post(&supervisor->exchange->gate);
}

const volatile uint64_t *supervisor_queued_before_exec(const Supervisor *supervisor)
{
    return &supervisor->exchange->queued_before_exec_ns;
}

void supervisor_abort(Supervisor *supervisor)
{
    message_send(supervisor->socket, MESSAGE_ABORT);
}

bool supervisor_wait(Supervisor *supervisor, Outcome *outcome, GError **error)
{
    if (!expect_message(supervisor, MESSAGE_ENDED, error))
        return false;
    *outcome = supervisor->exchange->outcome;
    return true;
}

GString *supervisor_output(const Supervisor *supervisor, size_t most)
{
    const Exchange *exchange = supervisor->exchange;
    const size_t ring_bytes = exchange_ring_bytes(exchange);
    const uint64_t end = exchange->output_length;
    const size_t length = MIN(end, MIN(most, ring_bytes));
    const size_t start = (end - length) % ring_bytes;
    const size_t before_wrap = MIN(length, ring_bytes - start);
    GString *output = g_string_new_len(exchange->output + start, (gssize)before_wrap);
    return g_string_append_len(output, exchange->output, (gssize)(length - before_wrap));
}

uint64_t supervisor_output_length(const Supervisor *supervisor)
{
    return supervisor->exchange->output_length;
}

void supervisor_sweep(Supervisor *supervisor)
{
    message_send(supervisor->socket, MESSAGE_SWEEP);
    expect_message(supervisor, MESSAGE_SWEPT, NULL);
}
