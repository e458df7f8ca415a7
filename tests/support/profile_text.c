#include "tests/support/profile_text.h"

#include "analyzers/formats/folded.h"
#include "tests/support/unit.h"

#include <string.h>
#include <unistd.h>

char *temporary_file(const void *bytes, size_t size)
{
    char *path;
    const int descriptor = g_file_open_tmp(NULL, &path, NULL);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return path;
}

Profile *try_read_bytes(const void *bytes, size_t size, const ReadOptions *options, GError **error)
{
    g_autofree char *path = temporary_file(bytes, size);
    Profile *profile = formats_read(path, options, error);
    unlink(path);
    return profile;
}

Profile *read_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    Profile *profile = try_read_bytes(text, strlen(text), NULL, &error);
    if (!profile)
        fail_msg("%s\n%.2000s", error->message, text);
    return profile;
}

void assert_stacks(const Profile *profile, const char *folded)
{
    g_autoptr(CostVector) costs = costs_from_profile(profile, &(CostView){.exact_names = true});
    g_autoptr(GString) text = g_string_new(NULL);
    folded_write(costs, text);
    assert_string_equal(text->str, folded);
}

void assert_reads_as(const char *text, const char *folded)
{
    g_autoptr(Profile) profile = read_text(text);
    assert_stacks(profile, folded);
    if (profile->damaged)
        fail_msg("%s\n%s", (const char *)profile->notes->pdata[profile->notes->len - 1], text);
}

bool has_note(const Profile *profile, const char *words)
{
    for (guint i = 0; i < profile->notes->len; i++)
        if (strstr(profile->notes->pdata[i], words))
            return true;
    return false;
}

void assert_damaged(const char *text, const char *words)
{
    g_autoptr(Profile) profile = read_text(text);
    if (!profile->damaged || !has_note(profile, words))
        fail_msg("no damage that says '%s' in:\n%s", words, text);
}

void assert_refused(const char *text, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = try_read_bytes(text, strlen(text), NULL, &error);
    if (profile || !strstr(error->message, words))
        fail_msg("'%s' lacks '%s'", profile ? "no error" : error->message, words);
}

const Frame *frame_at(const Profile *profile, StackId stack, uint32_t level)
{
    return profile_frame(profile, profile_stack(profile, stack)->frames[level]);
}

const Symbol *symbol_at(const Profile *profile, StackId stack, uint32_t level)
{
    return profile_symbol(profile, frame_at(profile, stack, level)->symbol);
}
