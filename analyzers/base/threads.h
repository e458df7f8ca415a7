/* Threads that take no signal meant for the program. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* NULL where the system refuses a thread; the caller then does the work itself. */
GThread *thread_start(GThreadFunc work, void *context);

/* Calls `work` for each index below `count`, starting them in order, on the caller's thread and on
 * one for each further CPU that it may use. Returns when all are done. */
void threads_share(uint32_t count, void (*work)(void *context, uint32_t index), void *context);
