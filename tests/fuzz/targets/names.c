/* Text from compilers and programmers: names of functions and objects, and source files. */
#include "analyzers/profile/folding.h"
#include "analyzers/profile/identity.h"
#include "analyzers/symbols/type_spelling.h"
#include "harness/suite/outline.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)bytes : "", size);
    g_autofree char *name = identity_fold_name(text);
    g_autofree char *object = identity_fold_object(text);
    identity_is_kernel(object);
    name_matches(object, name);

    g_autoptr(GString) spelled = g_string_new(NULL);
    type_spelling_append(spelled, text);

    g_autoptr(GArray) functions = outline_functions(text);
    for (guint i = 0; i < functions->len; i++) {
        const SourceFunction *function = &g_array_index(functions, SourceFunction, i);
        g_assert(0 < function->first_line && function->first_line <= function->last_line);
    }
    return 0;
}
