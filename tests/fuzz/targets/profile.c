/* Every profile format, through the recogniser. The seeds decide which reader is explored. */
#include "analyzers/formats/folded.h"
#include "analyzers/formats/formats.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) spaces = NULL;
    g_autoptr(Profile) profile = formats_read_any(fuzz_file(bytes, size), NULL, &spaces, &error);
    g_assert((profile == NULL) == (error != NULL));
    if (!profile)
        return 0;
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){0});
    fuzz_check_costs(costs);
    g_autoptr(GString) folded = g_string_new(NULL);
    folded_write(costs, folded);
    return 0;
}
