/* A workload: what to run and how to judge it. It owns all its strings. */
#pragma once

#include "harness/compare/policy.h"

#include <stdint.h>

enum {
    WORKLOAD_DEFAULT_TIMEOUT_SECONDS = 600, /* of a workload file that gives none */
    WORKLOAD_MOST_SECONDS = 1000000,
    WORKLOAD_MOST_RATE_HZ = 100000,
    WORKLOAD_FEWEST_SIZES = 3,
    WORKLOAD_MOST_SIZES = 12,
};

typedef enum {
    SCOPE_PROCESS, /* the command and its descendants */
    SCOPE_SYSTEM,  /* every CPU while the command runs */
} Scope;

/* Commands are argument vectors, one given as a string being {"sh", "-c", string}. Lists are
 * NULL-terminated. What the file does not give is NULL or 0, but for the timeout and the policy. */
typedef struct {
    char *name;
    char **command;
    char **requires; /* where it fails, the workload is skipped and its output says why */
    char **build;
    char **setup;
    char **prepare;
    char **teardown;
    char **env;       /* "KEY=value" */
    char *directory;  /* of every command but `build` and `requires`, relative to the root */
    char *stdin_path; /* relative to `directory` */
    double timeout_seconds;

    Scope scope;
    char **focus;
    char **processes;
    char **threads;
    char *operations; /* a regular expression whose first group, in the output, counts the work */

    GArray *sizes; /* double: the values of {N}, smallest first */
    double size;   /* the one to run; 0 for the largest */

    char *sampler;
    char *event;
    uint32_t rate_hz;

    Policy policy;
} Workload;

/* A workload with default settings. Copies its arguments. */
Workload *workload_new(const char *name, const char *const *command);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* A digest of what defines the work; tolerances, `build` and `timeout` are not part of it. */
char *workload_hash(const Workload *workload);

/* 1 for a workload without `scale`. */
uint32_t workload_size_count(const Workload *workload);

/* The workload at one of its sizes. The copy borrows everything, and is not freed. */
Workload workload_at_size(const Workload *workload, uint32_t index);

/* Copies with the workload's size in place of {N}; NULL for NULL. The shell's ${N} stays. */
char *workload_expand(const Workload *workload, const char *text);
char **workload_expand_all(const Workload *workload, char *const *texts);

bool workload_mentions_size(char *const *texts);
