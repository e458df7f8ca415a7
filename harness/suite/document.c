#include "harness/suite/document.h"

#include "analyzers/base/error.h"
#include "harness/text/suggest.h"
#include "harness/text/texts.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool check_file(const char *full, const char *path, size_t most_mebibytes, GError **error)
{
    struct stat status;
    if (stat(full, &status) != 0) {
        const int cause = errno;
        const bool absent = cause == ENOENT && lstat(full, &status) != 0;
        return FAIL(error, absent ? ERROR_UNAVAILABLE : ERROR_SYSTEM, "cannot read %s: %s", path,
                    g_strerror(cause));
    }
    if (!S_ISREG(status.st_mode))
        return FAIL(error, ERROR_INPUT, "%s is not a regular file", path);
    if ((size_t)status.st_size > most_mebibytes << 20)
        return FAIL(error, ERROR_INPUT, "%s is larger than the limit of %zu MiB", path,
                    most_mebibytes);
    return true;
}

json_t *document_read(const char *root, const char *path, size_t most_mebibytes, GError **error)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    if (!check_file(full, path, most_mebibytes, error))
        return NULL;
    g_autofree char *text = NULL;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(full, &text, &size, &cause)) {
        (void)FAIL(error, ERROR_SYSTEM, "cannot read %s: %s", path, cause->message);
        return NULL;
    }
    return document_parse(text, size, path, error);
}

/* The number of the line that opens a merge conflict, or 0. */
static int conflict_line(const char *text, size_t size)
{
    static const char marker[] = "<<<<<<<";
    int line = 1;
    for (size_t at = 0; at + strlen(marker) <= size; at++) {
        if ((at == 0 || text[at - 1] == '\n') && memcmp(text + at, marker, strlen(marker)) == 0)
            return line;
        line += text[at] == '\n';
    }
    return 0;
}

static const char *syntax_hint(const json_error_t *problem)
{
    /* By part of jansson's message; the first that fits. */
    static const char *const hints[][2] = {
        {"invalid escape", "; write a backslash as \\\\"},
        {"unexpected newline", "; close the string on its own line, or write \\n"},
        {"near '/'", "; JSON has no comments"},
        {"near '#'", "; JSON has no comments"},
        {"near '`'", "; remove the Markdown fence"},
        {"near '''", "; JSON takes only plain double quotes"},
        {"near '\u201c'", "; JSON takes only plain double quotes"},
        {"string or '}' expected near '}'", "; JSON allows no comma after the last item"},
        {"unexpected token near ']'", "; JSON allows no comma after the last item"},
        {"string or '}' expected", "; a key needs double quotes"},
        {"'}' expected near '\"", "; a comma is missing before it"},
        {"']' expected near '\"", "; a comma is missing before it"},
        {"near '%'", "; a percentage needs double quotes"},
        {"invalid token", "; a value is a finite number, true, false, or text in double quotes"},
    };
    switch (json_error_code(problem)) {
    case json_error_duplicate_key:
        return "; keep one of the two";
    case json_error_invalid_utf8:
        return "; save the file as UTF-8";
    case json_error_premature_end_of_input:
        return "; the file is empty or cut off, or a bracket is not closed";
    case json_error_stack_overflow:
        return "; the limit is " G_STRINGIFY(JSON_PARSER_MAX_DEPTH) " levels of nesting";
    case json_error_null_character:
        return "; remove that NUL character";
    default:
        break;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (strstr(problem->text, hints[i][0]))
            return hints[i][1];
    return "";
}

static void explain_syntax(const char *text, size_t size, const char *label,
                           const json_error_t *problem, GError **error)
{
    const int conflict = conflict_line(text, size);
    if (conflict > 0)
        (void)FAIL(error, ERROR_INPUT, "%s:%d: merge conflict markers; resolve the conflict", label,
                   conflict);
    else if (memchr(text, '\0', size))
        (void)FAIL(error, ERROR_INPUT, "%s is UTF-16 or binary; save it as UTF-8", label);
    else
        (void)FAIL(error, ERROR_INPUT, "%s:%d: %s%s", label, problem->line, problem->text,
                   syntax_hint(problem));
}

json_t *document_parse(const char *text, size_t size, const char *label, GError **error)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const size_t skip = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t problem;
    g_autoptr(json_t) json = json_loadb(text + skip, size - skip, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        explain_syntax(text + skip, size - skip, label, &problem, error);
    else if (!json_is_object(json))
        (void)FAIL(error, ERROR_INPUT, "%s holds a list; it must hold one object", label);
    else
        return g_steal_pointer(&json);
    return NULL;
}

bool document_check_keys(const json_t *object, const char *const *known, GError **error)
{
    if (!json_is_object(object))
        return document_refuse(object, "an object", error);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (g_strv_contains(known, key))
            continue;
        g_autofree char *all = g_strjoinv(", ", (char **)known);
        g_autofree char *listing = g_strconcat("; the keys are ", all, NULL);
        g_autofree char *hint = suggest(key, known, listing);
        return FAIL(error, ERROR_INPUT, "unknown key \"%s\"%s", key, hint);
    }
    return true;
}

bool document_refuse(const json_t *value, const char *wanted, GError **error)
{
    enum {
        MOST_SHOWN = 60
    };
    if (!value)
        return FAIL(error, ERROR_INPUT, "is missing; it must be %s", wanted);
    g_autofree char *shown =
        json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    return FAIL(error, ERROR_INPUT, "must be %s, not %.*s%s", wanted, MOST_SHOWN, shown,
                strlen(shown) > MOST_SHOWN ? "..." : "");
}

bool document_blame(const char *key, GError **error)
{
    g_prefix_error(error, "\"%s\": ", key);
    return false;
}

static void append_value(GString *out, const json_t *value, size_t flags, int indent)
{
    const char *separator = "";
    json_t *item;
    if (json_object_size(value) > 0) {
        const char *key;
        g_string_append_c(out, '{');
        json_object_foreach ((json_t *)value, key, item) {
            g_autoptr(json_t) name = json_string(key);
            g_string_append_printf(out, "%s\n%*s", separator, indent + 2, "");
            json_append(out, name, flags);
            g_string_append(out, ": ");
            append_value(out, item, flags, indent + 2);
            separator = ",";
        }
        g_string_append_printf(out, "\n%*s}", indent, "");
    } else if (json_is_object(json_array_get(value, 0))) {
        size_t index;
        g_string_append_c(out, '[');
        json_array_foreach (value, index, item) {
            g_string_append_printf(out, "%s\n%*s", index > 0 ? "," : "", indent + 2, "");
            json_append(out, item, flags);
        }
        g_string_append_printf(out, "\n%*s]", indent, "");
    } else {
        json_append(out, value, flags);
    }
}

GString *document_format(const json_t *object, size_t flags)
{
    GString *out = g_string_new(NULL);
    append_value(out, object, flags, 0);
    return g_string_append_c(out, '\n');
}

/* The text is staged under a fixed, hidden name, so the next writer clears up after one that was
 * killed. The folder's lock keeps writers apart; without one, GLib's own temporary file does. */
static bool replace_file(int folder, const char *full, const GString *text, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(full);
    g_autofree char *staged = g_strconcat(parent, "/.hotgate-new", NULL);
    const GFileSetContentsFlags durable = G_FILE_SET_CONTENTS_DURABLE;
    const gssize size = (gssize)text->len;
    if (flock(folder, LOCK_EX) != 0)
        return g_file_set_contents_full(full, text->str, size,
                                        durable | G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
    g_unlink(staged);
    const bool replaced =
        g_file_set_contents_full(staged, text->str, size, durable, 0666, error) &&
        (g_rename(staged, full) == 0 || FAIL(error, ERROR_SYSTEM, "%s", g_strerror(errno)));
    g_unlink(staged);
    fsync(folder);
    return replaced;
}

bool document_write(const char *root, const char *path, const GString *text, GError **error)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autofree char *parent = g_path_get_dirname(full);
    const int folder =
        g_mkdir_with_parents(parent, 0777) == 0 ? open(parent, O_RDONLY | O_CLOEXEC) : -1;
    if (folder < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    g_autoptr(GError) cause = NULL;
    const bool written = replace_file(folder, full, text, &cause);
    close(folder);
    return written || FAIL(error, ERROR_SYSTEM, "cannot write %s: %s", path, cause->message);
}

char **document_list(const char *folder, const char *suffix, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (name[0] != '.' && g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(suffix)));
    }
    g_ptr_array_sort(names, compare_texts);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}
