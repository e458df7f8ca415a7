#include "analyzers/profile/demangling.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdef"

enum {
    RUST_HASH_DIGITS = 16,
    SHORTEST_CRATE_HASH = 12, /* printed without leading zeros */
};

static const char *const RUST_ESCAPES[][2] = {
    {"$LT$", "<"},   {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},  {"$RF$", "&"},
    {"$BP$", "*"},   {"$SP$", "@"},  {"$C$", ","},   {"$u20$", " "}, {"$u21$", "!"},
    {"$u22$", "\""}, {"$u27$", "'"}, {"$u2b$", "+"}, {"$u3b$", ";"}, {"$u3d$", "="},
    {"$u5b$", "["},  {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"$u7e$", "~"},
};

bool demangling_is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

static void drop_rust_hash(GString *name)
{
    const size_t size = strlen("::h") + RUST_HASH_DIGITS;
    if (name->len <= size)
        return;
    const char *hash = name->str + name->len - size;
    if (g_str_has_prefix(hash, "::h") && strspn(hash + 3, HEX_DIGITS) == RUST_HASH_DIGITS)
        g_string_truncate(name, name->len - size);
}

/* "core[4f3a5c0d9e8b7a61]::ptr::drop_in_place" */
static void drop_crate_hashes(GString *name)
{
    for (char *at = name->str; (at = strchr(at, '[')); at++) {
        const size_t digits = strspn(at + 1, HEX_DIGITS);
        if (digits >= SHORTEST_CRATE_HASH && g_str_has_prefix(at + 1 + digits, "]::"))
            g_string_erase(name, at - name->str, (gssize)digits + 2);
    }
}

/* What a C++ demangler leaves of a Rust name: "_$LT$Vec$u20$as$u20$core..ops..Drop$GT$::drop" */
static void unescape_rust(GString *name)
{
    unsigned replaced = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(RUST_ESCAPES); i++)
        replaced += g_string_replace(name, RUST_ESCAPES[i][0], RUST_ESCAPES[i][1], 0);
    if (replaced == 0)
        return;
    g_string_replace(name, "..", "::", 0);
    g_string_replace(name, "::_<", "::<", 0);
    g_string_replace(name, "::_{", "::{", 0);
    if (g_str_has_prefix(name->str, "_<"))
        g_string_erase(name, 0, 1);
}

static bool starts_operator(const char *name, const char *at)
{
    return (at == name || at[-1] == ' ' || at[-1] == ':') && g_str_has_prefix(at, "operator") &&
           !g_ascii_isalnum(at[strlen("operator")]) && at[strlen("operator")] != '_';
}

/* Only a template has its return type printed: up to the last space before its own name. */
static void drop_return_type(GString *name)
{
    if (!strstr(name->str, ">(") || strstr(name->str, " to ") || strstr(name->str, " for "))
        return;
    const char *start = name->str;
    int depth = 0;
    for (const char *at = name->str; *at; at++) {
        const bool parameters = *at == '(' && at > start && at[-1] != ':';
        if (depth == 0 && (parameters || starts_operator(name->str, at))) {
            g_string_erase(name, 0, start - name->str);
            return;
        }
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (depth == 0 && *at == ' ')
            start = at + 1;
    }
}

void demangling_apply(GString *name)
{
    if (demangling_is_mangled(name->str)) {
        char *plain =
            cplus_demangle(name->str, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
        if (plain)
            g_string_assign(name, plain);
        free(plain);
    }
    if (strstr(name->str, "::")) {
        drop_rust_hash(name);
        drop_crate_hashes(name);
        if (strchr(name->str, '$'))
            unescape_rust(name);
    }
    drop_return_type(name);
}
