/* Tests refer to these lines by number. */
#include <unistd.h>

volatile int sink;

static inline __attribute__((always_inline)) void inner(int value)
{
    __asm__ volatile("marker: nop" : : "r"(value));
}

static inline __attribute__((always_inline)) void middle(int value)
{
    inner(value + sink);
    sink = 2;
}

static __attribute__((noinline, used)) void outer(int value)
{
    middle(value);
    sink = 3;
}

int main(int count, char **arguments)
{
    outer(count);
    return arguments[1] ? getpid() : 0;
}
