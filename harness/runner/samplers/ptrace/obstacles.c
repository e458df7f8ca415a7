#include "harness/runner/samplers/ptrace/obstacles.h"

#include "analyzers/base/error.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/ptrace/redo.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define USE_PERF "allow perf events, as `hotgate record --sampler perf` explains"

static bool refuse(int number, GError **error)
{
    const int64_t scope = procfs_kernel_setting("yama/ptrace_scope", 0);
    if (scope > 1)
        return FAIL(error, ERROR_UNAVAILABLE, "ptrace is not allowed here; %s",
                    scope == 2 ? "to allow it, run: sudo sysctl kernel.yama.ptrace_scope=1"
                               : "kernel.yama.ptrace_scope is 3, which lasts until a reboot");
    return FAIL(error, ERROR_UNAVAILABLE,
                "ptrace is refused here (%s); run hotgate outside any debugger or tracer, and in a "
                "container use: docker run --cap-add SYS_PTRACE",
                g_strerror(number));
}

/* Returns 0 or an errno. */
static int trace_a_child(void)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (getppid() == parent)
            pause();
        _exit(0);
    }
    pid_t copy;
    const bool works =
        ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0 &&
        procfs_read_memory(child, (uint64_t)&parent, &copy, sizeof copy) == sizeof copy;
    const int refusal = works ? 0 : errno;
    kill(child, SIGKILL);
    for (int status; waitpid(child, &status, 0) == child && WIFSTOPPED(status);)
        ;
    return refusal;
}

bool obstacle_check_machine(GError **error)
{
    if (!REDO_IS_POSSIBLE)
        return FAIL(error, ERROR_UNAVAILABLE, "the ptrace sampler works only on x86-64");
    char text[96];
    if (!procfs_read(text, sizeof text, "/proc/self/stat") || strtol(text, NULL, 10) != getpid())
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the ptrace sampler needs the /proc of its own PID namespace; mount that, as "
                    "`unshare --mount-proc` does");
    if (!procfs_read(text, sizeof text, "/proc/self/schedstat") || g_str_equal(text, "0 0 0\n"))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the ptrace sampler needs /proc/PID/schedstat; use a kernel that was built "
                    "with CONFIG_SCHED_INFO");
    const int refusal = trace_a_child();
    return !refusal || refuse(refusal, error);
}

bool obstacle_to_seizing(const Trial *trial, int number, GError **error)
{
    if (!trial->attached)
        return refuse(number, error);
    if (number == ESRCH || procfs_has_ended(trial->pid))
        return FAIL(error, ERROR_INPUT, "there is no running process %d; check the id", trial->pid);
    return FAIL(error, ERROR_SYSTEM,
                "not allowed to trace process %d; end any debugger that holds it, and run as %s",
                trial->pid,
                procfs_kernel_setting("yama/ptrace_scope", 0) == 1
                    ? "root, or as its owner after: sudo sysctl kernel.yama.ptrace_scope=0"
                    : "its owner or as root");
}

/* What the file grants and the process did not get, or NULL. */
static const char *denied_privilege(const Reading *process, const char *file)
{
    struct stat status;
    struct statvfs mount;
    if (!process->may_gain_privileges || stat(file, &status) != 0 || statvfs(file, &mount) != 0 ||
        mount.f_flag & ST_NOSUID)
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != process->user)
        return "is setuid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != process->group)
        return "is setgid";
    if (!process->has_capabilities && getxattr(file, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

bool obstacle_check_program(const Reading *process, GHashTable *programs, GError **error)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process->pid);
    char *path = g_file_read_link(link, NULL);
    if (!path)
        return true;
    g_hash_table_add(programs, path);
    const char *denied = denied_privilege(process, link);
    return !denied || FAIL(error, ERROR_WORKLOAD,
                           "%s %s, and would run without its privileges under the ptrace sampler; "
                           "move it to \"setup\" or \"prepare\", run hotgate as root, or " USE_PERF,
                           path, denied);
}

static gboolean imports_ptrace(void *path, void *value G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    static const char symbol[] = "\0ptrace";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), symbol,
                          sizeof symbol);
}

char *obstacle_behind_failure(const char *report, GHashTable *programs)
{
    const char *output = strchr(report, '\n');
    if (output && strstr(output, "LeakSanitizer has encountered a fatal error"))
        return g_strdup("LeakSanitizer cannot work under the ptrace sampler; set "
                        "LSAN_OPTIONS=detect_leaks=0 for the workload, or " USE_PERF);
    const char *program = g_hash_table_find(programs, imports_ptrace, NULL);
    if (!program && !(output && g_regex_match_simple("\\bptrace ?[(:]|\\bPTRACE_", output, 0, 0)))
        return NULL;
    return g_strdup_printf("%s uses ptrace, which fails on processes that the ptrace sampler "
                           "holds; if that is the cause, " USE_PERF,
                           program ? program : "The workload");
}
