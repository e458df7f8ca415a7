/* Small questions about processes, answered from /proc. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads the start of a file as a string, without allocating. False when it is absent or empty. */
bool procfs_read(char *buffer, size_t size, const char *path_format, ...) G_GNUC_PRINTF(3, 4);

/* The entries of a folder that are numbers, as int32_t; empty when there is no such folder. */
GArray *procfs_ids(const char *path_format, ...) G_GNUC_PRINTF(1, 2);

/* 0 when the process is gone. */
int32_t procfs_parent(int32_t pid);

/* Whether all threads of a process have exited, even if it is not yet reaped. */
bool procfs_has_ended(int32_t pid);

/* How long a thread, live or not yet reaped, has waited for a CPU in all; 0 when not known. */
uint64_t procfs_queued_ns(int32_t tid);

/* A thread's state as `ps` spells it, such as 'R' for runnable; 0 when it is gone. */
char procfs_state(int32_t tid);

/* The text of a process's mappings, or NULL. Free it with g_free. */
char *procfs_maps(int32_t pid);

/* Copies from a thread's memory. Returns how many bytes it could; errno says why none. */
size_t procfs_read_memory(int32_t tid, uint64_t address, void *bytes, size_t size);

/* A number under /proc/sys/kernel. */
int64_t procfs_kernel_setting(const char *name, int64_t otherwise);
