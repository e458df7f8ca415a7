#include "analyzers/base/threads.h"

#include <sched.h>
#include <signal.h>

enum {
    MOST_THREADS = 8
};

typedef struct {
    void (*work)(void *context, uint32_t index);
    void *context;
    uint32_t count;
    int next;
} Shared;

GThread *thread_start(GThreadFunc work, void *context)
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    GThread *thread = g_thread_try_new(NULL, work, context, NULL);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return thread;
}

static void *take_turns(void *data)
{
    Shared *shared = data;
    for (uint32_t index; (index = (uint32_t)g_atomic_int_add(&shared->next, 1)) < shared->count;)
        shared->work(shared->context, index);
    return NULL;
}

static uint32_t usable_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (uint32_t)CPU_COUNT(&cpus) : 1;
}

void threads_share(uint32_t count, void (*work)(void *context, uint32_t index), void *context)
{
    Shared shared = {work, context, count, 0};
    GThread *others[MOST_THREADS] = {0};
    const uint32_t cpus = count > 1 ? MIN(usable_cpus(), (uint32_t)MOST_THREADS) : 1;
    for (uint32_t i = 1; i < MIN(count, cpus); i++)
        others[i] = thread_start(take_turns, &shared);
    take_turns(&shared);
    for (uint32_t i = 1; i < MOST_THREADS; i++)
        if (others[i])
            g_thread_join(others[i]);
}
