#include "harness/runner/waiting/glimpse.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>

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

static void read_sleep(Reader *reader, char *text)
{
    const long call = strtol(text, &text, 10);
    if (call != SYS_clock_nanosleep && call != SYS_nanosleep)
        return;
    reader->glimpse->timed = true;
    if (call == SYS_clock_nanosleep) {
        (void)strtoull(text, &text, 16); /* the clock */
        if (strtoull(text, &text, 16) & TIMER_ABSTIME)
            return;
    }
    struct timespec asked;
    if (read_memory(reader, strtoull(text, NULL, 16), &asked, sizeof asked) == sizeof asked)
        reader->glimpse->asked_ns =
            MIN((uint64_t)asked.tv_sec, UINT32_MAX) * SECOND + (uint64_t)asked.tv_nsec;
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

    read_sleep(reader, text);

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
