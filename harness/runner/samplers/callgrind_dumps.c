#include "harness/runner/samplers/callgrind_dumps.h"

#include "analyzers/base/error.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct Dumps {
    const char *folder;
    int changes; /* an inotify descriptor */
    uint32_t secured;
    bool overwritten;
};

Dumps *dumps_new(const char *folder, GError **error)
{
    Dumps *dumps = g_new(Dumps, 1);
    *dumps = (Dumps){.folder = folder, .changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    /* Without the opens between them, two closes of one name would be reported as one. */
    if (dumps->changes >= 0 &&
        inotify_add_watch(dumps->changes, dumps->folder, IN_OPEN | IN_CLOSE_WRITE) >= 0)
        return dumps;
    (void)FAIL(error, ERROR_SYSTEM,
               "cannot watch %s: %s; run: sudo sysctl fs.inotify.max_user_instances=1024",
               dumps->folder, g_strerror(errno));
    dumps_free(dumps);
    return NULL;
}

static GPtrArray *list_files(const Dumps *dumps)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(dumps->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(paths, g_build_filename(dumps->folder, name, NULL));
    return paths;
}

void dumps_free(Dumps *dumps)
{
    if (!dumps)
        return;
    if (dumps->changes >= 0)
        close(dumps->changes);
    g_autoptr(GPtrArray) paths = list_files(dumps);
    for (guint i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
    g_free(dumps);
}

char *dumps_option(const Dumps *dumps)
{
    g_autoptr(GString) folder = g_string_new(dumps->folder);
    g_string_replace(folder, "%", "%%", 0);
    return g_strconcat("--callgrind-out-file=", folder->str, "/%p", NULL);
}

int dumps_descriptor(const Dumps *dumps)
{
    return dumps->changes;
}

static void secure(Dumps *dumps, const char *path)
{
    g_autofree char *safe = g_strdup_printf("%s/part-%u", dumps->folder, dumps->secured++);
    dumps->overwritten |= rename(path, safe) != 0;
}

void dumps_secure(Dumps *dumps)
{
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t size; (size = read(dumps->changes, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *change = (const struct inotify_event *)at;
            at += sizeof *change + change->len;
            dumps->overwritten |= (change->mask & IN_Q_OVERFLOW) != 0;
            if (!(change->mask & IN_CLOSE_WRITE) || !strchr(change->name, '.'))
                continue;
            g_autofree char *path = g_build_filename(dumps->folder, change->name, NULL);
            secure(dumps, path);
        }
    }
}

static int by_number(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

char **dumps_finish(Dumps *dumps, GError **error)
{
    dumps_secure(dumps);
    g_autoptr(GPtrArray) paths = list_files(dumps);
    bool killed = paths->len == 0;
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        killed |= stat(paths->pdata[i], &status) != 0 || status.st_size == 0;
    }
    if (killed || dumps->overwritten) {
        (void)FAIL(error, ERROR_WORKLOAD, "%s",
                   killed ? "a process was killed before valgrind could write its counts; let the "
                            "command wait for all its processes, and end them with SIGTERM"
                          : "valgrind overwrote counts before they could be read, as this machine "
                            "is very busy; try again");
        return NULL;
    }
    g_ptr_array_sort(paths, by_number);
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&paths), FALSE);
}
