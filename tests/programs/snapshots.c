/* Interrupts itself, and writes its registers and stack each time: on x86-64 after every
 * instruction, elsewhere by a timer. Usage: snapshots SCENARIO MAPS_FILE >SNAPSHOTS
 * A snapshot is a size and the registers as a signal frame has them, then a size and the stack
 * from the red zone up. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define RED_ZONE 128
#define APART __attribute__((noinline))

static const char *stack_top;
static volatile sig_atomic_t taken;
static volatile sig_atomic_t wanted = 100;
static volatile long sink;

static void put(const void *bytes, uint64_t size)
{
    if (write(1, &size, sizeof size) < 0 || write(1, bytes, size) < 0)
        _exit(1);
}

static void take(int number, siginfo_t *information, void *context)
{
    (void)number;
    (void)information;
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    const char *stack = (const char *)machine->gregs[REG_RSP];
    put(machine->gregs, sizeof machine->gregs);
#else
    const char *stack = (const char *)machine->sp;
    put(&machine->regs, 33 * sizeof(uint64_t));
#endif
    put(stack - RED_ZONE, (uint64_t)(stack_top - stack) + RED_ZONE);
    taken++;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Its frame is addressed through the frame pointer, and it calls through the PLT and the vdso. */
APART static void dynamic(int count)
{
    int *numbers = alloca((size_t)count * sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = (int)(sink * 7 + count - i);
    qsort(numbers, (size_t)count, sizeof(int), compare);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    sink = (numbers[0] + now.tv_nsec) % 8;
}

/* A stale return address to an indirect call lies in what the next function leaves untouched. */
APART static void litter(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof(int), compare);
}

#ifdef __x86_64__
/* The trap flag takes effect one instruction after it is set. */
__asm__(".text\n"
        "set_trap_flag: .cfi_startproc\n"
        "pushf; .cfi_adjust_cfa_offset 8\n"
        "mov %edi, %eax; andq $~0x100, (%rsp); or %rax, (%rsp)\n"
        "popf; .cfi_adjust_cfa_offset -8\n"
        "ret; .cfi_endproc\n"
        /* Written as if by hand: no unwind data, and the frame pointer holds something else. */
        ".type bare, @function\n"
        "bare: push %rbx; push %rbp; mov $1, %ebp; pop %rbp; pop %rbx; ret\n"
        ".size bare, . - bare\n");
void set_trap_flag(int flag);
void bare(void);

APART static void watched(void)
{
    char untouched[1000];
    __asm__ volatile("" : : "r"(untouched) : "memory");
    set_trap_flag(0x100);
    if (wanted > 1) {
        dynamic((int)sink + 3);
        bare();
    }
    set_trap_flag(0);
    sink++;
}
#else
APART static void watched(void)
{
    while (taken < wanted) {
        const int before = taken;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200}, NULL);
        while (taken == before)
            dynamic((int)sink + 3);
    }
    sink++;
}
#endif

APART static void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        watched();
    sink++;
}

static void handler(int number)
{
    (void)number;
    watched();
    sink++;
}

#ifdef __aarch64__
/* qemu-user returns from handlers through a page that is in no file. This is the vdso's code. */
__asm__(".text\n nop\n return_from_signal: mov x8, #139\n svc #0\n");
void return_from_signal(void);

static void install_handler(void)
{
    const uintptr_t action[] = {(uintptr_t)handler, 0x04000000, (uintptr_t)return_from_signal, 0};
    syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, sizeof(uint64_t));
}
#else
static void install_handler(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
}
#endif

APART static void interrupted(void)
{
    install_handler();
    (void)raise(SIGUSR1);
    sink++;
}

static void *threaded(void *mask)
{
    pthread_attr_t attributes;
    void *base;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &base, &size);
    stack_top = (const char *)base + size;
    pthread_sigmask(SIG_UNBLOCK, mask, NULL);
    watched();
    return NULL;
}

static void run_in_thread(void)
{
    sigset_t mask;
    pthread_t thread;
    sigemptyset(&mask);
    sigaddset(&mask, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    pthread_create(&thread, NULL, threaded, &mask);
    pthread_join(thread, NULL);
}

static int copy_maps(const char *path)
{
    FILE *from = fopen("/proc/self/maps", "r");
    FILE *to = fopen(path, "w");
    for (int byte; from && to && (byte = getc(from)) != EOF;)
        (void)putc(byte, to);
    return !from || !to || fclose(to) != 0;
}

/* The loader runs it, from its own entry point. */
static void prepare(int count, char **arguments)
{
    const struct sigaction action = {.sa_sigaction = take, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    stack_top = (const char *)arguments;
    if (count == 3 && strcmp(arguments[1], "loader") == 0)
        watched();
    sink++;
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(int, char **) = prepare;

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *scenario = arguments[1];
    if (strcmp(scenario, "calls") == 0) {
        watched();
    } else if (strcmp(scenario, "shallow") == 0 || strcmp(scenario, "deep") == 0) {
        wanted = 1;
        litter();
        descend(scenario[0] == 'd' ? 1000 : 1);
    } else if (strcmp(scenario, "signal") == 0) {
        interrupted();
    } else if (strcmp(scenario, "thread") == 0) {
        run_in_thread();
    }
    return copy_maps(arguments[2]);
}
