#include "analyzers/profile/identity.h"

#include "analyzers/profile/profile.h"

#include <limits.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    CARGO_HASH_DIGITS = 16,
};

/* Objects that go by one name whatever follows the prefix. */
static const char *const BY_PREFIX[][2] = {
    {"[kernel.", OBJECT_KERNEL},
    {"[guest.kernel", OBJECT_KERNEL},
    {"vmlinux", OBJECT_KERNEL},
    {"vmlinuz", OBJECT_KERNEL},
    {"kernel.kallsyms", OBJECT_KERNEL},
    {"[JIT]", "[jit]"},
    {"jitted-", "[jit]"},
    {"ld-linux", "ld.so"},
    {"linux-vdso.so", "[vdso]"},
    {"linux-gate.so", "[vdso]"},
    {"[stack:", "[stack]"},
};

/* In square brackets like a module, but in a process. */
static const char *const USER_REGIONS[] = {
    "[vdso]",    "[vdso32]",  "[vdsox32]",   "[vsyscall]", "[vvar]",    "[vvar_vclock]",
    "[heap]",    "[stack]",   "[anon]",      "[jit]",      "[uprobes]", "[vectors]",
    "[sigpage]", "[unknown]", "[remainder]", NULL,
};

static const char *fixed_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BY_PREFIX); i++)
        if (g_str_has_prefix(name, BY_PREFIX[i][0]))
            return BY_PREFIX[i][1];
    if (g_str_has_prefix(name, "perf-") && g_str_has_suffix(name, ".map"))
        return "[jit]";
    return NULL;
}

/* Where ".so" or ".ko" starts, if the name ends there or goes on with a dot. */
static char *find_extension(char *name, const char *extension)
{
    for (char *at = name; *at && (at = strstr(at + 1, extension));)
        if (at[strlen(extension)] == '\0' || at[strlen(extension)] == '.')
            return at;
    return NULL;
}

/* The length of a name without its last version: "-2.31", the ".11" of "python3.11", or Cargo's
 * hash. A plain "-15" is a version only in a library, as programs are often numbered. */
static size_t without_version(const char *name, size_t length, bool library)
{
    const char *dash = memrchr(name, '-', length);
    if (dash && dash > name) {
        const size_t tail = length - (size_t)(dash + 1 - name);
        const bool numeric = tail > 0 && strspn(dash + 1, DIGITS ".") >= tail;
        if ((numeric && (library || memchr(dash, '.', tail))) ||
            (tail == CARGO_HASH_DIGITS && strspn(dash + 1, DIGITS "abcdef") >= tail))
            return (size_t)(dash - name);
    }
    const char *dot = memrchr(name, '.', length);
    if (dot && dot > name && g_ascii_isdigit(dot[-1]) && g_ascii_isdigit(dot[1]) &&
        dot + 1 + strspn(dot + 1, DIGITS) >= name + length)
        return (size_t)(dot - name);
    return length;
}

static char *drop_versions(char *name)
{
    char *extension = find_extension(name, ".so");
    char *python_tag = extension ? strstr(name, ".cpython-") : NULL;
    if (extension)
        *(python_tag && python_tag < extension ? python_tag : extension) = '\0';
    size_t length = strlen(name);
    /* No file has a longer name, and each turn searches all of it. */
    for (size_t shorter;
         length <= NAME_MAX && (shorter = without_version(name, length, extension)) < length;)
        length = shorter;
    name[length] = '\0';
    return g_strconcat(name, extension ? ".so" : "", NULL);
}

char *identity_fold_object(const char *raw)
{
    if (g_str_has_prefix(raw, "//anon"))
        return g_strdup("[anon]");
    g_autofree char *name = g_strdup(raw[0] == '[' ? raw : basename(raw));
    while (g_str_has_suffix(name, " (deleted)"))
        name[strlen(name) - strlen(" (deleted)")] = '\0';

    const char *fixed = fixed_name(name);
    if (fixed || name[0] == '[')
        return g_strdup(fixed ? fixed : name);
    char *module = find_extension(name, ".ko");
    if (module) {
        *module = '\0';
        return g_strconcat("[", g_strdelimit(name, "-", '_'), "]", NULL);
    }
    return drop_versions(name);
}

bool identity_is_kernel(const char *object)
{
    if (object[0] != '[')
        return false;
    const size_t length = strspn(object + 1, G_CSET_a_2_z G_CSET_A_2_Z DIGITS "_-");
    return length > 0 && strcmp(object + 1 + length, "]") == 0 &&
           !g_strv_contains(USER_REGIONS, object);
}
