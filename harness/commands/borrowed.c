#include "harness/commands/borrowed.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_beneath(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool is_script(const char *path)
{
    for (const char *const *suffix =
             WORDS(".py", ".sh", ".js", ".mjs", ".lua", ".rb", ".pl", ".php", ".jar");
         *suffix; suffix++)
        if (g_str_has_suffix(path, *suffix))
            return true;
    return is_program(path);
}

static const char *variable(const Workload *workload, const char *name)
{
    const char *value = g_environ_getenv(workload->env, name);
    value = value ? value : g_getenv(name);
    return value ? value : "";
}

/* A relative path leads into the checkout, as it should. */
static void add_absolute(GPtrArray *paths, const char *path)
{
    char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
    if (real)
        g_ptr_array_add(paths, real);
}

static char *find_in_path(const Workload *workload, const char *word)
{
    g_auto(GStrv) folders = g_strsplit(variable(workload, "PATH"), ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, word, NULL);
        if (is_program(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* An interpreter reads its script, so the kernel does not report it as code. */
static void add_scripts(const Workload *workload, const char *const *words, GPtrArray *paths)
{
    for (const char *const *word = words; *word; word++) {
        g_autofree char *found =
            strchr(*word, '/') ? g_strdup(*word) : find_in_path(workload, *word);
        if (found && is_script(found))
            add_absolute(paths, found);
    }
}

/* Nor the modules that it finds through a variable. */
static void add_module_folders(const Workload *workload, const char *program, GPtrArray *paths)
{
    static const char *const SEARCHES[][2] = {{"python", "PYTHONPATH"},
                                              {"node", "NODE_PATH"},
                                              {"java", "CLASSPATH"},
                                              {"perl", "PERL5LIB"},
                                              {"ruby", "RUBYLIB"}};
    g_autofree char *name = g_path_get_basename(program);
    for (size_t i = 0; i < G_N_ELEMENTS(SEARCHES); i++) {
        if (!g_str_has_prefix(name, SEARCHES[i][0]))
            continue;
        g_auto(GStrv) folders = g_strsplit(variable(workload, SEARCHES[i][1]), ":", -1);
        for (char **folder = folders; *folder; folder++)
            add_absolute(paths, *folder);
    }
}

static GPtrArray *code_paths(const Workload *workload, const GPtrArray *executed)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; executed && i < executed->len; i++) {
        g_ptr_array_add(paths, g_strdup(executed->pdata[i]));
        add_module_folders(workload, executed->pdata[i], paths);
    }
    g_autofree char *line = g_strjoinv(" ", workload->command);
    g_auto(GStrv) words = g_strsplit_set(line, " \t\n'\";|&()<>=", -1);
    add_scripts(workload, (const char *const *)workload->command, paths);
    add_scripts(workload, (const char *const *)words, paths);
    return paths;
}

char *borrowed_program(const Repository *repository, const char *checkout_root,
                       const Workload *workload, const GPtrArray *executed)
{
    g_autoptr(GPtrArray) paths = code_paths(workload, executed);
    /* The cache may itself lie within the work tree. */
    g_autofree char *real_root = realpath(checkout_root, NULL);
    const char *root = real_root ? real_root : checkout_root;
    g_autofree char *top =
        g_strndup(root, strlen(root) - MIN(strlen(repository->prefix), strlen(root)));
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_equal(path, repository->top))
            return g_strdup("modules");
        if (is_beneath(path, repository->top) && !is_beneath(path, top))
            return g_strdup(path + strlen(repository->top) + 1);
    }
    return NULL;
}

static bool was_written(const char *path, int64_t from, int64_t until)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const int64_t time =
        status.st_ctim.tv_sec * (int64_t)G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
    return from <= time && time <= until;
}

char *shared_program(const char *checkout_root, const GPtrArray *base_executed,
                     const GPtrArray *new_executed, int64_t from, int64_t until)
{
    /* Next time, both builds may find it up to date and write nothing. */
    g_autofree char *record = g_build_filename(checkout_root, ".hotgate-shared", NULL);
    g_autofree char *known = NULL;
    g_file_get_contents(record, &known, NULL, NULL);
    const char *shared = NULL;
    for (guint i = 0; base_executed && new_executed && i < base_executed->len; i++) {
        const char *path = base_executed->pdata[i];
        if (is_beneath(path, checkout_root))
            return NULL;
        if ((was_written(path, from, until) || g_strcmp0(path, known) == 0) &&
            g_ptr_array_find_with_equal_func((GPtrArray *)new_executed, path, g_str_equal, NULL))
            shared = path;
    }
    if (shared)
        g_file_set_contents(record, shared, -1, NULL);
    return g_strdup(shared);
}
