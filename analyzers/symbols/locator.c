#include "analyzers/symbols/locator.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum {
    LARGEST_COPY = 8 << 20,
    COPY_BUDGET = 64 << 20,
    SHORT_ID_SIZES = 4, /* ids come in multiples of this */
};

Locator locator_make(bool live, const char *symfs)
{
    return (Locator){live, g_strdup(symfs), COPY_BUDGET};
}

static GPtrArray *new_paths(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Adds a path under symfs and as it is. Takes the string. */
static void add_rooted(const Locator *locator, GPtrArray *paths, char *path)
{
    if (locator->symfs)
        g_ptr_array_add(paths, g_build_filename(locator->symfs, path, NULL));
    g_ptr_array_add(paths, path);
}

static void add_by_id(GPtrArray *paths, const char *root, BuildId id, const char *suffix)
{
    static const uint8_t zeros[SHORT_ID_SIZES];
    while (id.size > 0) {
        g_autofree char *text = build_id_text(id);
        g_ptr_array_add(paths,
                        g_strdup_printf("%s/.build-id/%.2s/%s%s", root, text, text + 2, suffix));
        if (id.size <= sizeof zeros || id.size > sizeof id.bytes ||
            memcmp(id.bytes + id.size - sizeof zeros, zeros, sizeof zeros) != 0)
            break;
        id.size -= SHORT_ID_SIZES; /* it may have been padded */
    }
}

/* `entry` is a file's name within a folder of perf's cache. */
static void add_cached(const Locator *locator, GPtrArray *paths, BuildId id, const char *entry)
{
    g_autofree char *home = g_build_filename(g_get_home_dir(), ".debug", NULL);
    const char *chosen = g_getenv("PERF_BUILDID_DIR");
    if (locator->symfs) {
        g_autofree char *archive = g_build_filename(locator->symfs, ".debug", NULL);
        add_by_id(paths, locator->symfs, id, entry);
        add_by_id(paths, archive, id, entry);
    }
    add_by_id(paths, chosen ? chosen : home, id, entry);
}

static void add_debug_by_id(const Locator *locator, GPtrArray *paths, BuildId id)
{
    if (locator->symfs) {
        g_autofree char *root = g_build_filename(locator->symfs, DEBUG_ROOT, NULL);
        add_by_id(paths, root, id, ".debug");
        add_by_id(paths, locator->symfs, id, ".debug");
    }
    add_by_id(paths, DEBUG_ROOT, id, ".debug");
}

static Image *first_with_id(const GPtrArray *paths, BuildId id)
{
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(Image) image = image_open(paths->pdata[i], false);
        if (image && build_id_matches(image->build_id, id))
            return g_steal_pointer(&image);
    }
    return NULL;
}

static bool has_generation(const char *path, uint64_t generation)
{
    long found = 0;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool known = descriptor >= 0 && ioctl(descriptor, FS_IOC_GETVERSION, &found) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return !known || (uint32_t)found == (uint32_t)generation;
}

static bool is_mapped_inode(const BinaryRef *ref, const char *path, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_ino == ref->inode &&
           (ref->generation == 0 || has_generation(path, ref->generation));
}

/* Whether the file at a mapping's own path may be taken for it, though no inode says so. An
 * overlay can number a file differently in a mapping and in stat. */
static bool is_trusted_by_path(const Locator *locator, const BinaryRef *ref, const char *path)
{
    struct statfs system;
    return locator->live && g_str_has_suffix(path, ref->path) &&
           (ref->inode == 0 ||
            (statfs(path, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC));
}

/* Builds and scripts overwrite their programs in place; package managers do not. */
static Image *open_safely(Locator *locator, const char *path, size_t size)
{
    const bool copy = locator->live && size <= MIN(LARGEST_COPY, locator->copy_budget) &&
                      !g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/lib");
    Image *image = image_open(path, copy);
    if (image && copy)
        locator->copy_budget -= size;
    return image;
}

static Image *open_if_mapped(Locator *locator, const BinaryRef *ref, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (ref->build_id.size == 0 && !is_mapped_inode(ref, path, &status) &&
        !is_trusted_by_path(locator, ref, path))
        return NULL;
    g_autoptr(Image) image = open_safely(locator, path, (size_t)status.st_size);
    if (image && ref->build_id.size > 0 && !build_id_matches(image->build_id, ref->build_id))
        return NULL;
    return g_steal_pointer(&image);
}

/* The links in a folder of /proc that lead to the mapped file, even if it is deleted. */
static void add_links(GPtrArray *paths, const BinaryRef *ref, const char *kind, const char *path)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/%s", ref->pid, kind);
    g_autoptr(GDir) links = g_dir_open(folder, 0, NULL);
    for (const char *name; links && (name = g_dir_read_name(links));) {
        g_autofree char *link = g_build_filename(folder, name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);
        if (target && g_str_has_prefix(target, path))
            g_ptr_array_add(paths, g_steal_pointer(&link));
    }
}

static Image *open_through_process(Locator *locator, const BinaryRef *ref, const char *path)
{
    g_autoptr(GPtrArray) paths = new_paths();
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/root%s", ref->pid, path));
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/exe", ref->pid));
    add_links(paths, ref, "map_files", path);
    add_links(paths, ref, "fd", path);
    Image *image = NULL;
    for (unsigned i = 0; !image && i < paths->len; i++)
        image = open_if_mapped(locator, ref, paths->pdata[i]);
    return image;
}

static Image *open_under_symfs(const Locator *locator, const BinaryRef *ref, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GPtrArray) paths = new_paths();
    g_ptr_array_add(paths, g_build_filename(locator->symfs, path, NULL));
    g_ptr_array_add(paths, g_build_filename(locator->symfs, name, NULL));
    /* With nothing to check, the user's word that this is the recorded system is taken. */
    return ref->build_id.size > 0 ? first_with_id(paths, ref->build_id)
                                  : image_open(paths->pdata[0], false);
}

Image *locator_binary(Locator *locator, const BinaryRef *ref, const char *path)
{
    Image *image = locator->symfs ? open_under_symfs(locator, ref, path) : NULL;
    if (!image)
        image = open_if_mapped(locator, ref, path);
    if (!image && locator->live && ref->pid > 0)
        image = open_through_process(locator, ref, path);
    if (image)
        return image;
    g_autoptr(GPtrArray) paths = new_paths();
    add_cached(locator, paths, ref->build_id, "/elf");
    add_cached(locator, paths, ref->build_id, "");
    return first_with_id(paths, ref->build_id);
}

Image *locator_vdso(const Locator *locator, const BinaryRef *ref)
{
    g_autoptr(Image) own = strcmp(ref->path, "[vdso]") == 0 ? image_of_own_vdso() : NULL;
    if (own &&
        (ref->build_id.size > 0 ? build_id_matches(own->build_id, ref->build_id) : locator->live))
        return g_steal_pointer(&own);
    g_autoptr(GPtrArray) paths = new_paths();
    add_cached(locator, paths, ref->build_id, "/vdso");
    return first_with_id(paths, ref->build_id);
}

static bool is_debug_file_of(const Image *debug, const Image *binary, uint32_t checksum)
{
    if (!image_section(debug, ".symtab", NULL) && !image_debug_section(debug, "info"))
        return false;
    if (binary->build_id.size > 0)
        return build_id_matches(debug->build_id, binary->build_id);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(debug->bytes, &size);
    return crc32_z(0, bytes, size) == checksum;
}

Image *locator_debug_file(const Locator *locator, const Image *binary, const char *path)
{
    g_autoptr(GPtrArray) paths = new_paths();
    add_debug_by_id(locator, paths, binary->build_id);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    if (link) {
        g_autofree char *folder = g_path_get_dirname(path);
        add_rooted(locator, paths, g_build_filename(folder, link, NULL));
        add_rooted(locator, paths, g_build_filename(folder, ".debug", link, NULL));
        add_rooted(locator, paths, g_build_filename(DEBUG_ROOT, folder, link, NULL));
    }
    if (!locator->live)
        add_cached(locator, paths, binary->build_id, "/debug");
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(Image) debug = image_open(paths->pdata[i], false);
        if (debug && is_debug_file_of(debug, binary, checksum))
            return g_steal_pointer(&debug);
    }
    return NULL;
}

Image *locator_shared_debug_file(const Locator *locator, const Image *debug)
{
    /* The section holds a path, a NUL and a build id. */
    const Elf_Data *link = image_section(debug, ".gnu_debugaltlink", NULL);
    const char *end = link ? memchr(link->d_buf, '\0', link->d_size) : NULL;
    if (!end)
        return NULL;
    const char *name = link->d_buf;
    const BuildId id = build_id_from_bytes(end + 1, link->d_size - (size_t)(end + 1 - name));

    g_autoptr(GPtrArray) paths = new_paths();
    add_debug_by_id(locator, paths, id);
    g_autofree char *real = debug->path ? realpath(debug->path, NULL) : NULL;
    if (g_path_is_absolute(name)) {
        add_rooted(locator, paths, g_strdup(name));
    } else if (real) {
        g_autofree char *folder = g_path_get_dirname(real);
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    return first_with_id(paths, id);
}

char *locator_kallsyms(const Locator *locator, BuildId id)
{
    if (id.size > 0 ? build_id_matches(id, build_id_of_running_kernel()) : locator->live)
        return g_strdup(RUNNING_KALLSYMS);
    g_autoptr(GPtrArray) paths = new_paths();
    add_cached(locator, paths, id, "/kallsyms");
    for (unsigned i = 0; i < paths->len; i++)
        if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            return g_strdup(paths->pdata[i]);
    return NULL;
}
