#include "harness/runner/loop.h"

#include "harness/runner/clock.h"

#include <poll.h>

typedef struct {
    LoopCallback callback;
    void *context;
    uint64_t interval_ns; /* 0 for a descriptor */
    uint64_t due_at;
} Source;

struct Loop {
    GArray *sources; /* Source */
    GArray *polled;  /* struct pollfd, one for each source; a timer's descriptor is -1 */
    bool quitting;
};

Loop *loop_new(void)
{
    Loop *loop = g_new0(Loop, 1);
    loop->sources = g_array_new(FALSE, FALSE, sizeof(Source));
    loop->polled = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    return loop;
}

void loop_free(Loop *loop)
{
    if (!loop)
        return;
    g_array_unref(loop->sources);
    g_array_unref(loop->polled);
    g_free(loop);
}

static void add_source(Loop *loop, int descriptor, Source source)
{
    const struct pollfd polled = {.fd = descriptor, .events = POLLIN};
    g_array_append_val(loop->polled, polled);
    g_array_append_val(loop->sources, source);
}

void loop_watch(Loop *loop, int descriptor, LoopCallback callback, void *context)
{
    add_source(loop, descriptor, (Source){callback, context, 0, UINT64_MAX});
}

LoopTimer loop_every(Loop *loop, uint64_t interval_ns, LoopCallback callback, void *context)
{
    add_source(loop, -1,
               (Source){callback, context, MAX(interval_ns, 1), clock_now() + interval_ns});
    return loop->sources->len - 1;
}

void loop_postpone(Loop *loop, LoopTimer timer, uint64_t delay_ns)
{
    g_array_index(loop->sources, Source, timer).due_at = clock_now() + delay_ns;
}

static void await_sources(Loop *loop)
{
    const uint64_t now = clock_now();
    uint64_t due_at = now + 3600 * SECOND;
    for (guint i = 0; i < loop->sources->len; i++) {
        due_at = MIN(due_at, g_array_index(loop->sources, Source, i).due_at);
        g_array_index(loop->polled, struct pollfd, i).revents = 0;
    }
    const uint64_t wait = due_at > now ? due_at - now : 0;
    const struct timespec timeout = {(time_t)(wait / SECOND), (long)(wait % SECOND)};
    ppoll(&g_array_index(loop->polled, struct pollfd, 0), loop->polled->len, &timeout, NULL);
}

void loop_run(Loop *loop)
{
    for (loop->quitting = false; !loop->quitting;) {
        await_sources(loop);
        const uint64_t now = clock_now();
        for (guint i = 0; i < loop->sources->len && !loop->quitting; i++) {
            Source *source = &g_array_index(loop->sources, Source, i);
            if (source->due_at <= now)
                source->due_at =
                    now + source->interval_ns - (now - source->due_at) % source->interval_ns;
            else if (!g_array_index(loop->polled, struct pollfd, i).revents)
                continue;
            source->callback(source->context);
        }
    }
}

void loop_quit(Loop *loop)
{
    loop->quitting = true;
}
