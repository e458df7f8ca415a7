#include "harness/runner/runner.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/kernel_cache.h"
#include "harness/runner/runner_state.h"
#include "harness/runner/samplers/sampler.h"
#include "harness/runner/step.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t interrupting_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as by nohup */
        sigaddset(&signals, SIGHUP);
    return signals;
}

void runner_catch_signals(Runner *runner)
{
    const sigset_t signals = interrupting_signals();
    if (runner->catching++ == 0)
        sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* After an interruption they stay blocked, so that its echo cannot cut the clean-up short. */
void runner_release_signals(Runner *runner)
{
    const sigset_t signals = interrupting_signals();
    if (--runner->catching == 0 && !runner_interruption(runner))
        sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

/* Sampling takes descriptors for each CPU. Workloads keep the limit that the supervisors have. */
static void allow_more_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

Runner *runner_start(GError **error)
{
    g_autoptr(Runner) runner = g_new0(Runner, 1);
    runner->built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const sigset_t signals = interrupting_signals();
    runner->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (runner->signals < 0) {
        (void)FAIL(error, ERROR_SYSTEM, "cannot watch for signals: %s; check `ulimit -n`",
                   g_strerror(errno));
        return NULL;
    }
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        runner->lanes[lane] = supervisor_start(error);
        if (!runner->lanes[lane])
            return NULL;
    }
    allow_more_descriptors();
    return g_steal_pointer(&runner);
}

void runner_free(Runner *runner)
{
    if (!runner)
        return;
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        supervisor_free(runner->lanes[lane]);
    if (runner->signals >= 0)
        close(runner->signals);
    kernel_cache_save(runner->binaries, runner->kernel_table_name);
    g_free(runner->kernel_table_name);
    g_clear_pointer(&runner->binaries, binary_store_free);
    g_hash_table_unref(runner->built);
    g_free(runner);
}

int runner_interruption(Runner *runner)
{
    struct signalfd_siginfo signal;
    while (read(runner->signals, &signal, sizeof signal) == sizeof signal) {
        if (!runner->interruption) {
            runner->interruption = (int)signal.ssi_signo;
            runner->interrupted_at = clock_now();
        }
        /* One request often arrives twice: sent to the process, and to its group. */
        runner->insisted = clock_now() - runner->interrupted_at > SECOND;
    }
    return runner->interruption;
}

bool runner_may_continue(Runner *runner, GError **error)
{
    return !runner_interruption(runner) || FAIL(error, ERROR_INTERRUPTED, "interrupted by SIG%s",
                                                sigabbrev_np(runner->interruption));
}

/* Where the kernel is hidden, perf has no stacks for system time, so a focus would drop it all.
 * A tracer sees the stack of a thread in a system call. */
static void keep_system_time_in_focus(const Workload *workload, const Sampling *wish,
                                      Sampling *chosen, char **refusal)
{
    const bool named = wish->sampler && !g_str_equal(wish->sampler, "auto");
    if (named || !workload->focus || chosen->kernel_visible || *refusal)
        return;
    const Sampling tracing = {(char *)"ptrace", wish->event, wish->rate_hz, false};
    Sampling traced = {0};
    if (!sampler_choose(workload, &tracing, &traced, refusal, NULL))
        return;
    sampling_clear(chosen);
    *chosen = traced;
    *refusal = g_strdup("perf cannot tell which system time is under the focus; to let it, run: "
                        "sudo sysctl kernel.perf_event_paranoid=1");
}

bool runner_choose_sampling(Runner *runner, const Workload *workload, const Sampling *wish,
                            Sampling *chosen, GError **error)
{
    const Sampling merged = {
        .sampler = wish->sampler ? wish->sampler : workload->sampler,
        .event = wish->event ? wish->event : workload->event,
        .rate_hz = wish->rate_hz ? wish->rate_hz : workload->rate_hz,
    };
    g_autofree char *refusal = NULL;
    if (!sampler_choose(workload, &merged, chosen, &refusal, error))
        return false;
    keep_system_time_in_focus(workload, &merged, chosen, &refusal);
    if (refusal && !runner->told_of_fallback) {
        fprintf(stderr, "hotgate: using the %s sampler, because %s\n", chosen->sampler, refusal);
        runner->told_of_fallback = true;
    }
    return true;
}

static char *build_key(const Workload *workload, const char *root)
{
    g_autofree char *command = g_strjoinv("\x1f", workload->build);
    g_autofree char *environment = workload->env ? g_strjoinv("\x1f", workload->env) : NULL;
    return g_strjoin("\x1e", root, command, environment, NULL);
}

bool runner_build(Runner *runner, const Workload *workload, const char *root, GError **error)
{
    if (!workload->build)
        return true;
    g_autofree char *key = build_key(workload, root);
    if (g_hash_table_contains(runner->built, key))
        return true;
    if (!step_run(runner, STEP_BUILD, workload, root, error))
        return false;
    g_hash_table_add(runner->built, g_steal_pointer(&key));
    return true;
}

bool runner_check_requirements(Runner *runner, const Workload *workload, const char *root,
                               GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (step_run(runner, STEP_REQUIRES, workload, root, &failure))
        return true;
    if (failure->code != ERROR_WORKLOAD) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    const char *output = strchr(failure->message, '\n');
    return FAIL(error, ERROR_UNAVAILABLE, "%s", output ? output + 1 : failure->message);
}
