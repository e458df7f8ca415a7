#include "analyzers/symbols/type_spelling.h"

#include <string.h>

/* Longer spellings come before those that they contain. */
static const char *const GCC_SPELLINGS[][2] = {
    {"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
    {"long unsigned int", "unsigned long"},           {"long int", "long"},
    {"short unsigned int", "unsigned short"},         {"short int", "short"},
    {"__int128 unsigned", "unsigned __int128"},       {"{anonymous}", "(anonymous namespace)"},
};

/* "pair<const key, int>" becomes "pair<key const, int>". */
static void move_const_behind(GString *text)
{
    for (const char *at = text->str; (at = strstr(at, "const ")); at++) {
        if (at - text->str < 2 || (at[-1] != '<' && at[-2] != ','))
            continue;
        const gssize start = at - text->str;
        const char *end = at;
        for (int depth = 0; *end && (depth > 0 || !strchr(",>*&[", *end)); end++)
            depth += (*end == '<' || *end == '(') - (*end == '>' || *end == ')');
        const gssize length = end - at - (gssize)strlen("const ");
        g_string_erase(text, start, (gssize)strlen("const "));
        if (length > 0 && text->str[start + length - 1] == ' ')
            g_string_insert(text, start + length, "const");
        else
            g_string_insert(text, start + MAX(length, 0), " const");
        at = text->str + start;
    }
}

void type_spelling_append(GString *out, const char *recorded)
{
    g_autoptr(GString) text = g_string_new(recorded);
    for (size_t i = 0; i < G_N_ELEMENTS(GCC_SPELLINGS); i++)
        g_string_replace(text, GCC_SPELLINGS[i][0], GCC_SPELLINGS[i][1], 0);
    move_const_behind(text);
    g_string_append(out, text->str);
}
