/* The supervisor itself, and a job's process up to its exec. */
#include "harness/runner/supervisor_process.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SOCKET = STDERR_FILENO + 1,
    PIPE_BYTES = 1 << 20,
    /* A reader that waits on a pipe costs the writer a wake-up for each write, so after a small
     * read the pipe is left alone for this long. */
    OUTPUT_REST_MS = 2,
};

typedef struct {
    Exchange *exchange;
    int32_t own_pid;
    int child_signals;
    int output[2];
    size_t pipe_bytes;
    bool output_resting;
    int32_t command; /* 0 between jobs */
    int32_t spare;   /* held for the next job; else 0 */
    uint64_t own_queued_ns;
} State;

void message_send(int socket, Message message)
{
    const uint8_t byte = (uint8_t)message;
    TEMP_FAILURE_RETRY(send(socket, &byte, 1, MSG_NOSIGNAL));
}

int message_receive(int socket)
{
    uint8_t byte = 0;
    return TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0)) == 1 ? byte : 0;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    (void)remove(path);
    return 0;
}

void exchange_remove_folder(Exchange *exchange)
{
    if (exchange->folder[0])
        nftw(exchange->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    exchange->folder[0] = '\0';
}

G_NORETURN static void fail_launch(Exchange *exchange, LaunchStep step)
{
    exchange->outcome.failed_step = step;
    exchange->outcome.failed_errno = errno;
    _exit(127);
}

G_NORETURN static void launch(const State *state)
{
    Exchange *exchange = state->exchange;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(state->output[1], STDOUT_FILENO);
    dup2(state->output[1], STDERR_FILENO);
    close(SOCKET);
    TEMP_FAILURE_RETRY(sem_wait(&exchange->gate));

    if (chdir(exchange->job.directory) != 0)
        fail_launch(exchange, LAUNCH_DIRECTORY);
    close(STDIN_FILENO);
    if (open(exchange->job.input, O_RDONLY) != STDIN_FILENO)
        fail_launch(exchange, LAUNCH_INPUT);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = (char **)exchange->job.environment;

    for (const uint64_t end = clock_now() + exchange->lead_in_ns; clock_now() < end;)
        ;
    exchange->queued_before_exec_ns = procfs_queued_ns(getpid());
    exchange->cpu_before_exec_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    exchange->outcome.started_at = clock_now();
    execvp(exchange->job.command[0], (char *const *)exchange->job.command);
    fail_launch(exchange, LAUNCH_EXEC);
}

/* Reads at most about a pipeful, so that a flood cannot keep the supervisor from its other work. */
static void read_output(State *state)
{
    Exchange *exchange = state->exchange;
    const size_t ring_bytes = exchange_ring_bytes(exchange);
    size_t total = 0;
    while (total < state->pipe_bytes) {
        const size_t start = exchange->output_length % ring_bytes;
        const ssize_t length = read(state->output[0], exchange->output + start, ring_bytes - start);
        if (length <= 0)
            break;
        exchange->output_length += (size_t)length;
        total += (size_t)length;
    }
    state->output_resting = total > 0 && total < state->pipe_bytes / 16;
}

/* It reads the job only once it is released. */
static void fork_spare(State *state)
{
    sem_init(&state->exchange->gate, 1, 0);
    const pid_t pid = fork();
    if (pid == 0)
        launch(state);
    if (pid > 0)
        setpgid(pid, pid);
    state->spare = MAX(pid, 0);
}

static void hold_job(State *state)
{
    Exchange *exchange = state->exchange;
    read_output(state);
    exchange->output_length = 0;
    exchange->outcome = (Outcome){0};
    exchange->cpu_before_exec_ns = exchange->queued_before_exec_ns = 0;
    fcntl(state->output[1], F_SETFL, 0); /* the job before may have made it non-blocking */

    if (!state->spare)
        fork_spare(state);
    if (!state->spare)
        exchange->outcome.failed_errno = errno;
    exchange->pid = state->command = state->spare;
    state->spare = 0;
    message_send(SOCKET, MESSAGE_HELD);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* As wait4, adding what the child used to the outcome. */
static pid_t reap(State *state, pid_t which, int options, int *status)
{
    struct rusage usage;
    const pid_t pid = wait4(which, status, options | __WALL, &usage);
    if (pid == state->spare)
        state->spare = 0;
    if (pid > 0 && state->command) {
        Outcome *outcome = &state->exchange->outcome;
        outcome->user_ns += nanoseconds(usage.ru_utime);
        outcome->system_ns += nanoseconds(usage.ru_stime);
        outcome->peak_bytes = MAX(outcome->peak_bytes, (uint64_t)usage.ru_maxrss * 1024);
    }
    return pid;
}

/* `id` is as /proc has it. That differs from ours where /proc belongs to an outer PID namespace,
 * so the signal goes through the process's folder. */
static bool kill_listed(int32_t id, bool same_namespace)
{
    if (same_namespace)
        return kill(id, SIGKILL) == 0;
    char path[32];
    g_snprintf(path, sizeof path, "/proc/%d", id);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    const bool killed = syscall(SYS_pidfd_send_signal, folder, SIGKILL, NULL, 0) == 0;
    close(folder);
    return killed;
}

static uint32_t kill_children(const State *state)
{
    char text[32];
    if (!procfs_read(text, sizeof text, "/proc/self/stat"))
        return 0;
    const int32_t self = (int32_t)strtol(text, NULL, 10);
    g_autoptr(GArray) ids = procfs_ids("/proc");
    uint32_t killed = 0;
    for (guint i = 0; i < ids->len; i++) {
        const int32_t id = g_array_index(ids, int32_t, i);
        if (procfs_parent(id) == self)
            killed += kill_listed(id, self == state->own_pid);
    }
    return killed;
}

/* Only children are killed, since their ids cannot be reused before they are reaped. Their own
 * children then become ours. One that may not be killed, having changed its user, is left. */
static void sweep(State *state)
{
    if (state->spare && kill(state->spare, SIGKILL) == 0)
        reap(state, state->spare, 0, NULL);
    for (pid_t pid; (pid = reap(state, -1, WNOHANG, NULL)) >= 0;) {
        if (pid > 0)
            continue;
        uint32_t killed = kill_children(state);
        if (killed == 0)
            return;
        while (killed--)
            reap(state, -1, 0, NULL);
    }
}

static uint64_t take_up_to(uint64_t *from, uint64_t amount)
{
    const uint64_t taken = MIN(*from, amount);
    *from -= taken;
    return taken;
}

static void end_job(State *state)
{
    Exchange *exchange = state->exchange;
    Outcome *outcome = &exchange->outcome;
    outcome->ended_at = clock_now();
    outcome->noticed_late_ns = procfs_queued_ns(state->own_pid);
    take_up_to(&outcome->noticed_late_ns, state->own_queued_ns);
    outcome->queued_ns = procfs_queued_ns(state->command);
    take_up_to(&outcome->queued_ns, exchange->queued_before_exec_ns);

    if (!exchange->job.leaves_running)
        kill(-state->command, SIGKILL);
    reap(state, state->command, 0, &outcome->status);
    if (!exchange->job.leaves_running)
        sweep(state);
    uint64_t before_exec = exchange->cpu_before_exec_ns;
    before_exec -= take_up_to(&outcome->user_ns, before_exec);
    take_up_to(&outcome->system_ns, before_exec);

    read_output(state);
    state->command = 0;
    const bool repeats = exchange->job.repeats; /* after the message, the job is hotgate's */
    message_send(SOCKET, MESSAGE_ENDED);
    if (repeats)
        fork_spare(state);
}

static void notice_exits(State *state)
{
    struct signalfd_siginfo signal;
    if (read(state->child_signals, &signal, sizeof signal) < 0)
        return;
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || !child.si_pid)
            return;
        if (child.si_pid == state->command)
            end_job(state);
        else
            reap(state, child.si_pid, 0, NULL);
    }
}

static void kill_command(const State *state)
{
    if (state->command) {
        kill(-state->command, SIGKILL);
        kill(state->command, SIGKILL);
    }
}

static void obey(State *state)
{
    switch (message_receive(SOCKET)) {
    case MESSAGE_HOLD:
        hold_job(state);
        break;
    case MESSAGE_ABORT:
        kill_command(state);
        break;
    case MESSAGE_SWEEP:
        sweep(state);
        message_send(SOCKET, MESSAGE_SWEPT);
        break;
    default:
        kill_command(state);
        sweep(state);
        exchange_remove_folder(state->exchange);
        _exit(0);
    }
}

/* Leaves /dev/null as the standard streams, the socket as SOCKET, and nothing else. */
static void settle_descriptors(int socket)
{
    if (socket != SOCKET)
        dup2(socket, SOCKET);
    closefrom(SOCKET + 1);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        close(stream);
        if (open("/dev/null", O_RDWR) != stream)
            _exit(1);
    }
}

/* Jobs inherit the default dispositions. Returns a descriptor that tells of children's exits. */
static int settle_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    /* The system call, because glibc refuses to reset its own two, which posix_spawn leaves
     * ignored. In the kernel's structure too, all zeros is the default action. */
    const struct sigaction default_action = {0};
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, &default_action, NULL, NSIG / 8);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void supervisor_process_main(Exchange *exchange, int socket)
{
    /* A session of its own lets it outlive a kill of hotgate's whole process group. */
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    settle_descriptors(socket);
    State state = {.exchange = exchange, .own_pid = getpid(), .child_signals = settle_signals()};
    if (state.child_signals < 0 || pipe2(state.output, O_CLOEXEC) != 0)
        _exit(1);
    fcntl(state.output[0], F_SETFL, O_NONBLOCK);
    fcntl(state.output[0], F_SETPIPE_SZ, PIPE_BYTES);
    state.pipe_bytes = (size_t)fcntl(state.output[0], F_GETPIPE_SZ);

    for (;;) {
        struct pollfd watched[] = {{.fd = state.child_signals, .events = POLLIN},
                                   {.fd = SOCKET, .events = POLLIN},
                                   {.fd = state.output[0], .events = POLLIN}};
        const bool resting = state.output_resting;
        if (state.command)
            state.own_queued_ns = procfs_queued_ns(state.own_pid);
        poll(watched, resting ? 2 : 3, resting ? OUTPUT_REST_MS : -1);
        if (watched[0].revents)
            notice_exits(&state);
        if (watched[1].revents)
            obey(&state);
        if (watched[2].revents || resting)
            read_output(&state);
    }
}
