#include "harness/runner/procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PATH_SIZE = 256
};

bool procfs_read(char *buffer, size_t size, const char *path_format, ...)
{
    char path[PATH_SIZE];
    va_list arguments;
    va_start(arguments, path_format);
    g_vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    buffer[0] = '\0';
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, buffer, size - 1);
    close(file);
    buffer[MAX(length, 0)] = '\0';
    return length > 0;
}

GArray *procfs_ids(const char *path_format, ...)
{
    char path[PATH_SIZE];
    va_list arguments;
    va_start(arguments, path_format);
    g_vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        const int32_t id = (int32_t)strtol(name, NULL, 10);
        if (id > 0)
            g_array_append_val(ids, id);
    }
    return ids;
}

int32_t procfs_parent(int32_t pid)
{
    char text[256];
    if (!procfs_read(text, sizeof text, "/proc/%d/stat", pid))
        return 0;
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *name_end = strrchr(text, ')');
    const size_t skip = strlen(") S ");
    return name_end && strlen(name_end) > skip ? (int32_t)strtol(name_end + skip, NULL, 10) : 0;
}

bool procfs_has_ended(int32_t pid)
{
    char text[4096];
    return !procfs_read(text, sizeof text, "/proc/%d/status", pid) ||
           (strstr(text, "\nState:\tZ") && strstr(text, "\nThreads:\t1\n"));
}

uint64_t procfs_queued_ns(int32_t tid)
{
    char text[96];
    if (!procfs_read(text, sizeof text, "/proc/%d/schedstat", tid))
        return 0;
    const char *second_field = strchr(text, ' ');
    return second_field ? strtoull(second_field, NULL, 10) : 0;
}

char procfs_state(int32_t tid)
{
    char text[256];
    procfs_read(text, sizeof text, "/proc/%d/status", tid);
    const char *line = strstr(text, "\nState:\t");
    return *(line ? line + strlen("\nState:\t") : "");
}

char *procfs_maps(int32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && *text ? g_steal_pointer(&text) : NULL;
}

size_t procfs_read_memory(int32_t tid, uint64_t address, void *bytes, size_t size)
{
    const struct iovec here = {bytes, size};
    const struct iovec there = {GSIZE_TO_POINTER(address), size};
    const ssize_t length = process_vm_readv(tid, &here, 1, &there, 1, 0);
    return (size_t)MAX(length, 0);
}

int64_t procfs_kernel_setting(const char *name, int64_t otherwise)
{
    char text[32];
    return procfs_read(text, sizeof text, "/proc/sys/kernel/%s", name) ? strtoll(text, NULL, 10)
                                                                       : otherwise;
}
