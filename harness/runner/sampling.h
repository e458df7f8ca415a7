/* How a workload is sampled. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SAMPLER_IMPORT "import"

/* As a wish, NULL and 0 ask for the default. Strings are owned. */
typedef struct {
    char *sampler; /* a name in the table of samplers, or SAMPLER_IMPORT */
    char *event;
    uint32_t rate_hz;
    bool kernel_visible;
} Sampling;

static inline void sampling_clear(Sampling *sampling)
{
    g_clear_pointer(&sampling->sampler, g_free);
    g_clear_pointer(&sampling->event, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampling, sampling_clear)
