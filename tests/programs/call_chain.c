/* Spends its time in main → outer → inner, in a child process as well. */
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void inner(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        for (int i = 0; i < 1000000; i++)
            sink += (unsigned long)i;
}

__attribute__((noinline)) static void outer(void)
{
    inner();
    sink++;
}

int main(void)
{
    const pid_t child = fork();
    outer();
    return child > 0 && wait(NULL) != child;
}
