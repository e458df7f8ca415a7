/* waiter ACTION NUMBER...: does each action in turn. Numbers are microseconds, but for `pool`. */
#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Neither inlined nor, with the barrier after each call, left by a jump. */
#define KEPT __attribute__((noinline))
#define BARRIER() __asm__ volatile("" ::: "memory")

enum {
    WORKERS = 4,
    TICKERS = 16,
    TICKS = 10,
    BRIEF_WAITS = 500,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static void *volatile escaped;

static long cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

KEPT static void compute(long length)
{
    for (const long end = cpu_microseconds() + length; cpu_microseconds() < end;)
        for (int i = 0; i < 20000; i++)
            BARRIER();
}

KEPT static void back_off(long length)
{
    usleep((useconds_t)length);
    BARRIER();
}

KEPT static void retry(long length)
{
    back_off(length);
    BARRIER();
}

KEPT static void poll_often(long length)
{
    usleep((useconds_t)length);
    BARRIER();
}

/* Of all the brief waits, three quarters are poll_often's. */
KEPT static void chatter(long length)
{
    for (int i = 0; i < BRIEF_WAITS; i++)
        (i % 4 ? poll_often : back_off)(length);
    BARRIER();
}

KEPT static void await_reply(int channel)
{
    char byte;
    if (read(channel, &byte, 1) != 0)
        abort();
}

KEPT static void ask_child(long length)
{
    int ends[2];
    if (pipe(ends) != 0)
        abort();
    if (fork() == 0) {
        if (length)
            back_off(length);
        _exit(0);
    }
    close(ends[1]);
    await_reply(ends[0]);
    wait(NULL);
    BARRIER();
}

KEPT static void *await_work(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!unused)
        pthread_cond_wait(&work_arrived, &lock);
    return unused;
}

static void start_pool(long count)
{
    pthread_t thread;
    for (long i = 0; i < count; i++)
        pthread_create(&thread, NULL, await_work, NULL);
}

KEPT static void join_workers(void *(*work)(void *), long length, int count)
{
    pthread_t threads[TICKERS];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, &length);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    BARRIER();
}

static void *sleeping_worker(void *length)
{
    retry(*(long *)length);
    return NULL;
}

static void *computing_worker(void *length)
{
    compute(*(long *)length);
    return NULL;
}

static void *ticking_worker(void *length)
{
    for (int tick = 0; tick < TICKS; tick++) {
        compute(100);
        back_off(*(long *)length);
    }
    return NULL;
}

static void *polling_worker(void *length)
{
    for (int tick = 0; tick < TICKS; tick++) {
        compute(100);
        poll(NULL, 0, (int)(*(long *)length / 1000));
    }
    return NULL;
}

static void *impatient_worker(void *length)
{
    sem_t never;
    sem_init(&never, 0, 0);
    for (int tick = 0; tick < TICKS; tick++) {
        compute(100);
        struct timespec limit;
        clock_gettime(CLOCK_REALTIME, &limit);
        const long nanoseconds = limit.tv_nsec + *(long *)length * 1000;
        limit =
            (struct timespec){limit.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        sem_timedwait(&never, &limit);
    }
    return NULL;
}

static void join_pollers(long length)
{
    join_workers(polling_worker, length, TICKERS);
}

static void join_impatient(long length)
{
    join_workers(impatient_worker, length, TICKERS);
}

static void join_tickers(long length)
{
    join_workers(ticking_worker, length, TICKERS);
}

static void join_sleeper(long length)
{
    join_workers(sleeping_worker, length, 1);
}

static void join_computers(long length)
{
    join_workers(computing_worker, length, WORKERS);
}

/* Leaves return addresses, of direct calls and others, where the next frames will be. */
KEPT static void litter(long depth)
{
    void (*volatile again)(long) = litter;
    if (depth > 0 && depth % 2)
        again(depth - 1);
    else if (depth > 0)
        litter(depth - 1);
    BARRIER();
}

KEPT static void with_alloca(long length)
{
    escaped = alloca((size_t)(2000 + length % 7));
    retry(length);
    escaped = NULL;
}

KEPT static void with_alignment(long length)
{
    _Alignas(64) char aligned[300];
    escaped = aligned;
    escaped = alloca((size_t)(500 + length % 7));
    with_alloca(length);
    escaped = NULL;
}

KEPT static void odd_frames(long length)
{
    litter(300);
    with_alloca(length);
    litter(300);
    with_alignment(length);
    BARRIER();
}

static void hide(long unused)
{
    prctl(PR_SET_DUMPABLE, unused);
}

static const struct {
    const char *name;
    void (*act)(long);
} actions[] = {{"compute", compute},     {"sleep", retry},       {"chatter", chatter},
               {"ask", ask_child},       {"pool", start_pool},   {"join", join_sleeper},
               {"team", join_computers}, {"frames", odd_frames}, {"hide", hide},
               {"tick", join_tickers},   {"poll", join_pollers}, {"expire", join_impatient}};

int main(int count, char **arguments)
{
    for (int i = 1; i + 1 < count; i += 2)
        for (size_t each = 0; each < sizeof actions / sizeof *actions; each++)
            if (strcmp(arguments[i], actions[each].name) == 0)
                actions[each].act(strtol(arguments[i + 1], NULL, 10));
    return 0;
}
