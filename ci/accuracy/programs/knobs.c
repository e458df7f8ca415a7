#include "ci/accuracy/programs/knobs.h"

Knobs knobs_parse(char **argv)
{
    for (char **setting = argv + 1; *setting; setting++) {
        const char *equals = strchr(*setting, '=');
        double factor = equals ? strtod(equals + 1, NULL) : 0;
        if (!(factor >= 0.1 && factor <= 100)) {
            fprintf(stderr, "Usage: %s [FUNCTION=FACTOR]..., factors from 0.1 to 100\n", argv[0]);
            exit(2);
        }
    }
    return (Knobs){argv + 1};
}

static bool is_about(const char *setting, const char *function)
{
    size_t length = strlen(function);
    return strncmp(setting, function, length) == 0 && setting[length] == '=';
}

size_t knobs_scale(Knobs knobs, const char *function, size_t amount)
{
    double factor = 1;
    for (char **setting = knobs.settings; *setting; setting++)
        if (is_about(*setting, function) || is_about(*setting, "all"))
            factor = strtod(strchr(*setting, '=') + 1, NULL);
    return (size_t)((double)amount * factor);
}
