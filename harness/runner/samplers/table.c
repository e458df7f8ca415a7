#include "harness/runner/samplers/sampler.h"

#include "analyzers/base/error.h"
#include "harness/runner/samplers/callgrind.h"
#include "harness/runner/samplers/perf.h"
#include "harness/runner/samplers/ptrace/ptrace.h"
#include "harness/runner/waiting/waiting.h"

static const Sampler samplers[] = {
    {"perf", .automatic = true, .choose = perf_choose,
     .collectors = {&perf_collector, &waiting_collector}},
    {"ptrace", .automatic = true, .choose = ptrace_choose,
     .collectors = {&ptrace_collector, &waiting_collector}},
    {"callgrind", .exact = true, .choose = callgrind_choose, .collectors = {&callgrind_collector}},
    {0},
};

const Sampler *sampler_table(void)
{
    return samplers;
}

const Sampler *sampler_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new("auto");
    for (const Sampler *sampler = samplers; sampler->name; sampler++) {
        if (g_str_equal(sampler->name, name))
            return sampler;
        g_string_append_printf(names, ", %s", sampler->name);
    }
    (void)FAIL(error, ERROR_INPUT, "there is no sampler \"%s\"; choose from %s", name, names->str);
    return NULL;
}

static bool try_sampler(const Sampler *sampler, const Workload *workload, const Sampling *wish,
                        Sampling *chosen, GError **error)
{
    g_auto(Sampling) settled = {.sampler = g_strdup(sampler->name)};
    if (!sampler->choose(workload, wish, &settled, error))
        return false;
    *chosen = settled;
    settled = (Sampling){0};
    return true;
}

bool sampler_choose(const Workload *workload, const Sampling *wish, Sampling *chosen,
                    char **refusal, GError **error)
{
    if (wish->sampler && !g_str_equal(wish->sampler, "auto")) {
        const Sampler *named = sampler_find(wish->sampler, error);
        return named && try_sampler(named, workload, wish, chosen, error);
    }
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (const Sampler *sampler = samplers; sampler->name; sampler++) {
        if (!sampler->automatic)
            continue;
        g_autoptr(GError) failure = NULL;
        if (try_sampler(sampler, workload, wish, chosen, &failure)) {
            *refusal = reasons->len ? g_strdup(reasons->str) : NULL;
            return true;
        }
        if (failure->code != ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        g_string_append_printf(reasons, "%s%s", reasons->len ? "\nand " : "", failure->message);
    }
    return FAIL(error, ERROR_UNAVAILABLE, "%s", reasons->str);
}

const char *sampler_unit(const char *event)
{
    return g_str_has_suffix(event, "-clock") || g_str_equal(event, EVENT_WALL) ? UNIT_NANOSECONDS
                                                                               : UNIT_COUNT;
}
