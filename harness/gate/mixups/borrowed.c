#include "harness/gate/mixups/borrowed.h"

#include "analyzers/base/paths.h"

#include <stdlib.h>
#include <sys/stat.h>

bool any_is_beneath(const GPtrArray *paths, const char *folder)
{
    for (guint i = 0; paths && i < paths->len; i++)
        if (path_beneath(paths->pdata[i], folder))
            return true;
    return false;
}

static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool is_script(const char *path)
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

/* The kernel does not report as code the modules that an interpreter finds through a variable. */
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

/* The words of the command, and of the shell lines in it, without their quotes. */
static GPtrArray *words_of(const Workload *workload)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **word = workload->command; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_autoptr(GRegex) shell_word =
        g_regex_new("(?:'[^']*'|\"[^\"]*\"|\\\\.|[^\\s'\";|&()<>=])++", G_REGEX_RAW, 0, NULL);
    for (char **line = workload->command; *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(shell_word, *line, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *word = g_match_info_fetch(match, 0);
            char *plain = g_shell_unquote(word, NULL);
            if (plain)
                g_ptr_array_add(words, plain);
        }
    }
    return words;
}

/* Puts in the value of a leading ~, $NAME or ${NAME}. PWD is the checkout, so it stays. */
static char *expand_start(const Workload *workload, const char *word)
{
    if (word[0] == '~')
        return g_strconcat(variable(workload, "HOME"), word + 1, NULL);
    if (word[0] != '$')
        return g_strdup(word);
    const bool braced = word[1] == '{';
    const char *start = word + 1 + braced;
    const size_t length = strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    g_autofree char *name = g_strndup(start, length);
    const char *value = g_str_equal(name, "PWD") ? "" : variable(workload, name);
    return *value ? g_strconcat(value, start + length + (braced && start[length] == '}'), NULL)
                  : g_strdup(word);
}

/* `folder` is the one that the command has entered, or NULL. */
static void add_script(const Workload *workload, const char *word, const char *folder,
                       GPtrArray *paths)
{
    g_autofree char *there = folder ? g_canonicalize_filename(word, folder) : NULL;
    g_autofree char *found = strchr(word, '/') ? g_strdup(word) : find_in_path(workload, word);
    if (there && is_script(there))
        add_absolute(paths, there);
    else if (found && is_script(found))
        add_absolute(paths, found);
}

/* Adds the scripts that the command names, and the folders that it enters by an absolute path. */
static void add_named(const Workload *workload, GPtrArray *scripts, GPtrArray *folders)
{
    g_autoptr(GPtrArray) words = words_of(workload);
    const char *folder = NULL;
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = expand_start(workload, words->pdata[i]);
        const bool entered =
            i > 0 && g_strv_contains(WORDS("cd", "pushd", "-C", "--chdir", "--directory"),
                                     words->pdata[i - 1]);
        const guint known = folders->len;
        if (entered) {
            add_absolute(folders, word);
            folder = folders->len > known ? folders->pdata[known] : NULL;
        } else {
            add_script(workload, word, folder, scripts);
        }
    }
}

char *checkout_top(const Repository *repository, const char *checkout_root)
{
    g_autofree char *real_root = realpath(checkout_root, NULL);
    const char *root = real_root ? real_root : checkout_root;
    return g_strndup(root, strlen(root) - MIN(strlen(repository->prefix), strlen(root)));
}

/* The first of the paths in the work tree, relative to its top; `whole` for the top itself. The
 * cache, and so the checkout, may itself lie within the work tree. */
static char *find_in_work_tree(const Repository *repository, const char *checkout,
                               const GPtrArray *paths, const char *whole)
{
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_equal(path, repository->top))
            return g_strdup(whole);
        if (path_beneath(path, repository->top) && !path_beneath(path, checkout))
            return g_strdup(path + strlen(repository->top) + 1);
    }
    return NULL;
}

char *borrowed_program(const Repository *repository, const char *checkout_root,
                       const Workload *workload, const GPtrArray *executed)
{
    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; executed && i < executed->len; i++) {
        g_ptr_array_add(code, g_strdup(executed->pdata[i]));
        add_module_folders(workload, executed->pdata[i], code);
    }
    add_named(workload, code, folders);
    g_autofree char *top = checkout_top(repository, checkout_root);
    char *program = find_in_work_tree(repository, top, code, "modules");
    /* A program of its own may well go there for a shared input. */
    if (program || any_is_beneath(executed, top))
        return program;
    g_autofree char *folder = find_in_work_tree(repository, top, folders, "");
    return folder ? g_strdup("its command") : NULL;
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
        if (path_beneath(path, checkout_root))
            return NULL;
        if ((was_written(path, from, until) || g_strcmp0(path, known) == 0) &&
            g_ptr_array_find_with_equal_func((GPtrArray *)new_executed, path, g_str_equal, NULL))
            shared = path;
    }
    if (shared)
        g_file_set_contents(record, shared, -1, NULL);
    return g_strdup(shared);
}
