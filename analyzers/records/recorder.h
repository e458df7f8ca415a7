/* Turns samples into a profile. Told how processes come, go and map code, it unwinds each sample
 * at once and keeps only a count for each distinct stack of (binary, offset), which repeated runs
 * share wherever their code is loaded. Names are looked up at a flush, once for each address. */
#pragma once

#include "analyzers/profile/profile.h"
#include "analyzers/records/proc_maps.h"
#include "analyzers/unwind/architecture.h"

typedef struct Recorder Recorder;

/* A distinct stack of addresses with its origin. Valid as long as the recorder. */
typedef uint32_t TraceId;

/* Addresses as perf lists them, innermost first: 64-bit words, perhaps unaligned. */
typedef struct {
    const void *addresses;
    uint32_t depth;
} Chain;

typedef struct {
    int32_t pid;
    int32_t tid;
    double weight;
    ThreadState state;
    Chain kernel; /* empty for a sample in user mode */
    /* The user's part: `registers` and `memory` to unwind from, or where `registers` is NULL, a
     * chain that is taken as it is. A kernel thread has neither. */
    const Registers *registers;
    StackMemory memory;
    Chain user;
    uint64_t leaf;  /* replaces the innermost address, which a precise event knows better; or 0 */
    bool truncated; /* the chains are known to lack outer frames */
} Sample;

/* The store and the profile must outlive the recorder. Several recorders may share them. */
Recorder *recorder_new(BinaryStore *store, Profile *profile);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* For a recording, before anything else: its processor (NULL when it cannot be unwound) and its
 * kernel. Otherwise the processes are taken to be alive on this machine. */
void recorder_set_machine(Recorder *recorder, const Architecture *architecture, BuildId kernel);
const Architecture *recorder_architecture(const Recorder *recorder);

/* Events, in the order in which they happened. A process or thread that was never announced
 * comes to be when it is first named. */

/* Replaces whatever was mapped in its range. A `pid` of -1 is the kernel, as in a recording. */
void recorder_map(Recorder *recorder, int32_t pid, const Mapping *mapping);
/* Replaces all mappings of a process by those in the text of its /proc/PID/maps. */
void recorder_set_maps(Recorder *recorder, int32_t pid, const char *text);
/* A new thread where the pids are equal; else a new process with a copy of the parent's mappings.
 * Either takes the name of the thread that made it. */
void recorder_fork(Recorder *recorder, int32_t parent_pid, int32_t parent_tid, int32_t pid,
                   int32_t tid);
/* Forgets the mappings and the other threads. */
void recorder_exec(Recorder *recorder, int32_t pid, const char *name);
/* A process has the name of its thread whose tid is the pid. */
void recorder_rename(Recorder *recorder, int32_t pid, int32_t tid, const char *name);
/* Of one thread; the process goes with its last. Both linger for samples that trail the exit. */
void recorder_exit(Recorder *recorder, int32_t pid, int32_t tid);
/* Forgets every process, as between runs. */
void recorder_forget_processes(Recorder *recorder);

/* "" where unknown. Valid as long as the recorder; equal names are equal pointers. */
const char *recorder_thread_name(Recorder *recorder, int32_t tid);
const char *recorder_process_name(Recorder *recorder, int32_t pid);

/* Unwinds a sample and counts it. */
void recorder_sample(Recorder *recorder, const Sample *sample);

/* The same, sooner, for a running thread of which only the address is known. */
void recorder_sample_address(Recorder *recorder, int32_t pid, int32_t tid, bool in_kernel,
                             uint64_t address, double weight);

/* The same in two steps, for a weight that is known later, such as the length of a wait. */
TraceId recorder_capture(Recorder *recorder, const Sample *sample);
void recorder_count(Recorder *recorder, TraceId trace, double weight, double samples);

/* Whether the latest capture stopped at an address in no mapping. A sampler that is not told of
 * mappings then calls recorder_set_maps and captures again. */
bool recorder_met_unmapped_code(const Recorder *recorder);

/* Names what was counted since the last flush and adds it to the profile's latest run, with a note
 * for each binary that leaves much of it nameless. Returns the weight that it added. */
double recorder_flush(Recorder *recorder);

/* Drops what was counted since the last flush, as of a warm-up. Binaries and rules stay loaded. */
void recorder_discard(Recorder *recorder);

/* The path of every file that was ever mapped as code. The recorder owns array and strings. */
const GPtrArray *recorder_code_paths(const Recorder *recorder);

/* The size of stack copy, a multiple of 1 KiB, that would have sufficed for `share` (0 to 1) of
 * all samples that came with one. A sample whose full copy was too short counts as needing twice
 * as much. 0 before the first sample. */
uint32_t recorder_stack_bytes_needed(const Recorder *recorder, double share);
