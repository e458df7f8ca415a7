#include "harness/runner/kernel_cache.h"

#include "harness/runner/procfs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "kernel-"

static char *cache_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "hotgate", NULL);
}

/* A line of /proc/modules is "name size users dependants state address". */
static char *current_name(void)
{
    char boot[64];
    if (!procfs_read(boot, sizeof boot, "/proc/sys/kernel/random/boot_id"))
        return NULL;
    g_autoptr(GString) key = g_string_new(boot);
    g_autofree char *modules = NULL;
    g_file_get_contents("/proc/modules", &modules, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(modules ? modules : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (g_strv_length(fields) >= 6)
            g_string_append_printf(key, "%s %s %s\n", fields[0], fields[1], fields[5]);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
    return g_strdup_printf(PREFIX "%.32s", digest);
}

/* Tables are replaced and never rewritten, so a mapping stays whole. */
static GBytes *map_private_file(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    const bool private = fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
                         !(status.st_mode & (S_IRWXG | S_IRWXO));
    g_autoptr(GMappedFile) file =
        private ? g_mapped_file_new_from_fd(descriptor, FALSE, NULL) : NULL;
    close(descriptor);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

char *kernel_cache_load(BinaryStore *store)
{
    char *name = current_name();
    if (!name)
        return NULL;
    g_autofree char *folder = cache_folder();
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) table = map_private_file(path);
    if (table)
        binary_store_use_kernel_table(store, table);
    return name;
}

/* Under sudo the cache may be another user's, who could not use a folder that root made there,
 * and must not be handed the kernel's addresses. */
static bool would_be_ours(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_uid == geteuid();
    g_autofree char *parent = g_path_get_dirname(path);
    return !g_str_equal(parent, path) && would_be_ours(parent);
}

static void remove_tables(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, PREFIX))
            unlink(path);
    }
}

void kernel_cache_save(BinaryStore *store, const char *name)
{
    g_autofree char *folder = cache_folder();
    g_autoptr(GBytes) table =
        name && would_be_ours(folder) ? binary_store_make_kernel_table(store) : NULL;
    g_autofree char *now = table ? current_name() : NULL;
    if (!now || !g_str_equal(now, name) || g_mkdir_with_parents(folder, 0700) != 0)
        return;
    remove_tables(folder);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_file_set_contents_full(path, g_bytes_get_data(table, NULL), (gssize)g_bytes_get_size(table),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}
