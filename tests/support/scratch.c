#include "tests/support/scratch.h"

#include "tests/support/unit.h"

#include <unistd.h>

typedef struct {
    char *folder;
    char *before;
} Scratch;

void scratch_run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *words[] = {"sh", "-ec", script, NULL};
    g_autofree char *messages = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                 NULL, NULL, &messages, &status, NULL);
    if (status != 0)
        fail_msg("failed: %s\n%s", script, messages ? messages : "");
}

int scratch_enter(void **state)
{
    Scratch *scratch = *state = g_new(Scratch, 1);
    *scratch = (Scratch){g_dir_make_tmp("hotgate tést XXXXXX", NULL), g_get_current_dir()};
    return scratch->folder ? chdir(scratch->folder) : -1;
}

int scratch_leave(void **state)
{
    Scratch *scratch = *state;
    const int status = chdir(scratch->before);
    g_autofree char *quoted = g_shell_quote(scratch->folder);
    scratch_run("rm -rf %s", quoted);
    g_free(scratch->folder);
    g_free(scratch->before);
    g_free(scratch);
    return status;
}
