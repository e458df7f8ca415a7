/* The one GError domain. A message names the cause and the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HOTGATE_ERROR (g_quark_from_static_string("hotgate"))

typedef enum {
    ERROR_INPUT,    /* bad usage, or a file that cannot be understood */
    ERROR_SYSTEM,   /* the operating system refused something */
    ERROR_WORKLOAD, /* a build, step or workload failed; its last output follows the first line */
    ERROR_UNAVAILABLE, /* the thing asked for does not exist here */
    ERROR_INTERRUPTED, /* a signal asked hotgate to stop */
} ErrorCode;

/* Sets `error` and yields false, for `return FAIL(...)`. */
#define FAIL(error, code, ...) (g_set_error((error), HOTGATE_ERROR, (code), __VA_ARGS__), false)
