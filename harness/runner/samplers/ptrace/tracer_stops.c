/* What a tracer does with a thread that has stopped or ended. */
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/ptrace/obstacles.h"
#include "harness/runner/samplers/ptrace/tracer_state.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define CALL_STOP (SIGTRAP | 0x80)

/* Only the first thread's id survives an exec, whichever thread made it. */
static Tracee *follow_exec(Tracer *tracer, Tracee *tracee)
{
    Trial *trial = tracer->trial;
    const int32_t pid = tracee->tid;
    unsigned long former = 0;
    if (ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former) == 0 && (int32_t)former != pid) {
        tracee_forget(tracer, tracer_find(tracer, (int32_t)former));
        tracee_forget(tracer, tracee);
        tracee = tracer_adopt(tracer, pid);
    }
    gauge_read_times(&tracee->gauge, &tracee->reading);
    gauge_read_status(&tracee->gauge, &tracee->reading);
    recorder_exec(trial->recorder, pid, tracee->reading.name);
    stacks_forget(tracer->stacks, pid);
    g_autofree char *maps = procfs_maps(pid);
    recorder_set_maps(trial->recorder, pid, maps ? maps : ""); /* so that it counts as executed */

    GError *obstacle = NULL;
    if (!obstacle_check_program(&tracee->reading, tracer->programs, &obstacle))
        trial->abort(trial, obstacle);
    if (!tracer->started) {
        tracer->started = true;
        gauge_read_times(&tracee->gauge, &tracee->reading);
        tracer->totals.exec_resumed_at = tracer->looked_at = tracee->reading.at;
        timeline_start(&tracee->timeline, &tracee->reading, tracee->reading.at);
        g_strlcpy(tracer->totals.program, tracee->reading.name, sizeof tracer->totals.program);
    }
    return tracee;
}

static void mend_call(const Tracer *tracer, Tracee *tracee, int signal, int event, CpuState *state)
{
    Redo *redo = &tracee->redo;
    if (signal == CALL_STOP) {
        redo_advance(redo, tracee->tid, state);
        if (tracer->parting && redo->stage == REDO_NONE && redo->cut_again)
            redo_leave_to_kernel(tracee->tid, &redo->own);
        return;
    }
    redo_cancel(redo, tracee->tid, state);
    /* The kernel drops an ignored signal at once, but wakes a traced thread for it. */
    const bool is_ignored = !event && tracee->reading.ignored_signals >> (signal - 1) & 1;
    const bool is_trap = event == PTRACE_EVENT_STOP && signal == SIGTRAP;
    if ((is_ignored || is_trap) && tracer->parting)
        redo_leave_to_kernel(tracee->tid, state);
    else if (is_ignored || is_trap)
        redo_begin(redo, tracee->tid, state,
                   tracee->interrupted
                       ? tracee->reading.at
                       : timeline_call_began_at(&tracee->timeline, &tracee->reading));
    else if (event == PTRACE_EVENT_STOP)
        redo_forbid(tracee->tid, state);
    redo->cut_again = false;
}

/* These calls are brief, but they run the scheduler, so they are where a late look finds a thread.
 * Its time is left to the next sample. */
static bool is_misleading(const Tracee *tracee, const CpuState *state)
{
    const int64_t call = state->call;
    return tracee->caught_late && (call == SYS_clock_gettime || call == SYS_getrusage ||
                                   call == SYS_times || call == SYS_futex);
}

/* Any kind of stop answers an interruption. Returns whether the thread's window is used up. */
static bool take_sample(Tracer *tracer, Tracee *tracee, const CpuState *state)
{
    const bool pins = tracee->exiting || tracee->redo.stage != REDO_NONE;
    const bool was_pinned = tracee->pinned != NO_ID;
    const uint64_t weight = timeline_weigh(&tracee->timeline, &tracee->reading);
    if (was_pinned) {
        tracee_count_pinned(tracer, tracee, weight);
    } else if (tracer->started &&
               (pins || (tracee->interrupted && !is_misleading(tracee, state)))) {
        if (tracee->exiting && tracee->tid == tracee->reading.pid)
            stacks_forget(tracer->stacks, tracee->tid); /* to learn of all that it loaded */
        tracee->pinned = stacks_capture(tracer->stacks, tracee->reading.pid, tracee->tid, state);
        if (tracee->interrupted) {
            tally_count(&tracer->tally, tracee->pinned, weight, 1, state->call >= 0);
            tally_claim(&tracer->tally, tracee->pinned,
                        timeline_claim(&tracee->timeline, &tracee->reading));
        }
    }
    const bool used = tracee->pinned != NO_ID;
    tracee->pinned = pins ? tracee->pinned : NO_ID;
    return used;
}

static void serve_stop(Tracer *tracer, Tracee *tracee, int status)
{
    const int signal = status & 0xff;
    const int event = status >> 8;
    /* The kernel refuses requests under a thread's new id until its exec has been waited for. */
    if (event == PTRACE_EVENT_EXEC)
        waitid(P_PID, (id_t)tracee->tid, &(siginfo_t){0}, WSTOPPED | __WALL | WNOHANG);
    CpuState state;
    /* This comes first, as it waits until the thread is off its CPU and its counters stand. */
    if (!cpu_state_read(tracee->tid, &state))
        return;
    if (event == PTRACE_EVENT_EXEC)
        tracee = follow_exec(tracer, tracee);
    gauge_read_times(&tracee->gauge, &tracee->reading);
    tracee_read_status(tracer, tracee);
    mend_call(tracer, tracee, signal, event, &state);
    tracee->exiting = event == PTRACE_EVENT_EXIT;
    const bool sampled = take_sample(tracer, tracee, &state);
    tracee->interrupted = false;

    timeline_resume(&tracee->timeline, &tracee->reading, tracee->reading.at - tracer->called_at,
                    clock_now());
    if (sampled)
        timeline_new_window(&tracee->timeline);
    tracee_set_phase(tracer, tracee, PHASE_RUNNING);
    const long passed_on = event || signal == CALL_STOP ? 0 : signal;
    tracee->listening = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    if (tracee->listening)
        ptrace(PTRACE_LISTEN, tracee->tid, NULL, NULL);
    else
        ptrace(tracee->redo.stage == REDO_NONE ? PTRACE_CONT : PTRACE_SYSCALL, tracee->tid, NULL,
               passed_on);
}

/* An ended thread is only peeked at, so that its times can still be read. To reap it then hands it
 * to its real parent, with its status and usage. */
static bool serve_one(Tracer *tracer)
{
    siginfo_t news = {0};
    if (waitid(P_ALL, 0, &news, WEXITED | WNOWAIT | __WALL | __WNOTHREAD | WNOHANG) != 0 ||
        !news.si_pid)
        return false;
    Tracee *tracee = tracer_find(tracer, news.si_pid);
    if (news.si_code == CLD_TRAPPED || news.si_code == CLD_STOPPED) {
        serve_stop(tracer, tracee ? tracee : tracer_adopt(tracer, news.si_pid), news.si_status);
        return true;
    }
    if (tracee)
        tracee_close_books(tracer, tracee);
    waitpid(news.si_pid, NULL, __WALL | WNOHANG);
    return true;
}

void tracer_serve(Tracer *tracer)
{
    const uint64_t queued_before = tracer->own.queued_ns;
    gauge_read_times(&tracer->own_gauge, &tracer->own);
    tracer->called_at = tracer->own.at - (tracer->own.queued_ns - queued_before);
    /* Threads that stop without end must not keep the loop from its timeout. */
    for (guint turns = 2 * g_hash_table_size(tracer->tracees) + 2; turns > 0 && serve_one(tracer);
         turns--)
        ;
}
