#include "harness/runner/waiting/glimpse.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>

/* The ptrace sampler may learn late that a wait has begun. */
#define LEAST_PART_OF_LIMIT 0.8

enum {
    COPY_BYTES = 4096 /* taken at once; the unwinder asks for what lies further up */
};

typedef struct {
    int32_t tid;
    Glimpse *glimpse;
} Reader;

static size_t read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    const Reader *reader = context;
    const size_t length = procfs_read_memory(reader->tid, address, bytes, size);
    reader->glimpse->until = clock_now();
    return length;
}

/* "running", or a call's number, perhaps its arguments, the stack pointer and the counter. */
static bool parse_place(const char *text, uint64_t *sp, uint64_t *pc)
{
    const char *last = strrchr(text, ' ');
    const char *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    if (!before)
        return false;
    *sp = strtoull(before, NULL, 16);
    *pc = strtoull(last, NULL, 16);
    return *pc != 0;
}

/* 0 where there is none. */
static uint64_t read_timespec(Reader *reader, uint64_t address)
{
    struct timespec time;
    if (!address || read_memory(reader, address, &time, sizeof time) != sizeof time)
        return 0;
    return MIN((uint64_t)time.tv_sec, UINT32_MAX) * SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t from_milliseconds(uint64_t argument)
{
    return (uint64_t)MAX((int32_t)argument, 0) * MILLISECOND;
}

static void read_futex_limit(Reader *reader, const uint64_t *arguments)
{
    Glimpse *glimpse = reader->glimpse;
    const int operation = (int)arguments[1];
    const uint64_t limit = read_timespec(reader, arguments[3]);
    if ((operation & FUTEX_CMD_MASK) == FUTEX_WAIT) {
        glimpse->asked_ns = limit;
    } else if ((operation & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET && limit) {
        const uint64_t now =
            clock_read(operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC);
        glimpse->expires_at = clock_now() + limit - MIN(limit, now);
    }
}

static void read_time_limit(Reader *reader, char *text)
{
    Glimpse *glimpse = reader->glimpse;
    const long call = strtol(text, &text, 10);
    uint64_t arguments[5];
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        arguments[i] = strtoull(text, &text, 16);
    glimpse->timed = call == SYS_clock_nanosleep || call == SYS_nanosleep;
    switch (call) {
    case SYS_nanosleep:
        glimpse->asked_ns = read_timespec(reader, arguments[0]);
        break;
    case SYS_clock_nanosleep:
        glimpse->asked_ns = arguments[1] & TIMER_ABSTIME ? 0 : read_timespec(reader, arguments[2]);
        break;
    case SYS_ppoll:
        glimpse->asked_ns = read_timespec(reader, arguments[2]);
        break;
    case SYS_pselect6:
        glimpse->asked_ns = read_timespec(reader, arguments[4]);
        break;
#ifdef SYS_poll /* newer architectures lack these two */
    case SYS_poll:
        glimpse->asked_ns = from_milliseconds(arguments[2]);
        break;
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        glimpse->asked_ns = from_milliseconds(arguments[3]);
        break;
    case SYS_futex:
        read_futex_limit(reader, arguments);
        break;
    default:
        break;
    }
}

static GlimpseResult result_of_failure(void)
{
    return errno == EACCES || errno == EPERM ? GLIMPSE_DENIED : GLIMPSE_MISSED;
}

static GlimpseResult capture(Recorder *recorder, int32_t pid, Reader *reader, bool may_read_maps)
{
    const Architecture *architecture = recorder_architecture(recorder);
    char text[256];
    uint64_t sp;
    uint64_t pc;
    errno = 0;
    if (!procfs_read(text, sizeof text, "/proc/%d/syscall", reader->tid))
        return result_of_failure();
    if (!parse_place(text, &sp, &pc))
        return GLIMPSE_MISSED;
    uint8_t copy[COPY_BYTES];
    const size_t size = read_memory(reader, sp, copy, sizeof copy);
    if (size == 0 && result_of_failure() == GLIMPSE_DENIED)
        return GLIMPSE_DENIED;

    read_time_limit(reader, text);

    Registers registers;
    if (architecture)
        registers_from_pc_and_sp(&registers, architecture, pc, sp);
    const Sample sample = {.pid = pid,
                           .tid = reader->tid,
                           .state = STATE_WAITING,
                           .registers = architecture ? &registers : NULL,
                           .memory = {copy, size, .read = read_memory, .context = reader},
                           .user = {&pc, 1},
                           .truncated = !architecture};
    reader->glimpse->trace = recorder_capture(recorder, &sample);
    if (may_read_maps && recorder_met_unmapped_code(recorder)) {
        g_autofree char *maps = procfs_maps(reader->tid);
        if (maps) {
            recorder_set_maps(recorder, pid, maps);
            reader->glimpse->trace = recorder_capture(recorder, &sample);
        }
    }
    return GLIMPSE_SEEN;
}

Glimpse glimpse_take(Recorder *recorder, int32_t pid, int32_t tid, bool may_read_maps)
{
    Glimpse glimpse = {.from = clock_now()};
    glimpse.until = glimpse.from;
    glimpse.result = capture(recorder, pid, &(Reader){tid, &glimpse}, may_read_maps);
    return glimpse;
}

Glimpse glimpse_conclude(Glimpse glimpse, uint64_t since, uint64_t until)
{
    const bool ran_out =
        glimpse.expires_at ? until >= glimpse.expires_at
                           : glimpse.asked_ns && (double)(until - since) >=
                                                     LEAST_PART_OF_LIMIT * (double)glimpse.asked_ns;
    glimpse.timed |= ran_out;
    glimpse.asked_ns = glimpse.timed ? glimpse.asked_ns : 0;
    return glimpse;
}
