/* Waits for descriptors and timers. Unlike GLib's main loop, it times in nanoseconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Loop Loop;
typedef uint32_t LoopTimer;
typedef void (*LoopCallback)(void *context);

Loop *loop_new(void);
void loop_free(Loop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loop, loop_free)

/* Calls back whenever the descriptor, which stays the caller's, is readable or has hung up. */
void loop_watch(Loop *loop, int descriptor, LoopCallback callback, void *context);

/* Calls back every `interval_ns` from now on. Calls that are missed are not made up for. */
LoopTimer loop_every(Loop *loop, uint64_t interval_ns, LoopCallback callback, void *context);

/* Moves a timer's next call to `delay_ns` from now. */
void loop_postpone(Loop *loop, LoopTimer timer, uint64_t delay_ns);

/* Returns once a callback has called loop_quit. */
void loop_run(Loop *loop);
void loop_quit(Loop *loop);
