/* hotgate record: profiles a command or a running process into a file. */
#include "harness/commands/commands.h"

#include "analyzers/base/error.h"
#include "analyzers/formats/native.h"
#include "analyzers/profile/costs.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A check buys evidence with a high rate; a lone profile is better for disturbing less. */
enum {
    GENTLE_RATE_HZ = 4000
};

static bool check_usage(const Options *options, GError **error)
{
    const bool has_command = options->command && options->command[0];
    if (!options->output || !*options->output)
        return FAIL(error, ERROR_INPUT,
                    "record needs a file: hotgate record -o FILE -- COMMAND...");
    if (options->arguments[0] || (!has_command && !options->pid))
        return FAIL(error, ERROR_INPUT,
                    "record needs a command after \"--\": hotgate record -o FILE -- COMMAND...");
    if (options->pid && (has_command || options->runs))
        return FAIL(error, ERROR_INPUT,
                    "--pid watches a running process for --time, so it takes no command or --runs");
    return true;
}

/* The file that is to be replaced: behind a symbolic link, its target. */
static char *writable_target(const char *path, GError **error)
{
    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    struct stat status;
    const bool exists = stat(target, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        (void)FAIL(error, ERROR_INPUT, "cannot write %s: it is not a regular file; give -o one",
                   path);
        return NULL;
    }
    g_autofree char *trial = g_strconcat(target, ".XXXXXX", NULL);
    const int descriptor = exists && access(target, W_OK) != 0 ? -1 : g_mkstemp(trial);
    if (descriptor < 0) {
        (void)FAIL(error, ERROR_SYSTEM, "cannot write %s: %s; give -o another file", path,
                   g_strerror(errno));
        return NULL;
    }
    close(descriptor);
    unlink(trial);
    return g_strdup(target);
}

static bool wants_more(void *context, const Progress *progress)
{
    const Options *options = context;
    if (options->runs)
        return progress->rounds < options->runs;
    return progress->seconds + progress->round_seconds / 2 < options->seconds;
}

static bool measure(const Options *options, Runner *runner, Subject *subject, GError **error)
{
    g_auto(Sampling) sampling = {0};
    if (!runner_choose_sampling(runner, subject->workload, &options->sampling, &sampling, error))
        return false;
    if (!options->sampling.rate_hz)
        sampling.rate_hz = MIN(sampling.rate_hz, (uint32_t)GENTLE_RATE_HZ);
    if (options->pid)
        return runner_attach(runner, subject, &sampling, options->pid, options->seconds, error);
    const Plan plan = {.label = subject->workload->name,
                       .subjects = subject,
                       .subject_count = 1,
                       .sampling = &sampling,
                       .warm_up = options->runs > 1 || (!options->runs && options->seconds > 0),
                       .wants_more = wants_more,
                       .context = (void *)options};
    return runner_measure(runner, &plan, error);
}

static void print_summary(const Profile *profile, const char *path)
{
    const guint runs = profile->runs->len;
    Run sum = {0};
    for (guint i = 0; i < runs; i++)
        run_accumulate(&sum, profile_run(profile, i), 1);
    g_autofree char *safe_path = text_safe(path);
    if (profile->exact) {
        fprintf(stderr, "Wrote %s: %u run%s, exact counts of %s\n", safe_path, runs,
                runs == 1 ? "" : "s", profile->event);
        return;
    }
    g_autofree char *lost = sum.lost > 0 ? g_strdup_printf(" (%.0f lost)", sum.lost) : NULL;
    fprintf(stderr, "Wrote %s: %u run%s of %s, %.0f samples of %s%s%s\n", safe_path, runs,
            runs == 1 ? "" : "s", figure_cost(sum.wall_ns / runs, UNIT_NANOSECONDS).text,
            sum.samples, profile->event, lost ? lost : "", sum.throttled > 0 ? ", throttled" : "");
}

Verdict command_record(const Options *options, Runner *runner, GError **error)
{
    if (!check_usage(options, error))
        return VERDICT_ERROR;
    g_autofree char *target = writable_target(options->output, error);
    if (!target)
        return VERDICT_ERROR;

    const char *const no_command[] = {NULL};
    g_autoptr(Workload) workload =
        workload_new("record", options->pid ? no_command : (const char *const *)options->command);
    Subject subject = {.workload = workload, .root = "."};
    const bool measured = measure(options, runner, &subject, error);
    g_autoptr(Profile) profile = subject.profile;
    g_clear_pointer(&subject.executed, g_ptr_array_unref);
    if (!measured || !native_write(profile, target, error))
        return VERDICT_ERROR;
    print_summary(profile, options->output);
    return VERDICT_PASS;
}
