#include "harness/suite/checkout.h"

#include "analyzers/base/error.h"
#include "harness/suite/commit_files.h"
#include "harness/suite/document.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cache holds a folder NAME and a file NAME.lock, whose time is that of the last use. */
#define LOCK_SUFFIX ".lock"

enum {
    CHECKOUTS_KEPT = 8,
    MOST_AT_ONCE = 64, /* of one commit */
    NAME_DIGITS = 12,
};

typedef struct {
    const char *name;
    int64_t used_ns;
} Entry;

/* Follows no link and enters no mount that a workload left behind. */
static void remove_tree(const char *folder)
{
    FTS *walk = fts_open((char *const *)WORDS(folder), FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
        else if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
            chmod(entry->fts_path, S_IRWXU);
    }
    fts_close(walk);
}

/* -1 with EWOULDBLOCK where another process holds it. */
static int try_lock(const char *folder)
{
    g_autofree char *path = g_strconcat(folder, LOCK_SUFFIX, NULL);
    const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return -1;
    struct stat status;
    const bool locked = flock(lock, LOCK_EX | LOCK_NB) == 0;
    /* Its last holder may have evicted it in between. */
    if (locked && fstat(lock, &status) == 0 && status.st_nlink > 0)
        return lock;
    const int cause = locked ? EWOULDBLOCK : errno;
    close(lock);
    errno = cause;
    return -1;
}

/* The caller holds the lock. */
static void discard(const char *folder)
{
    g_autofree char *lock_path = g_strconcat(folder, LOCK_SUFFIX, NULL);
    remove_tree(folder);
    unlink(lock_path);
}

static int latest_first(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

static void evict(const char *cache)
{
    g_auto(GStrv) names = document_list(cache, LOCK_SUFFIX, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_strconcat(cache, "/", *name, LOCK_SUFFIX, NULL);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        const Entry entry = {*name,
                             status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, latest_first);
    for (guint i = CHECKOUTS_KEPT; i < entries->len; i++) {
        g_autofree char *folder =
            g_build_filename(cache, g_array_index(entries, Entry, i).name, NULL);
        const int lock = try_lock(folder);
        if (lock < 0)
            continue;
        discard(folder);
        close(lock);
    }
}

static bool refuse_cache(const char *cache, GError **error)
{
    return FAIL(error, ERROR_SYSTEM,
                "cannot use %s: %s; set XDG_CACHE_HOME to a folder that you can write", cache,
                g_strerror(errno));
}

/* Locks the first folder for this commit that nobody holds. */
static char *claim(const char *cache, const Repository *repository, const char *commit, int *lock)
{
    g_autofree char *owner =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, repository->git_dir, -1);
    for (int slot = 0; slot < MOST_AT_ONCE; slot++) {
        g_autofree char *folder = g_strdup_printf("%s/%.*s-%.*s-%d", cache, NAME_DIGITS, owner,
                                                  NAME_DIGITS, commit, slot);
        *lock = try_lock(folder);
        if (*lock >= 0)
            return g_steal_pointer(&folder);
        if (errno != EWOULDBLOCK)
            break;
    }
    return NULL;
}

/* One that is there is put right, whatever a build or a kill did to it, or else made anew. */
static bool fill(const Repository *repository, const char *commit, const char *folder,
                 GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) &&
        commit_files_write(repository, commit, folder, NULL))
        return true;
    remove_tree(folder);
    if (mkdir(folder, 0777) != 0)
        return refuse_cache(folder, error);
    return commit_files_write(repository, commit, folder, error);
}

Checkout *checkout_open(const Repository *repository, const char *commit, GError **error)
{
    g_autofree char *wanted =
        g_build_filename(g_get_user_cache_dir(), "hotgate", "checkouts", NULL);
    g_autofree char *cache =
        g_mkdir_with_parents(wanted, 0700) == 0 ? realpath(wanted, NULL) : NULL;
    int lock = -1;
    g_autofree char *folder = cache ? claim(cache, repository, commit, &lock) : NULL;
    if (!folder) {
        refuse_cache(wanted, error);
        return NULL;
    }
    g_autoptr(Checkout) checkout = g_new(Checkout, 1);
    *checkout = (Checkout){g_canonicalize_filename(repository->prefix, folder), lock};
    futimens(lock, NULL);
    evict(cache);
    if (fill(repository, commit, folder, error))
        return g_steal_pointer(&checkout);
    discard(folder);
    return NULL;
}

void checkout_free(Checkout *checkout)
{
    if (!checkout)
        return;
    close(checkout->lock);
    g_free(checkout->root);
    g_free(checkout);
}
