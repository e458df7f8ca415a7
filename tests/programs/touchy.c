/* Does what a tracer is likely to disturb, and fails if it notices any difference.
 * Usage: touchy CASE [ROUNDS], where the cases are listed at the end. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define INSIST(condition) insist(condition, #condition)

enum {
    MILLISECOND = 1000000,
    WORDS = 1 << 18,
    BYTES = WORDS * sizeof(int),
};

static int rounds = 100;
static int sent[WORDS];
static int received[WORDS];
static volatile sig_atomic_t handled;
static volatile unsigned long sink;

static void insist(int condition, const char *text)
{
    if (condition)
        return;
    fprintf(stderr, "not true: %s (%s)\n", text, strerror(errno));
    _exit(1);
}

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static void await_success(void)
{
    int status;
    INSIST(wait(&status) > 0 && status == 0);
}

static int poll_nothing(int milliseconds)
{
    static int poller;
    poller = poller ? poller : epoll_create1(0);
    struct epoll_event event;
    return epoll_wait(poller, &event, 1, milliseconds);
}

static int await_no_signal(long nanoseconds)
{
    sigset_t none;
    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &(struct timespec){0, nanoseconds}) < 0 && errno == EAGAIN;
}

static void work(void)
{
    for (const long end = now() + MILLISECOND / 10; now() < end;)
        sink++;
}

/* Work comes before each call, so that an interruption is often on its way as the call begins. */
static void sleeps(void)
{
    for (int round = 0; round < 3 * rounds; round++) {
        work();
        const long start = now();
        INSIST(round % 3 != 0 || poll_nothing(1) == 0);
        INSIST(round % 3 != 1 || nanosleep(&(struct timespec){0, MILLISECOND}, NULL) == 0);
        INSIST(round % 3 != 2 || await_no_signal(MILLISECOND));
        INSIST(now() - start >= MILLISECOND);
    }
}

static void receive_all(int from, int is_socket)
{
    for (int round = 0; round < rounds; round++) {
        memset(received, 0, BYTES);
        INSIST(!is_socket || recv(from, received, BYTES, MSG_WAITALL) == BYTES);
        for (ssize_t done = 0, got; !is_socket && done < BYTES; done += got) {
            got = read(from, (char *)received + done, BYTES - done);
            INSIST(got > 0);
        }
        INSIST(memcmp(sent, received, BYTES) == 0);
    }
    _exit(0);
}

static void stream(int is_socket)
{
    int ends[2];
    INSIST((is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);
    if (fork() == 0)
        receive_all(ends[0], is_socket);
    close(ends[0]);
    struct iovec parts[] = {{sent, 400000}, {sent, 0}, {sent + 100000, BYTES - 400000}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
    for (int round = 0; round < rounds; round++) {
        if (round % 2)
            INSIST(write(ends[1], sent, BYTES) == BYTES);
        else
            INSIST((is_socket ? sendmsg(ends[1], &message, 0) : writev(ends[1], parts, 3)) ==
                   BYTES);
    }
    await_success();
}

static void transfers(void)
{
    for (int i = 0; i < WORDS; i++)
        sent[i] = i;
    stream(0);
    stream(1);
    const int zeros = open("/dev/zero", O_RDONLY);
    for (int round = 0; round < rounds; round++)
        INSIST(read(zeros, received, BYTES) == BYTES && getrandom(sent, BYTES / 8, 0) == BYTES / 8);
}

static pid_t pester(int signal)
{
    const pid_t target = getpid();
    const pid_t child = fork();
    while (child == 0 && usleep(5000) == 0 && kill(target, signal) == 0)
        ;
    if (child == 0)
        _exit(0);
    return child;
}

/* A wait that began anew at each signal would never end. */
static void ignored(void)
{
    alarm(20);
    const pid_t child = pester(SIGWINCH);
    const long start = now();
    INSIST(poll_nothing(100) == 0 && await_no_signal(100L * MILLISECOND));
    INSIST(now() - start >= 200L * MILLISECOND);
    kill(child, SIGKILL);
}

static void count_signal(int number)
{
    handled += number > 0;
}

static void signals(void)
{
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count_signal}, NULL);
    const pid_t parent = getpid();
    if (fork() == 0) {
        for (int round = 0; round < 5 * rounds; round++, work())
            INSIST(sigqueue(parent, SIGRTMIN, (union sigval){0}) == 0);
        _exit(0);
    }
    while (waitpid(-1, NULL, WNOHANG) == 0)
        work();
    INSIST(handled == 5 * rounds);
    const pid_t child = pester(SIGRTMIN);
    INSIST(poll_nothing(20000) < 0 && errno == EINTR);
    kill(child, SIGKILL);
}

static void stops(void)
{
    int ends[2];
    int status;
    char byte = 0;
    INSIST(pipe2(ends, O_NONBLOCK) == 0);
    const pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        INSIST(write(ends[1], &byte, 1) == 1);
        _exit(0);
    }
    INSIST(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    usleep(50000);
    INSIST(read(ends[0], &byte, 1) < 0);
    kill(child, SIGCONT);
    await_success();
    INSIST(read(ends[0], &byte, 1) == 1);
}

static void *start_another_program(void *unused)
{
    execl("/proc/self/exe", "touchy", "stops", NULL);
    INSIST(0);
    return unused;
}

static void exec_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, start_another_program, NULL);
    for (;;)
        work();
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"sleeps", sleeps},   {"transfers", transfers}, {"ignored", ignored},
                 {"signals", signals}, {"stops", stops},         {"exec", exec_in_thread}};
    if (count > 2)
        rounds = (int)strtol(words[2], NULL, 10);
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
