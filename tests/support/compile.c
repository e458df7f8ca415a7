#include "tests/support/compile.h"

#include "tests/support/unit.h"

struct Workshop {
    char *folder;
    GPtrArray *strings;
};

static const char *keep(Workshop *workshop, char *text)
{
    g_ptr_array_add(workshop->strings, text);
    return text;
}

Workshop *workshop_new(void)
{
    Workshop *workshop = g_new(Workshop, 1);
    workshop->folder = g_dir_make_tmp("hotgate-test-XXXXXX", NULL);
    workshop->strings = g_ptr_array_new_with_free_func(g_free);
    assert_non_null(workshop->folder);
    return workshop;
}

void workshop_free(Workshop *workshop)
{
    if (!workshop)
        return;
    const char *command[] = {"rm", "-rf", workshop->folder, NULL};
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                 NULL);
    g_ptr_array_unref(workshop->strings);
    g_free(workshop->folder);
    g_free(workshop);
}

int workshop_setup(void **state)
{
    *state = workshop_new();
    return 0;
}

int workshop_teardown(void **state)
{
    workshop_free(*state);
    return 0;
}

void workshop_require(const char *program)
{
    char *path = g_find_program_in_path(program);
    const gboolean found = path != NULL;
    g_free(path);
    if (!found) {
        print_message("skipped: %s is not installed\n", program);
        skip();
    }
}

const char *workshop_path(Workshop *workshop, const char *name)
{
    return keep(workshop, g_build_filename(workshop->folder, name, NULL));
}

const char *workshop_write(Workshop *workshop, const char *name, const char *text)
{
    const char *path = workshop_path(workshop, name);
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
    return path;
}

const char *workshop_run(Workshop *workshop, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *script = keep(workshop, g_strdup_vprintf(format, arguments));
    va_end(arguments);

    const char *root =
        keep(workshop, g_strconcat("ROOT=", keep(workshop, g_get_current_dir()), NULL));
    const char *command[] = {"env", root, "sh", "-ec", script, NULL};
    char *output = NULL;
    int status = -1;
    g_spawn_sync(workshop->folder, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                 NULL, &status, NULL);
    keep(workshop, output);
    if (status != 0)
        fail_msg("failed: %s", script);
    return output;
}

uint64_t workshop_symbol(Workshop *workshop, const char *program, const char *symbol,
                         uint64_t *size)
{
    const char *line = workshop_run(
        workshop, "nm -P '%s' | awk '$1 == \"%s\" { print $3, $4 }' | grep -m1 .", program, symbol);
    char *rest = NULL;
    const uint64_t address = g_ascii_strtoull(line, &rest, 16);
    if (size)
        *size = g_ascii_strtoull(rest, NULL, 16);
    return address;
}
