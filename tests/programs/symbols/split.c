/* GCC splits the loop off `work`, and inlines it back. Tests refer to these lines by number. */
#include <stdio.h>

volatile long sink;

void work(long count)
{
    if (__builtin_expect(count < 5, 1))
        return;
    __asm__ volatile("marker: nop");
    for (long i = 0; i < count; i++) {
        sink += i;
        if (sink == -1)
            sink = printf("%ld", i) + puts("a") + puts("b") + printf("%ld", count) + puts("c");
    }
}

int main(int count, char **arguments)
{
    void (*volatile call)(long) = work;
    if (count == 3)
        work(2);
    call(count);
    return arguments[1] != NULL;
}
