/* Runs workloads under sampling: what the rest of the harness sees of the runner. */
#pragma once

#include "analyzers/profile/profile.h"
#include "harness/runner/sampling.h"
#include "harness/suite/workload.h"

typedef struct Runner Runner;

/* Forks the supervisor, so call it before the process grows or starts a thread. During a call
 * that runs something, SIGINT, SIGTERM and SIGHUP end that and make it and later calls fail with
 * ERROR_INTERRUPTED. Between calls they have their usual effect. */
Runner *runner_start(GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* The signal that asked hotgate to stop, or 0. */
int runner_interruption(Runner *runner);

/* Settles a wish into what works on this machine. Says on standard error, once per runner, when it
 * falls back to a lesser sampler. ERROR_UNAVAILABLE when a named sampler or event does not work. */
bool runner_choose_sampling(Runner *runner, const Workload *workload, const Sampling *wish,
                            Sampling *chosen, GError **error);

/* Runs the workload's `build` in `root`, unless this runner has run the same one there before. */
bool runner_build(Runner *runner, const Workload *workload, const char *root, GError **error);

/* Runs its `requires`. Unmet, it gives ERROR_UNAVAILABLE with the command's own explanation. */
bool runner_check_requirements(Runner *runner, const Workload *workload, const char *root,
                               GError **error);

/* A workload in one tree. */
typedef struct {
    const Workload *workload;
    const char *root;
    /* Results, which the caller frees, also after a failure. */
    Profile *profile;    /* with `scale`, of the largest size */
    GPtrArray *smaller;  /* Profile * of the other sizes, smallest first; NULL without `scale` */
    GPtrArray *executed; /* char *: the path of every file that a run executed or mapped as code */
    bool failed;         /* the error is this subject's */
} Subject;

typedef struct {
    uint32_t rounds;      /* runs so far of each subject */
    double seconds;       /* since warm-up began */
    double round_seconds; /* what one more round should take */
} Progress;

typedef struct {
    const char *label; /* for the progress line */
    Subject *subjects; /* one, or two that alternate in a balanced random order */
    uint32_t subject_count;
    const Sampling *sampling;
    bool warm_up;
    bool reference; /* fill in Run.reference_ns and shared_ns */
    /* Asked after each round, when the profiles are up to date and no workload is running. */
    bool (*wants_more)(void *context, const Progress *progress);
    void *context;
} Plan;

/* Runs `setup`, the warm-up, rounds of `prepare` and `command`, and always `teardown`. A round
 * runs every size, and the subjects must have the same ones. */
bool runner_measure(Runner *runner, const Plan *plan, GError **error);

/* Profiles a running process, and those that it starts, as one run. It ends after `seconds` unless
 * that is 0, when the process ends, or on an interruption, which is no failure here. */
bool runner_attach(Runner *runner, Subject *subject, const Sampling *sampling, int32_t pid,
                   double seconds, GError **error);
