#include "harness/gate/mixups/lookout.h"

#include "harness/gate/mixups/borrowed.h"
#include "harness/suite/document.h"
#include "harness/suite/touched.h"

#include <sys/inotify.h>
#include <unistd.h>

typedef struct {
    char *path; /* in the work tree */
    bool opened_in_work_tree;
    bool opened_in_checkout;
} WatchedFile;

struct Lookout {
    int events; /* an inotify descriptor, or -1 */
    const Repository *repository;
    char *checkout_top;
    GPtrArray *files;  /* WatchedFile * */
    GHashTable *flags; /* from a watch to the bool that it sets */
};

static void free_file(void *element)
{
    WatchedFile *file = element;
    g_free(file->path);
    g_free(file);
}

/* A watch fires once, in the warm-up as a rule, so measured runs do not pay for it. */
static bool watch(Lookout *lookout, const char *path, bool *opened)
{
    const int id = inotify_add_watch(lookout->events, path, IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW);
    if (id >= 0)
        g_hash_table_insert(lookout->flags, GINT_TO_POINTER(id), opened);
    return id >= 0;
}

/* Python opens a module's cached bytecode in place of its source. */
static bool watch_with_bytecode(Lookout *lookout, const char *path, bool *opened)
{
    if (g_str_has_suffix(path, ".py")) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *cache = g_build_filename(folder, "__pycache__", NULL);
        g_autofree char *stem = g_path_get_basename(path);
        stem[strlen(stem) - strlen("py")] = '\0';
        g_auto(GStrv) names = document_list(cache, ".pyc", NULL);
        for (char **name = names; name && *name; name++) {
            g_autofree char *bytecode = g_strconcat(cache, "/", *name, ".pyc", NULL);
            if (g_str_has_prefix(*name, stem) && !watch(lookout, bytecode, opened))
                return false;
        }
    }
    return watch(lookout, path, opened);
}

Lookout *lookout_start(const Repository *repository, const char *base_commit,
                       const char *const roots[SIDE_COUNT])
{
    Lookout *lookout = g_new(Lookout, 1);
    *lookout = (Lookout){inotify_init1(IN_NONBLOCK | IN_CLOEXEC), repository,
                         checkout_top(repository, roots[SIDE_BASE]),
                         g_ptr_array_new_with_free_func(free_file), g_hash_table_new(NULL, NULL)};
    g_autoptr(Repository) new_tree = git_open(roots[SIDE_NEW], NULL);
    g_autoptr(Touched) touched = new_tree ? touched_new(new_tree, base_commit, NULL) : NULL;
    g_autoptr(GPtrArray) paths = touched ? touched_modified_files(touched) : NULL;
    for (guint i = 0; paths && i < paths->len; i++) {
        WatchedFile *file = g_new0(WatchedFile, 1);
        const char *name = (const char *)paths->pdata[i] + strlen(new_tree->top);
        file->path = g_build_filename(repository->top, name, NULL);
        g_ptr_array_add(lookout->files, file);
        g_autofree char *copy = g_build_filename(lookout->checkout_top, name, NULL);
        if (watch_with_bytecode(lookout, copy, &file->opened_in_checkout))
            watch_with_bytecode(lookout, file->path, &file->opened_in_work_tree);
    }
    return lookout;
}

void lookout_free(Lookout *lookout)
{
    if (!lookout)
        return;
    if (lookout->events >= 0)
        close(lookout->events);
    g_free(lookout->checkout_top);
    g_ptr_array_unref(lookout->files);
    g_hash_table_unref(lookout->flags);
    g_free(lookout);
}

/* The events of a watch on a plain file carry no name. */
static void take_events(Lookout *lookout)
{
    struct inotify_event event;
    while (read(lookout->events, &event, sizeof event) == sizeof event) {
        bool *opened = g_hash_table_lookup(lookout->flags, GINT_TO_POINTER(event.wd));
        if (opened && (event.mask & IN_OPEN))
            *opened = true;
    }
}

char *lookout_borrowed(Lookout *lookout, const GPtrArray *base_executed)
{
    take_events(lookout);
    bool ran_its_own = any_is_beneath(base_executed, lookout->checkout_top);
    for (guint i = 0; i < lookout->files->len; i++)
        ran_its_own |= ((const WatchedFile *)lookout->files->pdata[i])->opened_in_checkout;
    for (guint i = 0; i < lookout->files->len; i++) {
        const WatchedFile *file = lookout->files->pdata[i];
        if (file->opened_in_work_tree && !file->opened_in_checkout &&
            (!ran_its_own || is_script(file->path)))
            return g_strdup(file->path + strlen(lookout->repository->top) + 1);
    }
    return NULL;
}
