#include "analyzers/formats/format.h"

#include "analyzers/formats/maps.h"

/* Among formats that are equally sure of an input, the first reads it. */
static const Format *const formats[] = {
    &format_native,

    /* Binary formats. */
    &format_pprof,
    &format_perf_data,

    /* Text with a header. */
    &format_callgrind,
    &format_perf_report,

    /* Text known by the shape of its lines. */
    &format_task_finder,
    &format_backtrace,
    &format_instruction_trace,
    &format_systemtap,
    &format_perf_script,
    &format_folded,
};

/* The head as text, whatever its line endings were. */
static char *head_text(const uint8_t *bytes, size_t size)
{
    char *text = g_strndup((const char *)bytes, size);
    const size_t length = source_strip_colours(text, strlen(text));
    if (!memchr(text, '\n', length))
        g_strdelimit(text, "\r", '\n');
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\r')
            text[kept++] = text[i];
    text[kept] = '\0';
    return text;
}

/* What a JSON file is, or NULL for anything else. */
static const char *explain_json(const char *text)
{
    text += strspn(text, " \t\n");
    if (*text != '{' || text[1 + strspn(text + 1, " \t\n")] != '"')
        return NULL;
    if (strstr(text, "\"hotgate-result\""))
        return "it is a hotgate result, not a profile; `hotgate report` prints it, and `hotgate "
               "update --from` with no workload named accepts it";
    if (strstr(text, "\"inclusive_share\""))
        return "it is the JSON that `hotgate show` prints; give the profile that it came from";
    if (strstr(text, "\"hotgate-measurement\""))
        return "it is a hotgate baseline, not a profile; `hotgate check` compares with it and "
               "`hotgate log` shows its history";
    if (strstr(text, "\"command\""))
        return "it is a workload file, not a profile; `hotgate record` makes a profile";
    return "it is JSON, which is no profile format that hotgate reads; export folded stacks or "
           "pprof";
}

static const char *explain_archive(const Head *head)
{
    static const char *const magics[] = {"PK\3\4", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd"};
    const Span start = {(const char *)head->bytes, head->size};
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (span_starts_with(start, magics[i]))
            return "it is compressed with something other than gzip; unpack it first";
    if (span_starts_with(start, "\177ELF"))
        return "it is a program or a core dump, not a profile; `hotgate record` makes a profile";
    return NULL;
}

static const Format *surest_format(const Head *head, GError **error)
{
    const char *cause = explain_json(head->text);
    if (!cause)
        cause = explain_archive(head);
    if (!head->binary && head->text[strspn(head->text, " \t\n")] == '\0')
        cause = "it is empty; check that the tool that wrote it succeeded";
    if (cause) {
        g_set_error_literal(error, HOTGATE_ERROR, ERROR_INPUT, cause);
        return NULL;
    }
    const Format *surest = NULL;
    Match best = MATCH_NONE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && best != MATCH_CERTAIN; i++) {
        const Match match = formats[i]->recognise(head);
        if (match > best) {
            best = match;
            surest = formats[i];
        }
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", formats[i]->name);
    }
    if (!surest)
        g_set_error(error, HOTGATE_ERROR, ERROR_INPUT,
                    "its format is unknown%s; the formats are: %s",
                    head->binary ? ", and it holds NUL bytes, which text in UTF-8 does not" : "",
                    names->str);
    return surest;
}

static bool check_content(const Reading *reading, const Format *format, GError **error)
{
    const Profile *profile = reading->profile;
    /* A run of our own may be too short for a sample, and still has its totals. */
    if (reading->spaces || profile->stacks->len > 0 || format == &format_native)
        return true;
    g_autoptr(GString) notes = g_string_new(NULL);
    for (guint i = 0; i < profile->notes->len; i++)
        g_string_append_printf(notes, " %s", (const char *)profile->notes->pdata[i]);
    return FAIL(error, ERROR_INPUT, "it holds no samples (read as %s); record it again.%s",
                format->name, notes->str);
}

static bool read_recognised(Reading *reading, GError **error)
{
    const Format *format = surest_format(reading->head, error);
    if (!format)
        return false;
    g_autoptr(GError) failure = NULL;
    const bool read = format->read(reading, &failure);
    /* A failure of the source is the cause of whatever the reader made of it. */
    if (!source_check(reading->source, error))
        return false;
    if (!read) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return reading_finish(reading, error) && check_content(reading, format, error);
}

static bool read_input(Reading *reading, GError **error)
{
    Head head;
    head.bytes = source_peek(reading->source, HEAD_BYTES, &head.size);
    if (!source_check(reading->source, error))
        return false;
    g_autofree char *text = head_text(head.bytes, head.size);
    g_autofree char *split = g_strdup(text);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *rest = split, *line; (line = strsep(&rest, "\n"));)
        g_ptr_array_add(lines, line + source_margin(line));
    g_ptr_array_add(lines, NULL);
    head.text = text;
    head.lines = (const char *const *)lines->pdata;
    head.binary = memchr(head.bytes, '\0', MIN(head.size, (size_t)1024));
    reading->head = &head;
    const bool read = read_recognised(reading, error);
    reading->head = NULL;
    return read;
}

static bool name_addresses(Profile **profile, const ReadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) spaces = maps_read(options->maps, error);
    if (!spaces) {
        g_prefix_error(error, "%s: ", options->maps);
        return false;
    }
    g_autoptr(Profile) raw = *profile;
    *profile = maps_name_addresses(raw, spaces, options->symfs);
    return true;
}

static Profile *read_file(const char *path, const ReadOptions *options, GPtrArray **spaces,
                          GError **error)
{
    static const ReadOptions defaults;
    g_autoptr(Source) source = source_open(path, error);
    Reading reading = {.source = source,
                       .options = options ? options : &defaults,
                       .profile = profile_new("", UNIT_SAMPLES)};
    bool read = source && read_input(&reading, error);
    g_autoptr(Profile) profile = reading.profile;
    g_autoptr(GPtrArray) found = reading.spaces;
    if (read && found && !spaces)
        read = FAIL(error, ERROR_INPUT,
                    "it holds mappings and no samples; `hotgate show` lists them, and --maps "
                    "names another profile's addresses with them");
    if (!read) {
        g_prefix_error(error, "%s: ", strcmp(path, "-") == 0 ? "standard input" : path);
        return NULL;
    }
    if (reading.options->maps && !found && !name_addresses(&profile, reading.options, error))
        return NULL;
    if (profile->runs->len == 0)
        profile_add_run(profile);
    if (spaces)
        *spaces = g_steal_pointer(&found);
    return g_steal_pointer(&profile);
}

Profile *formats_read(const char *path, const ReadOptions *options, GError **error)
{
    return read_file(path, options, NULL, error);
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* The files of a folder that are not hidden, in order of name. */
static GPtrArray *list_files(const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (*name != '.' && !g_file_test(file, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&file));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static bool append_file(Profile *all, const char *path, const ReadOptions *options, GError **error)
{
    g_autoptr(Profile) one = formats_read(path, options, error);
    if (!one)
        return false;
    if (all->runs->len == 0)
        profile_set_event(all, one->event, one->unit);
    if (strcmp(one->event, all->event) != 0 || strcmp(one->unit, all->unit) != 0)
        return FAIL(error, ERROR_INPUT,
                    "%s: it measures '%s' in %s, but the files before it '%s' in %s; keep only "
                    "repeats of one measurement in a folder",
                    path, one->event, one->unit, all->event, all->unit);
    if (one->damaged)
        profile_note(all, "%s is damaged.", path);
    profile_append(all, one);
    return true;
}

static Profile *read_folder(const char *path, const ReadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) paths = list_files(path, error);
    if (!paths)
        return NULL;
    if (paths->len == 0) {
        g_set_error(error, HOTGATE_ERROR, ERROR_INPUT,
                    "%s: the folder is empty; put one profile per run in it", path);
        return NULL;
    }
    g_autoptr(Profile) all = profile_new("", UNIT_SAMPLES);
    for (guint i = 0; i < paths->len; i++)
        if (!append_file(all, paths->pdata[i], options, error))
            return NULL;
    return g_steal_pointer(&all);
}

Profile *formats_read_any(const char *path, const ReadOptions *options, GPtrArray **spaces,
                          GError **error)
{
    if (spaces)
        *spaces = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_folder(path, options, error);
    return read_file(path, options, spaces, error);
}

Profile *formats_read_runs(const char *path, const ReadOptions *options, GError **error)
{
    return formats_read_any(path, options, NULL, error);
}
