#include "harness/suite/touched.h"

#include "harness/suite/outline.h"

#include <stdlib.h>
#include <sys/stat.h>

#define SOURCE_NAME                                                                                \
    "\\.(c|cc|cpp|cxx|c\\+\\+|h|hh|hpp|hxx|inc|inl|ipp|tcc|cu|m|mm|rs|go|zig|d|[cm]?js|ts)$"

enum {
    MOST_SOURCE_BYTES = 64 << 20
};

/* A file that may differ from the base. Its two texts are read when first needed. */
typedef struct {
    char *path;      /* absolute */
    char *folder;    /* of its repository or submodule */
    char *base_blob; /* NULL for a new file */
    bool source;     /* by its name */
    bool deleted;
    GArray *functions; /* SourceFunction */
    GHashTable *base_digests;
} ChangedFile;

struct Touched {
    const char *top;
    GRegex *source_name;
    GArray *files; /* ChangedFile */
};

static void clear_file(void *element)
{
    ChangedFile *file = element;
    g_free(file->path);
    g_free(file->folder);
    g_free(file->base_blob);
    g_clear_pointer(&file->functions, g_array_unref);
    g_clear_pointer(&file->base_digests, g_hash_table_unref);
}

static void add_file(Touched *touched, const char *folder, const char *path, const char *blob,
                     bool deleted)
{
    const ChangedFile file = {.path = g_build_filename(folder, path, NULL),
                              .folder = g_strdup(folder),
                              .base_blob = g_strdup(blob),
                              .source = g_regex_match(touched->source_name, path, 0, NULL),
                              .deleted = deleted};
    g_array_append_val(touched->files, file);
}

/* `git diff` would refresh the user's index. diff-index does not, and lists as well some files
 * whose content is the same. */
static bool add_changes(Touched *touched, const char *folder, const char *commit, GError **error)
{
    g_auto(GStrv) changes =
        git_fields(folder, WORDS("diff-index", "-z", "--no-renames", commit, "--"), error);
    if (!changes)
        return false;
    for (char **change = changes; change[0] && change[1]; change += 2) {
        g_auto(GStrv) columns = g_strsplit(change[0], " ", -1); /* modes, ids, status */
        if (g_strv_length(columns) < 5)
            continue;
        g_autofree char *inner = g_build_filename(folder, change[1], NULL);
        if (g_str_equal(columns[0], ":160000"))
            add_changes(touched, inner, columns[2], NULL);
        else
            add_file(touched, folder, change[1], *columns[4] == 'A' ? NULL : columns[2],
                     *columns[4] == 'D');
    }
    g_auto(GStrv) untracked =
        git_fields(folder, WORDS("ls-files", "-z", "--others", "--exclude-standard"), error);
    for (char **path = untracked; path && *path; path++)
        add_file(touched, folder, *path, NULL, false);
    return untracked != NULL;
}

Touched *touched_new(const Repository *repository, const char *base_commit, GError **error)
{
    g_autoptr(Touched) touched = g_new(Touched, 1);
    *touched = (Touched){repository->top,
                         g_regex_new(SOURCE_NAME, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
                         g_array_new(FALSE, FALSE, sizeof(ChangedFile))};
    g_array_set_clear_func(touched->files, clear_file);
    return add_changes(touched, repository->top, base_commit, error) ? g_steal_pointer(&touched)
                                                                     : NULL;
}

void touched_free(Touched *touched)
{
    if (!touched)
        return;
    g_regex_unref(touched->source_name);
    g_array_unref(touched->files);
    g_free(touched);
}

GPtrArray *touched_modified_files(const Touched *touched)
{
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < touched->files->len; i++) {
        const ChangedFile *file = &g_array_index(touched->files, ChangedFile, i);
        if (file->base_blob && g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, file->path);
    }
    return paths;
}

static const GArray *functions_of(ChangedFile *file)
{
    if (file->functions)
        return file->functions;
    struct stat status;
    g_autofree char *text = NULL;
    if (lstat(file->path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= MOST_SOURCE_BYTES)
        g_file_get_contents(file->path, &text, NULL, NULL);
    return file->functions = outline_functions(text ? text : "");
}

static bool base_holds(ChangedFile *file, const char *digest)
{
    if (!file->base_digests) {
        g_autofree char *text =
            git_text(file->folder, WORDS("cat-file", "blob", file->base_blob), NULL);
        g_autoptr(GArray) functions = outline_functions(text ? text : "");
        file->base_digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < functions->len; i++)
            g_hash_table_add(file->base_digests,
                             g_strdup(g_array_index(functions, SourceFunction, i).digest));
    }
    return g_hash_table_contains(file->base_digests, digest);
}

/* A new file may be a deleted one under another name. */
static bool differs(const Touched *touched, ChangedFile *file, const SourceFunction *function)
{
    if (file->base_blob)
        return !base_holds(file, function->digest);
    for (guint i = 0; i < touched->files->len; i++) {
        ChangedFile *other = &g_array_index(touched->files, ChangedFile, i);
        if (other->deleted && other->source && base_holds(other, function->digest))
            return false;
    }
    return true;
}

/* The scopes and own name of a function: "ns::Tree<int>::next(Node*) const" has ns, Tree, next. */
static GPtrArray *name_parts(const char *name)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    int depth = 0;
    for (; *name; name++) {
        depth += strchr("<([{", *name) != NULL;
        const bool kept = depth == 0 && (g_ascii_isalnum(*name) || *name == '_');
        g_string_append_c(bare, kept ? *name : ' ');
        depth -= depth > 0 && strchr(">)]}", *name);
    }
    g_auto(GStrv) words = g_strsplit(bare->str, " ", -1);
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++) {
        if (**word && !g_strv_contains(WORDS("const", "volatile"), *word))
            g_ptr_array_add(parts, g_strdup(*word));
    }
    return parts;
}

/* Matches the heading of a function of that name, unless it is qualified with another class.
 * With `any_part`, an outer name will do, as for a lambda. */
static GRegex *heading_pattern(const char *name, bool any_part)
{
    g_autoptr(GPtrArray) parts = name_parts(name);
    if (parts->len == 0)
        return NULL;
    const char *own = parts->pdata[parts->len - 1];
    g_ptr_array_add(parts, NULL);
    g_autofree char *all = g_strjoinv("|", (char **)parts->pdata);
    g_autofree char *pattern = g_strdup_printf(
        "(?:(?<!::)|\\b(?:%s)(?:<.*>)?::)\\b(?:%s)\\b(?:<.*>|\\[.*\\]|[^\\w(:]*)\\s*\\(", all,
        any_part ? all : own);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static bool ends_with_path(const char *path, const char *tail)
{
    return g_str_has_suffix(path, tail) &&
           (strlen(path) == strlen(tail) || path[strlen(path) - strlen(tail) - 1] == '/');
}

/* Where the path that debug info gives leads to a file, `real` is that file. Else it was relative
 * to an unknown folder, or rewritten by the compiler, and only its end tells. */
static bool may_be(const Touched *touched, const ChangedFile *file, const char *real,
                   const char *tail)
{
    if (file->deleted)
        return false;
    if (real)
        return g_str_equal(file->path, real);
    if (!tail)
        return file->source;
    return ends_with_path(file->path, tail) ||
           ends_with_path(tail, file->path + strlen(touched->top) + 1);
}

bool touched_function(Touched *touched, const char *file, uint32_t line, const char *name)
{
    const bool located = file && *file;
    g_autofree char *real = located && g_path_is_absolute(file) ? realpath(file, NULL) : NULL;
    g_autofree char *plain = located ? g_canonicalize_filename(file, "/") : NULL;
    const bool by_line = located && line > 0;
    const bool by_name = !by_line || !real;
    g_autoptr(GRegex) heading = by_name ? heading_pattern(name, by_line) : NULL;
    if (by_name && !heading)
        return false;
    for (guint i = 0; i < touched->files->len; i++) {
        ChangedFile *changed = &g_array_index(touched->files, ChangedFile, i);
        if (!may_be(touched, changed, real, plain ? plain + 1 : NULL))
            continue;
        const GArray *functions = functions_of(changed);
        for (guint f = 0; f < functions->len; f++) {
            const SourceFunction *function = &g_array_index(functions, SourceFunction, f);
            if ((!by_line || (function->first_line <= line && line <= function->last_line)) &&
                (!by_name || g_regex_match(heading, function->heading, 0, NULL)) &&
                differs(touched, changed, function))
                return true;
        }
    }
    return false;
}
