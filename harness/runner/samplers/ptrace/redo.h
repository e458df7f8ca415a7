/* Finishes the system calls that tracing cut short and that the kernel does not restart: those that
 * fail with EINTR, such as epoll_wait, and those that return a part, such as a write to a pipe.
 *
 * The thread is set to make a call for what remains, and is followed with PTRACE_SYSCALL until that
 * returns. It then gets its own registers back, with the result of the whole. Every function is for
 * a thread in a ptrace stop. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>

#ifdef __x86_64__
#define REDO_IS_POSSIBLE true
#else
#define REDO_IS_POSSIBLE false
#endif

/* What PTRACE_GETREGS gives on x86-64, for a 32-bit thread too. */
typedef struct {
    uint64_t r15, r14, r13, r12, bp, bx, r11, r10, r9, r8;
    int64_t result;
    uint64_t cx, dx, si, di;
    int64_t call; /* negative when the thread is not in one */
    uint64_t ip, cs, flags, sp, ss, fs_base, gs_base, ds, es, fs, gs;
} CpuState;

bool cpu_state_read(int32_t tid, CpuState *state);

typedef enum {
    REDO_NONE,
    REDO_SET_UP,
    REDO_ENTERED,
} RedoStage;

typedef struct {
    RedoStage stage;
    CpuState own;      /* with the result so far */
    uint64_t piece;    /* how many bytes the current call is to move; 0 for a wait */
    uint64_t began_at; /* no earlier than the thread's own call */
    bool cut_again;    /* the next stop finds the same wait, so `began_at` holds for it */
} Redo;

/* For a stop that the thread would not have had untraced. Does nothing unless a call was cut. */
void redo_begin(Redo *redo, int32_t tid, const CpuState *state, uint64_t began_at);

/* For a stop at the entry to or exit from a call. */
void redo_advance(Redo *redo, int32_t tid, const CpuState *state);

/* For any other stop, before all else: undoes a redo that has not got to its call. */
void redo_cancel(Redo *redo, int32_t tid, CpuState *state);

/* For a stop that fails a call of an untraced thread too: no later stop will redo it. */
void redo_forbid(int32_t tid, CpuState *state);

/* In place of redo_begin where the thread will not be followed: a wait starts again in full. */
void redo_leave_to_kernel(int32_t tid, CpuState *state);
