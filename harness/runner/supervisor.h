/* A tiny process that starts commands for hotgate, one at a time, and owns all their descendants.
 * A child's peak memory starts at its parent's, so it must be forked while hotgate is small. It
 * ends every descendant when hotgate goes, however that happens. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Supervisor Supervisor;

typedef struct {
    const char *const *command;
    const char *const *environment; /* the whole of it */
    const char *directory;
    const char *input;   /* a file for standard input, relative to `directory` */
    bool leaves_running; /* what outlives the command stays until supervisor_sweep */
    bool keeps_output;   /* otherwise only its last MiB */
    bool repeats;        /* so the next job's process is forked as soon as this one has ended */
} Job;

typedef enum {
    LAUNCH_DONE,
    LAUNCH_DIRECTORY,
    LAUNCH_INPUT,
    LAUNCH_EXEC,
} LaunchStep;

/* Times and memory cover the command, from its exec, and every descendant that was waited for. */
typedef struct {
    LaunchStep failed_step;
    int failed_errno;
    int status; /* as from wait */
    uint64_t started_at;
    uint64_t ended_at;
    uint64_t user_ns;
    uint64_t system_ns;
    uint64_t peak_bytes;
    uint64_t queued_ns;       /* how long the command's first thread waited for a CPU */
    uint64_t noticed_late_ns; /* how long the supervisor did, before it could set `ended_at` */
} Outcome;

enum {
    SUPERVISOR_OUTPUT_BYTES = 16 << 20 /* the most that a job can keep */
};

Supervisor *supervisor_start(GError **error);

/* Returns once the supervisor and all its descendants are gone. */
void supervisor_free(Supervisor *supervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Supervisor, supervisor_free)

int32_t supervisor_pid(const Supervisor *supervisor);

/* The absolute path of a temporary folder, made at the first call, that goes when the supervisor
 * does: after the jobs, and also if hotgate is killed. */
const char *supervisor_folder(Supervisor *supervisor, GError **error);

/* Forks the job's process and holds it before its exec. Returns its id, or 0 on error. Each
 * success must be followed by supervisor_release or supervisor_abort, then supervisor_wait. */
int32_t supervisor_hold(Supervisor *supervisor, const Job *job, GError **error);

/* Lets it exec, after it has spun for `lead_in_ns`, which the outcome leaves out. */
void supervisor_release(Supervisor *supervisor, uint64_t lead_in_ns);

/* How long the released process had waited for a CPU, from when it starts its exec. */
const volatile uint64_t *supervisor_queued_before_exec(const Supervisor *supervisor);

/* Kills the job's process group; its other descendants end as they would have after it. */
void supervisor_abort(Supervisor *supervisor);

/* Readable once supervisor_wait would not block. */
int supervisor_descriptor(const Supervisor *supervisor);
bool supervisor_wait(Supervisor *supervisor, Outcome *outcome, GError **error);

/* The end of the latest job's standard output and error, at most `most` bytes of it. */
GString *supervisor_output(const Supervisor *supervisor, size_t most);

/* Of all that it wrote, kept or not. */
uint64_t supervisor_output_length(const Supervisor *supervisor);

/* Ends whatever earlier jobs left running. */
void supervisor_sweep(Supervisor *supervisor);
