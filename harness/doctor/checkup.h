/* What this machine allows, found by trying it. */
#pragma once

#include "harness/runner/runner.h"

/* Strings are owned. */
typedef struct {
    char *name;
    bool ok;
    char *detail;
    char *remedy; /* the command that lifts the limit; NULL where there is none */
} Diagnosis;

typedef struct {
    GPtrArray *diagnoses; /* Diagnosis * */
    char *sampler;        /* the one that "auto" takes; NULL where none works */
    double noise;         /* the standard deviation of fixed work's CPU time, over its median */
    double contention;    /* the part of that work's wall time that went to other processes */
} Checkup;

/* Fails only when it is interrupted. */
Checkup *checkup_make(Runner *runner, GError **error);
void checkup_free(Checkup *checkup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkup, checkup_free)
