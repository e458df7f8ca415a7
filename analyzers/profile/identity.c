#include "analyzers/profile/identity.h"

#include "analyzers/profile/demangling.h"
#include "analyzers/profile/libc_names.h"
#include "analyzers/profile/profile.h"

#include <glib.h>
#include <string.h>

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* What compilers append, with a number, to a copy or a part of a function. */
static const char *const NUMBERED_CLONES[] = {
    ".isra",  ".constprop", ".part",   ".cold",        ".lto_priv", ".localalias",
    ".clone", ".llvm",      ".__uniq", ".specialized", ".__part",   NULL,
};
static const char *const BARE_CLONES[] = {".cold", ".localalias", NULL};

/* V8 puts the kind of code before a function's name, then a mark for its compiler. */
static const char *const SCRIPT_KINDS[] = {
    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:",
};

/* The length of the suffix that ends the first `length` bytes, or 0. */
static size_t suffix_length(const char *name, size_t length, const char *const *suffixes)
{
    for (; *suffixes; suffixes++) {
        const size_t size = strlen(*suffixes);
        if (size <= length && memcmp(name + length - size, *suffixes, size) == 0)
            return size;
    }
    return 0;
}

static size_t without_number_after(char mark, const char *name, size_t length)
{
    size_t start = length;
    while (start > 0 && g_ascii_isdigit(name[start - 1]))
        start--;
    return start > 0 && start < length && name[start - 1] == mark ? start - 1 : length;
}

static size_t without_number(const char *name, size_t length)
{
    return without_number_after('.', name, length);
}

static size_t without_clones(const char *name, size_t length, bool bare_too)
{
    for (;;) {
        const size_t stem = without_number(name, length);
        size_t size = stem < length ? suffix_length(name, stem, NUMBERED_CLONES) : 0;
        if (stem == length && bare_too)
            size = suffix_length(name, length, BARE_CLONES);
        if (size == 0)
            return length;
        length = stem - size;
    }
}

static void drop_clone_suffixes(GString *name)
{
    /* In Go, dots are part of a name: "net/http.(*Pool).cold" and "main.init.0" are no clones. */
    size_t length = without_clones(name->str, name->len, true);
    const size_t stem = without_number(name->str, length);
    const bool plain = strspn(name->str, WORD_CHARACTERS) >= stem;
    if (plain && stem > 0 &&
        (!g_ascii_isdigit(name->str[stem - 1]) || demangling_is_mangled(name->str)))
        length = stem; /* numbered by a linker or for being nested */
    else if (!plain && !demangling_is_mangled(name->str) && !strstr(name->str, "._omp_fn.") &&
             !strstr(name->str, "::"))
        length = without_clones(name->str, name->len, false);
    if (length > 0)
        g_string_truncate(name, length);
    if (g_str_has_suffix(name->str, ".abi0")) /* Go's assembly calling convention */
        g_string_truncate(name, name->len - strlen(".abi0"));
}

/* A clone as a demangler prints it: "f(int) [clone .isra.0]" or "f(int) (.isra.0)". */
static bool drop_clone_note(GString *name)
{
    const char *opening = g_str_has_suffix(name->str, "]") ? " [clone ." : " (.";
    const char *note = g_strrstr(name->str, opening);
    if (!note || note == name->str)
        return false;
    const char *suffix = note + strlen(opening) - 1;
    const size_t length = (size_t)(name->str + name->len - 1 - suffix);
    if (without_number(suffix, without_clones(suffix, length, true)) > 0)
        return false;
    g_string_truncate(name, (size_t)(note - name->str));
    return true;
}

/* "@@GLIBC_2.2.5", but not the "@v1.2.0" of a Go module or the "@scope" of a script's path. */
static void drop_symbol_version(GString *name)
{
    const char *mark = strchr(name->str, '@');
    if (!mark || mark == name->str)
        return;
    const char *version = mark + strspn(mark, "@");
    if ((version > mark + 1 || g_ascii_isupper(*version)) &&
        version[strspn(version, WORD_CHARACTERS ".")] == '\0')
        g_string_truncate(name, (size_t)(mark - name->str));
}

/* "JS:*parse /app/lib.js:12:3" becomes "parse(lib.js)", as folders and lines change from build to
 * build. A function with no name has only its line to go by. */
static char *fold_script_function(const char *text)
{
    text += strspn(text, "*~^+'");
    const char *space = strstr(text, " /");
    space = space ? space : strstr(text, " file:");
    space = space ? space : strrchr(text, ' ');
    if (!space)
        return g_strdup(*text ? text : "<anonymous>");
    const char *file = basename(space + 1);
    file += g_str_has_prefix(file, "node:") ? strlen("node:") : 0;
    size_t length = strcspn(file, ":");
    if (space > text)
        return g_strdup_printf("%.*s(%.*s)", (int)(space - text), text, (int)length, file);
    if (file[length] == ':')
        length += 1 + strspn(file + length + 1, G_CSET_DIGITS);
    return g_strdup_printf("<anonymous>(%.*s)", (int)length, file);
}

/* NULL for a name that is not from a script engine. */
static char *fold_script_name(const char *raw)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPT_KINDS); i++)
        if (g_str_has_prefix(raw, SCRIPT_KINDS[i]) && raw[strlen(SCRIPT_KINDS[i])] != ':')
            return fold_script_function(raw + strlen(SCRIPT_KINDS[i]));
    const char *path = g_str_has_prefix(raw, "py::") ? strstr(raw, ":/") : NULL;
    return path ? g_strdup_printf("%.*s:%s", (int)(path - raw), raw, basename(path)) : NULL;
}

/* Stripped code goes by its object's name. */
static char *fold_bracketed(const char *raw)
{
    g_autofree char *inner = g_strndup(raw + 1, strlen(raw) - 2);
    g_autofree char *object = identity_fold_object(inner);
    return object[0] == '[' ? g_steal_pointer(&object) : g_strconcat("[", object, "]", NULL);
}

static void fold_compiled_name(GString *name)
{
    const bool stub = g_str_has_suffix(name->str, "@plt");
    if (stub)
        g_string_truncate(name, name->len - strlen("@plt"));
    if (g_str_has_prefix(name->str, "*ABS*+")) /* a stub known only by its resolver's address */
        g_string_truncate(name, strlen("*ABS*"));
    drop_symbol_version(name);
    while (drop_clone_note(name))
        continue;
    drop_clone_suffixes(name);
    demangling_apply(name);
    if (stub)
        g_string_append(name, "@plt");
}

/* Callgrind names the calls of f within f as "f'2". */
static size_t without_recursion_level(const char *name)
{
    size_t length = strlen(name);
    for (;;) {
        const size_t stem = without_number_after('\'', name, length);
        if (stem == length || stem == 0)
            return length;
        length = stem;
    }
}

bool identity_is_nameless(const char *raw)
{
    if (!g_str_has_prefix(raw, "0x") && !g_str_has_prefix(raw, "0000000000000000"))
        return g_str_equal(raw, SYMBOL_UNKNOWN);
    return 2 + strspn(raw + 2, G_CSET_DIGITS "abcdefABCDEF") == without_recursion_level(raw);
}

char *identity_nameless_in(const char *object)
{
    if (!*object)
        return g_strdup(SYMBOL_UNKNOWN);
    return *object == '[' ? g_strdup(object) : g_strconcat("[", object, "]", NULL);
}

bool identity_is_nameless_in(const char *name, const char *object)
{
    g_autofree char *nameless = *name == '[' && *object ? identity_nameless_in(object) : NULL;
    return g_strcmp0(name, nameless) == 0;
}

char *identity_fold_name(const char *raw)
{
    const size_t length = without_recursion_level(raw);
    if (raw[length]) {
        g_autofree char *outermost = g_strndup(raw, length);
        return identity_fold_name(outermost);
    }
    if (g_str_has_prefix(raw, "__pfx_") && raw[strlen("__pfx_")]) /* padding in the kernel */
        raw += strlen("__pfx_");
    const bool plain = !strpbrk(raw, ".:@([") && !demangling_is_mangled(raw);
    if (!plain && raw[0] == '[' && g_str_has_suffix(raw, "]"))
        return fold_bracketed(raw);
    char *script = plain ? NULL : fold_script_name(raw);
    if (script)
        return script;

    GString *name = g_string_new(raw);
    if (!plain)
        fold_compiled_name(name);
    libc_names_fold(name);
    return g_string_free(name, FALSE);
}
