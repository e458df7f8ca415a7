/* What keeps tracing from working, and what tracing keeps from working. */
#pragma once

#include "harness/runner/samplers/ptrace/gauge.h"
#include "harness/runner/samplers/sampler.h"

/* Tries it on a child. */
bool obstacle_check_machine(GError **error);

/* Fails with the meaning of an errno from PTRACE_SEIZE. */
bool obstacle_to_seizing(const Trial *trial, int number, GError **error);

/* For a process that has just started a program. Fails if that was denied its privileges. Adds its
 * path to the set `programs`. */
bool obstacle_check_program(const Reading *process, GHashTable *programs, GError **error);

/* Why tracing may have made a command fail, or NULL. `report` has its last output. Free it. */
char *obstacle_behind_failure(const char *report, GHashTable *programs);
