/* The names that perf gives to events for which a file has none. */
#include "analyzers/formats/perf_data_header.h"

#include <inttypes.h>

static const char *const hardware[] = {"cycles",
                                       "instructions",
                                       "cache-references",
                                       "cache-misses",
                                       "branches",
                                       "branch-misses",
                                       "bus-cycles",
                                       "stalled-cycles-frontend",
                                       "stalled-cycles-backend",
                                       "ref-cycles"};

static const char *const software[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};

static bool append_cache_event(GString *name, uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const accesses[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    const uint8_t cache = (uint8_t)config;
    const uint8_t access = (uint8_t)(config >> 8);
    const uint8_t result = (uint8_t)(config >> 16);
    if (cache >= G_N_ELEMENTS(caches) || access >= G_N_ELEMENTS(accesses) || result > 1)
        return false;
    g_string_append_printf(name, "%s-%s", caches[cache], accesses[access][result]);
    return true;
}

static void append_event(GString *name, uint32_t type, uint64_t config)
{
    const uint32_t generic = (uint32_t)config; /* a hybrid processor's PMU is in the upper half */
    if (type == PERF_TYPE_HARDWARE && generic < G_N_ELEMENTS(hardware))
        g_string_append(name, hardware[generic]);
    else if (type == PERF_TYPE_SOFTWARE && config < G_N_ELEMENTS(software))
        g_string_append(name, software[config]);
    else if (type == PERF_TYPE_RAW)
        g_string_append_printf(name, "raw 0x%" PRIx64, config);
    else if (type != PERF_TYPE_HW_CACHE || !append_cache_event(name, config))
        g_string_append_printf(name, "%" PRIu32 "/config=0x%" PRIx64 "/", type, config);
}

static void append_modifiers(GString *name, const struct perf_event_attr *event)
{
    const bool narrowed = event->exclude_kernel || event->exclude_user || event->exclude_hv;
    /* perf leaves guests out unless another modifier is given, and names only what is unusual. */
    const bool modified = narrowed || event->precise_ip > 0;
    const bool names_machine = event->exclude_host || event->exclude_guest == modified;
    g_string_append_printf(name, ":%s%s%s%.*s%s%s", narrowed && !event->exclude_kernel ? "k" : "",
                           narrowed && !event->exclude_user ? "u" : "",
                           narrowed && !event->exclude_hv ? "h" : "", (int)event->precise_ip, "ppp",
                           names_machine && !event->exclude_host ? "H" : "",
                           names_machine && !event->exclude_guest ? "G" : "");
    if (g_str_has_suffix(name->str, ":"))
        g_string_truncate(name, name->len - 1);
}

char *perf_data_event_name(const PerfDataHeader *header, uint32_t event)
{
    if (header->event_names->pdata[event])
        return g_strdup(header->event_names->pdata[event]);
    const struct perf_event_attr *attributes = perf_decoder_event(header->decoder, event);
    GString *name = g_string_new(NULL);
    append_event(name, attributes->type, attributes->config);
    append_modifiers(name, attributes);
    return g_string_free(name, FALSE);
}
