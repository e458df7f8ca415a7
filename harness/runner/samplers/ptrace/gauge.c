#include "harness/runner/samplers/ptrace/gauge.h"

#include "harness/runner/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define IGNORED_BY_DEFAULT                                                                         \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))

static int open_file(int32_t tid, const char *name)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

Gauge gauge_open(int32_t tid)
{
    return (Gauge){open_file(tid, "schedstat"), open_file(tid, "status")};
}

void gauge_close(Gauge *gauge)
{
    close(gauge->schedstat);
    close(gauge->status);
}

static bool read_text(int file, char *text, size_t size)
{
    const ssize_t length = pread(file, text, size - 1, 0);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

bool gauge_read_times(const Gauge *gauge, Reading *reading)
{
    char text[96];
    reading->at = clock_now();
    if (!read_text(gauge->schedstat, text, sizeof text))
        return false;
    char *rest = text;
    reading->cpu_ns = strtoull(rest, &rest, 10);
    reading->queued_ns = strtoull(rest, &rest, 10);
    reading->turns = strtoull(rest, &rest, 10);
    return true;
}

static const char *field(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

static uint64_t number(const char *text, const char *label, int base)
{
    return strtoull(field(text, label), NULL, base);
}

static uint32_t effective_id(const char *text, const char *label)
{
    return (uint32_t)number(field(text, label), "\t", 10);
}

bool gauge_read_status(const Gauge *gauge, Reading *reading)
{
    char text[16384];
    if (!read_text(gauge->status, text, sizeof text))
        return false;
    const char *name = field(text, "Name:\t");
    g_strlcpy(reading->name, name, MIN(sizeof reading->name, strcspn(name, "\n") + 1));
    reading->state = *field(text, "\nState:\t");
    reading->pid = (int32_t)number(text, "\nTgid:", 10);
    reading->parent = (int32_t)number(text, "\nPPid:", 10);
    reading->user = effective_id(text, "\nUid:\t");
    reading->group = effective_id(text, "\nGid:\t");
    const char *rest = field(text, "\nSigBlk:");
    reading->ignored_signals =
        number(rest, "\nSigIgn:", 16) | (IGNORED_BY_DEFAULT & ~number(rest, "\nSigCgt:", 16));
    reading->has_capabilities = number(rest, "\nCapPrm:", 16) != 0;
    reading->may_gain_privileges = !number(rest, "\nNoNewPrivs:", 10);
    reading->sleeps = number(rest, "\nvoluntary_ctxt_switches:", 10);
    reading->preemptions = number(rest, "\nnonvoluntary_ctxt_switches:", 10);
    return true;
}
