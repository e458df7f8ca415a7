#include "harness/runner/samplers/ptrace/redo.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

#include <errno.h>
#include <glib.h>
#include <linux/major.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

enum {
    CALL_INSTRUCTION_BYTES = 2,
    RED_ZONE_BYTES = 128,
    CODE_SEGMENT_64_BIT = 0x33,
    CLOSE_32_BIT = 6,
    RESTART_UNLESS_HANDLED = 514, /* the kernel's ERESTARTNOHAND */
    EPOLL_PWAIT2 = 441,           /* which headers before Linux 5.11 lack */
    MOST_BYTES_IN_A_CALL = 0x7ffff000,
};

/* It has closed its descriptor even when it fails, so it must not be made again. */
static bool is_close(const CpuState *state)
{
    return state->call == (state->cs == CODE_SEGMENT_64_BIT ? SYS_close : CLOSE_32_BIT);
}

#ifdef __x86_64__
G_STATIC_ASSERT(sizeof(CpuState) == sizeof(struct user_regs_struct));

bool cpu_state_read(int32_t tid, CpuState *state)
{
    return ptrace(PTRACE_GETREGS, tid, NULL, state) == 0;
}

static void cpu_state_write(int32_t tid, CpuState *state)
{
    ptrace(PTRACE_SETREGS, tid, NULL, state);
}

typedef enum {
    FILE_OTHER,
    FILE_REGULAR,
    FILE_PIPE,
    FILE_STREAM_SOCKET,
    FILE_ENDLESS, /* /dev/zero and its kin */
} FileKind;

static FileKind file_kind(int32_t tid, uint64_t descriptor)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, (int)descriptor);
    struct stat status;
    if (stat(path, &status) != 0)
        return FILE_OTHER;
    if (S_ISREG(status.st_mode))
        return FILE_REGULAR;
    if (S_ISFIFO(status.st_mode))
        return FILE_PIPE;
    if (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR)
        return FILE_ENDLESS;
    char protocol[32] = "";
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return g_str_has_prefix(protocol, "TCP") || g_str_equal(protocol, "UNIX-STREAM")
               ? FILE_STREAM_SOCKET
               : FILE_OTHER;
}

static bool waits_for_all(int32_t tid, uint64_t descriptor, uint64_t flags)
{
    return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
           file_kind(tid, descriptor) == FILE_STREAM_SOCKET;
}

/* Whether the call returns a part when a signal comes, and would otherwise have gone on. */
static bool yields_to_signals(int32_t tid, const CpuState *call)
{
    switch (call->call) {
    case SYS_write:
    case SYS_writev:
        return file_kind(tid, call->di) != FILE_REGULAR;
    case SYS_read:
    case SYS_readv:
        return file_kind(tid, call->di) == FILE_ENDLESS;
    case SYS_sendfile:
        return file_kind(tid, call->di) != FILE_PIPE;
    case SYS_recvfrom:
        return waits_for_all(tid, call->di, call->r10);
    case SYS_recvmsg:
        return waits_for_all(tid, call->di, call->dx);
    default:
        return true;
    }
}

static uint64_t skip_bytes(uint64_t *address, uint64_t *length, uint64_t done)
{
    *address += done;
    *length -= MIN(*length, done);
    return *length;
}

/* Makes `next` a call for the first unfinished part of a vector, so that no memory must change. */
static uint64_t skip_parts(int32_t tid, CpuState *next, uint64_t vector, uint64_t count)
{
    uint64_t done = (uint64_t)next->result;
    struct iovec part;
    for (uint64_t i = 0; i < count; i++) {
        if (procfs_read_memory(tid, vector + i * sizeof part, &part, sizeof part) != sizeof part)
            break;
        next->si = (uint64_t)part.iov_base;
        next->dx = part.iov_len;
        if (done < part.iov_len)
            return skip_bytes(&next->si, &next->dx, done);
        done -= part.iov_len;
    }
    return 0;
}

static uint64_t skip_message(int32_t tid, CpuState *next)
{
    struct msghdr message;
    if (procfs_read_memory(tid, next->si, &message, sizeof message) != sizeof message ||
        (next->call == SYS_recvmsg && message.msg_control))
        return 0;
    next->call = next->call == SYS_sendmsg ? SYS_sendto : SYS_recvfrom;
    next->r10 = next->dx;
    next->r8 = next->r9 = 0;
    return skip_parts(tid, next, (uint64_t)message.msg_iov, message.msg_iovlen);
}

/* Turns a call that has moved `result` bytes into one for the next piece, and returns its size. */
static uint64_t next_piece(int32_t tid, CpuState *next)
{
    const uint64_t done = (uint64_t)next->result;
    uint64_t kept_by_kernel = 0;
    switch (next->call) {
    case SYS_read:
    case SYS_write:
    case SYS_sendto:
    case SYS_recvfrom:
        return skip_bytes(&next->si, &next->dx, done);
    case SYS_getrandom:
        return skip_bytes(&next->di, &next->si, done);
    case SYS_sendfile:
        return skip_bytes(&kept_by_kernel, &next->r10, done);
    case SYS_copy_file_range:
        return skip_bytes(&kept_by_kernel, &next->r8, done);
    case SYS_readv:
    case SYS_writev:
        next->call = next->call == SYS_readv ? SYS_read : SYS_write;
        return skip_parts(tid, next, next->si, next->dx);
    case SYS_sendmsg:
    case SYS_recvmsg:
        return skip_message(tid, next);
    default:
        return 0;
    }
}

/* The new time goes where a signal's frame would: below the part of the stack that is in use. */
static void shorten_timespec(int32_t tid, uint64_t sp, uint64_t *argument, uint64_t elapsed_ns)
{
    struct timespec time;
    if (procfs_read_memory(tid, *argument, &time, sizeof time) != sizeof time ||
        time.tv_sec > INT32_MAX)
        return;
    const uint64_t whole = (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
    const uint64_t left = whole - MIN(whole, elapsed_ns);
    const uint64_t place = sp - RED_ZONE_BYTES - sizeof time;
    if (ptrace(PTRACE_POKEDATA, tid, place, left / SECOND) == 0 &&
        ptrace(PTRACE_POKEDATA, tid, place + sizeof time.tv_sec, left % SECOND) == 0)
        *argument = place;
}

static void shorten_timeout(int32_t tid, CpuState *next, uint64_t elapsed_ns)
{
    switch (next->call) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        if ((int32_t)next->r10 > 0)
            next->r10 -= MIN((uint32_t)next->r10, elapsed_ns / MILLISECOND);
        break;
    case SYS_rt_sigtimedwait:
        shorten_timespec(tid, next->sp, &next->dx, elapsed_ns);
        break;
    case EPOLL_PWAIT2:
    case SYS_semtimedop:
        shorten_timespec(tid, next->sp, &next->r10, elapsed_ns);
        break;
    case SYS_io_getevents:
        shorten_timespec(tid, next->sp, &next->r8, elapsed_ns);
        break;
    default:
        break;
    }
}

/* Makes `next` the call that remains to be made, if any. */
static bool plan(Redo *redo, int32_t tid, CpuState *next)
{
    const bool is_native = next->cs == CODE_SEGMENT_64_BIT;
    redo->piece = 0;
    if (next->result == -EINTR) {
        if (is_native)
            shorten_timeout(tid, next, clock_now() - redo->began_at);
        return !is_close(next);
    }
    if (is_native && next->result > 0 && next->result < MOST_BYTES_IN_A_CALL)
        redo->piece = next_piece(tid, next);
    return redo->piece > 0 && yields_to_signals(tid, &redo->own);
}
#else
/* Other processors lose a call's first argument to its result, so the sampler refuses them. */
bool cpu_state_read(int32_t tid G_GNUC_UNUSED, CpuState *state G_GNUC_UNUSED)
{
    return false;
}

static void cpu_state_write(int32_t tid G_GNUC_UNUSED, CpuState *state G_GNUC_UNUSED)
{
}

static bool plan(Redo *redo G_GNUC_UNUSED, int32_t tid G_GNUC_UNUSED, CpuState *next G_GNUC_UNUSED)
{
    return false;
}
#endif

static bool set_up(Redo *redo, int32_t tid)
{
    CpuState next = redo->own;
    if (next.call < 0 || !plan(redo, tid, &next))
        return false;
    next.result = next.call;
    next.ip -= CALL_INSTRUCTION_BYTES;
    cpu_state_write(tid, &next);
    redo->stage = REDO_SET_UP;
    return true;
}

void redo_begin(Redo *redo, int32_t tid, const CpuState *state, uint64_t began_at)
{
    *redo = (Redo){.own = *state, .began_at = redo->cut_again ? redo->began_at : began_at};
    set_up(redo, tid);
}

static void give_back(Redo *redo, int32_t tid)
{
    cpu_state_write(tid, &redo->own);
    redo->stage = REDO_NONE;
    redo->cut_again = redo->own.result == -EINTR;
}

void redo_advance(Redo *redo, int32_t tid, const CpuState *state)
{
    if (redo->stage != REDO_ENTERED) {
        redo->stage = REDO_ENTERED;
        return;
    }
    redo->own.result = redo->piece ? redo->own.result + MAX(state->result, 0) : state->result;
    /* If a signal cut this call too, the stop for that signal decides what becomes of it. */
    if (!redo->piece || state->result != (int64_t)redo->piece || !set_up(redo, tid))
        give_back(redo, tid);
}

void redo_cancel(Redo *redo, int32_t tid, CpuState *state)
{
    if (redo->stage == REDO_SET_UP) {
        give_back(redo, tid);
        *state = redo->own;
    }
    redo->stage = REDO_NONE;
}

void redo_forbid(int32_t tid, CpuState *state)
{
    if (state->result != -EINTR && state->result <= 0)
        return;
    state->call = -1;
    cpu_state_write(tid, state);
}

void redo_leave_to_kernel(int32_t tid, CpuState *state)
{
    if (state->call < 0 || state->result != -EINTR || is_close(state))
        return;
    state->result = -RESTART_UNLESS_HANDLED;
    cpu_state_write(tid, state);
}
