#include "harness/runner/reference.h"

#include "harness/runner/clock.h"

#include <sys/mman.h>

/* Each loop waits on a chain of slow operations, or on the kernel, so that the instructions which a
 * compiler puts around them hardly count. */
#if defined(__clang__)
#define FIXED_CODE __attribute__((noinline, no_sanitize("address", "undefined")))
#else
#define FIXED_CODE __attribute__((noinline, no_sanitize("address", "undefined"), optimize("O2")))
#endif

enum {
    ARITHMETIC_STEPS = 2500000,
    LINE_WORDS = 16, /* one link to a cache line */
    TABLE_LINES = 1 << 16,
    MEMORY_STEPS = TABLE_LINES / 2,
    FAULT_BYTES = 1 << 20,
    FAULT_STRIDE = 4096,
    FAULT_PASSES = 8,
};

struct Reference {
    uint32_t *links; /* one cycle through all lines, in an order that defeats prefetching */
};

Reference *reference_new(void)
{
    Reference *reference = g_new0(Reference, 1);
    reference->links = g_new0(uint32_t, TABLE_LINES * LINE_WORDS);
    for (uint32_t line = 0; line < TABLE_LINES; line++)
        reference->links[line * LINE_WORDS] = (line * 20077 + 12345) % TABLE_LINES * LINE_WORDS;
    return reference;
}

void reference_free(Reference *reference)
{
    if (reference)
        g_free(reference->links);
    g_free(reference);
}

/* The multiplications form four chains, so they slow down when a sibling thread shares the core. */
FIXED_CODE static void do_arithmetic(void)
{
    register uint64_t first = 1, second = 2, third = 3, fourth = 4;
    for (register uint32_t step = 0; step < ARITHMETIC_STEPS; step++) {
        first = (first ^ first >> 29) * first + step;
        second = (second ^ second >> 31) * second + step;
        third = (third ^ third >> 27) * third + step;
        fourth = (fourth ^ fourth >> 33) * fourth + step;
        __asm__ volatile("" : "+r"(first), "+r"(second), "+r"(third), "+r"(fourth));
    }
}

FIXED_CODE static void follow_links(const volatile uint32_t *links, uint32_t steps)
{
    for (register uint32_t at = 0; steps > 0; steps--)
        at = links[at];
}

/* Brings the table back from wherever the workload has pushed it, which would else be measured. */
FIXED_CODE static void warm_links(const volatile uint32_t *links)
{
    for (uint32_t line = 0; line < TABLE_LINES; line++)
        (void)links[line * LINE_WORDS];
}

FIXED_CODE static void fault_pages(void)
{
    char *pages =
        mmap(NULL, FAULT_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return;
    madvise(pages, FAULT_BYTES, MADV_NOHUGEPAGE);
    for (uint32_t pass = 0; pass < FAULT_PASSES; pass++) {
        for (size_t at = 0; at < FAULT_BYTES; at += FAULT_STRIDE)
            ((volatile char *)pages)[at] = 1;
        madvise(pages, FAULT_BYTES, MADV_DONTNEED);
    }
    munmap(pages, FAULT_BYTES);
}

ReferenceTimes reference_measure(Reference *reference)
{
    warm_links(reference->links);
    const uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    follow_links(reference->links, MEMORY_STEPS);
    fault_pages();
    const uint64_t shared = clock_read(CLOCK_THREAD_CPUTIME_ID);
    do_arithmetic();
    return (ReferenceTimes){(double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - shared),
                            (double)(shared - start)};
}
