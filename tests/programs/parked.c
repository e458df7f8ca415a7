/* With an argument, spins. Without, parks three threads and traps into its debugger. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum {
    THREADS = 3
};

static sem_t arrived;
static volatile unsigned long sink;

__attribute__((noinline)) static void spin(void)
{
    for (unsigned long i = 0; i < 100000000; i++)
        sink += i;
}

static void *park(void *unused)
{
    sem_post(&arrived);
    while (!sink)
        pause();
    return unused;
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 1) {
        spin();
        return 0;
    }
    sem_init(&arrived, 0, 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, park, NULL);
        sem_wait(&arrived);
    }
    return raise(SIGTRAP);
}
