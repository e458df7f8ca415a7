/* Does the same work around each way to start a process or a thread: seven times in all. */
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void *work(void *unused)
{
    for (int i = 0; i < 1000000; i++)
        sink++;
    return unused;
}

int main(int count, char **words)
{
    work(NULL);
    if (fork() == 0) {
        if (count == 1)
            work(NULL);
        _exit(0);
    }
    wait(NULL);
    if (count > 1)
        return 0;

    work(NULL);
    char *again[] = {words[0], "again", NULL};
    pid_t child;
    if (posix_spawnp(&child, words[0], NULL, NULL, again, NULL) != 0)
        return 1;
    wait(NULL);

    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    work(NULL);
    execv(words[0], again);
    return 1;
}
