/* Unwinds stopped threads, and keeps the recorder's mappings fresh: a tracer is not told of them.
 */
#pragma once

#include "analyzers/records/recorder.h"
#include "harness/runner/samplers/ptrace/redo.h"

typedef struct Stacks Stacks;

Stacks *stacks_new(Recorder *recorder);
void stacks_free(Stacks *stacks);

/* Its next capture reads the mappings, however lately they were read. */
void stacks_forget(Stacks *stacks, int32_t pid);

TraceId stacks_capture(Stacks *stacks, int32_t pid, int32_t tid, const CpuState *state);
