/* Usage: wide threads|processes|depth COUNT. The work for each thread or process is fixed. */
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void *spin(void *rounds)
{
    for (volatile long round = 0; round < *(const long *)rounds; round++)
        continue;
    return NULL;
}

__attribute__((noinline)) static long descend(long depth)
{
    long rounds = 100000000;
    if (depth <= 0)
        return spin(&rounds) != NULL;
    volatile long below = descend(depth - 1);
    return below;
}

static int run_threads(long count)
{
    long rounds = 3000000;
    long started = 0;
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    while (threads && started < count && !pthread_create(&threads[started], NULL, spin, &rounds))
        started++;
    for (long i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return started != count;
}

static int run_processes(long count)
{
    char name[] = "true";
    char *const words[] = {name, NULL};
    for (long i = 0; i < count; i++) {
        pid_t child;
        if (posix_spawnp(&child, name, NULL, NULL, words, words + 1) != 0)
            return 1;
        waitpid(child, NULL, 0);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "threads") == 0)
        return run_threads(count);
    return strcmp(argv[1], "processes") == 0 ? run_processes(count) : (int)descend(count);
}
