#include "harness/runner/samplers/perf_buffers.h"

#include "analyzers/base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_BYTES_EACH = 8 << 20,
    MOST_BYTES_IN_ALL = 128 << 20,
    LEAST_BYTES_EACH = 64 << 10,
    WAKE_UP_DIVISOR = 4, /* the rest of the ring bridges the time until hotgate gets to run */
};

static const PerfEvent idle_event = {"any event", PERF_TYPE_SOFTWARE, false, PERF_COUNT_SW_DUMMY,
                                     0};

static size_t mapping_bytes(const PerfBuffers *buffers)
{
    return buffers->bytes + (size_t)getpagesize();
}

static void close_all(PerfBuffers *buffers)
{
    for (; buffers->count > 0; buffers->count--) {
        const PerfBuffer *buffer = &buffers->each[buffers->count - 1];
        if (buffer->mapping != MAP_FAILED)
            munmap(buffer->mapping, mapping_bytes(buffers));
        close(buffer->descriptor);
    }
}

/* False with no error when the rings are too large. */
static bool open_all(PerfBuffers *buffers, const GArray *cpus, GError **error)
{
    /* With the features of the runs' events, so that the kernel keeps them ready. */
    struct perf_event_attr attributes = perf_event_attributes(&idle_event, false);
    attributes.disabled = 1;
    attributes.context_switch = 1;
    attributes.watermark = 1;
    attributes.wakeup_watermark = (uint32_t)(buffers->bytes / WAKE_UP_DIVISOR);
    for (guint i = 0; i < cpus->len; i++) {
        PerfBuffer *buffer = &buffers->each[i];
        buffer->cpu = g_array_index(cpus, int32_t, i);
        buffer->descriptor = perf_event_open_on(&attributes, 0, buffer->cpu);
        if (buffer->descriptor < 0)
            return perf_event_refused(&idle_event, errno, error);
        buffers->count++;
        buffer->mapping = mmap(NULL, mapping_bytes(buffers), PROT_READ | PROT_WRITE, MAP_SHARED,
                               buffer->descriptor, 0);
        if (buffer->mapping == MAP_FAILED)
            return false;
    }
    return true;
}

PerfBuffers *perf_buffers_new(GError **error)
{
    g_autoptr(GArray) cpus = perf_online_cpus();
    g_autoptr(PerfBuffers) buffers = g_new0(PerfBuffers, 1);
    buffers->each = g_new0(PerfBuffer, cpus->len);
    for (buffers->bytes = MOST_BYTES_EACH; buffers->bytes >= LEAST_BYTES_EACH;
         buffers->bytes /= 2) {
        if (buffers->bytes * cpus->len > MOST_BYTES_IN_ALL)
            continue;
        GError *failure = NULL;
        if (open_all(buffers, cpus, &failure))
            return g_steal_pointer(&buffers);
        close_all(buffers);
        if (failure) {
            g_propagate_error(error, failure);
            return NULL;
        }
    }
    (void)FAIL(
        error, ERROR_SYSTEM,
        "cannot lock even %d KiB of memory for each CPU's samples; raise `ulimit -l`, or stop "
        "this user's other profilers",
        LEAST_BYTES_EACH >> 10);
    return NULL;
}

void perf_buffers_free(PerfBuffers *buffers)
{
    if (!buffers)
        return;
    close_all(buffers);
    g_free(buffers->each);
    g_free(buffers);
}
