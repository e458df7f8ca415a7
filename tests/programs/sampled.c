/* Spends a known amount of CPU time in a way that the first argument picks.
 * Usage: sampled spin|threads|deep|kernel|faults|unwaited MILLISECONDS */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#ifndef FRAME_BYTES
#define FRAME_BYTES 400
#endif

enum {
    PAGE = 4096,
    FAULTED_PAGES = 20000
};

static volatile unsigned long sink;
static long milliseconds;

static int has_time_left(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds;
}

KEPT static void spin(void)
{
    while (has_time_left())
        for (int i = 0; i < 200000; i++)
            sink++;
}

KEPT static void *worker(void *unused)
{
    spin();
    sink++;
    return unused;
}

static void spin_in_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

KEPT static void descend(int levels)
{
    volatile char ballast[FRAME_BYTES];
    ballast[0] = 1;
    if (levels > 0)
        descend(levels - 1);
    else
        spin();
    sink += (unsigned long)ballast[0];
}

KEPT static void read_zeros(void)
{
    static char buffer[1 << 20];
    const int zeros = open("/dev/zero", O_RDONLY);
    while (has_time_left() && read(zeros, buffer, sizeof buffer) > 0)
        sink++;
}

KEPT static void touch_pages(void)
{
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < FAULTED_PAGES; i++) {
        *(volatile char *)page = 1;
        madvise(page, PAGE, MADV_DONTNEED);
    }
}

/* The kernel accounts the time of such a child to nobody. */
static void spin_in_unwaited_child(void)
{
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0)
        spin();
    wait(NULL);
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    milliseconds = strtol(words[2], NULL, 10);
    if (strcmp(words[1], "threads") == 0)
        spin_in_threads();
    else if (strcmp(words[1], "deep") == 0)
        descend(100);
    else if (strcmp(words[1], "kernel") == 0)
        read_zeros();
    else if (strcmp(words[1], "faults") == 0)
        touch_pages();
    else if (strcmp(words[1], "unwaited") == 0)
        spin_in_unwaited_child();
    else
        spin();
    sink++;
    return 0;
}
