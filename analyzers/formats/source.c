#include "analyzers/formats/source.h"

#include "analyzers/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    CHUNK = 128 * 1024, /* small enough to stay in the CPU's cache */
    ESCAPE = 0x1b,
};

struct Source {
    gzFile file; /* zlib passes plain input through */
    int descriptor;
    bool mappable;
    GMappedFile *mapping;
    char *buffer; /* with one spare byte, for a NUL */
    size_t capacity;
    size_t start; /* of what is not consumed yet */
    size_t end;
    size_t searched_until; /* for what source_strip_colours removes */
    bool has_colours;      /* somewhere up to there */
    uint64_t expanded;
    uint64_t lines;
    char newline;
    bool finished;
    bool cut_off;
    GError *error;
};

static bool within_expansion(Source *source)
{
    if (source->expanded <= LIMIT_ANY_EXPANSION || gzdirect(source->file))
        return true;
    const z_off_t compressed = gzoffset(source->file); /* a pipe has none */
    if (compressed > 0 ? source->expanded / LIMIT_EXPANSION <= (uint64_t)compressed
                       : source->expanded <= LIMIT_EXPANDED_BYTES)
        return true;
    return FAIL(&source->error, ERROR_INPUT,
                "it expands beyond the limit of %s; if it is a profile, gunzip it first",
                compressed > 0 ? G_STRINGIFY(LIMIT_EXPANSION) " times its size" : "1 GiB");
}

static void note_end(Source *source)
{
    int code;
    const char *message = gzerror(source->file, &code);
    const char *cause = strstr(message, ": "); /* after zlib's name for the descriptor */
    cause = cause ? cause + 2 : message;
    source->finished = true;
    source->cut_off = code == Z_BUF_ERROR;
    if (code == Z_ERRNO)
        g_set_error(&source->error, HOTGATE_ERROR, ERROR_SYSTEM, "cannot be read: %s", cause);
    else if (code != Z_OK && code != Z_BUF_ERROR)
        g_set_error(&source->error, HOTGATE_ERROR, ERROR_INPUT,
                    "its gzip data is corrupt (%s); copy it again, in binary mode", cause);
}

/* Appends one chunk to the buffer; false when there is no more. */
static bool fill(Source *source)
{
    if (source->finished || source->error)
        return false;
    if (source->start > 0) {
        memmove(source->buffer, source->buffer + source->start, source->end - source->start);
        source->end -= source->start;
        source->start = source->searched_until = 0;
    }
    if (source->capacity - source->end < CHUNK) {
        source->capacity = 2 * MAX(source->capacity, (size_t)CHUNK);
        source->buffer = g_realloc(source->buffer, source->capacity + 1);
    }
    const int count = gzread(source->file, source->buffer + source->end, CHUNK);
    if (count < CHUNK)
        note_end(source);
    if (count <= 0)
        return false;
    source->end += (size_t)count;
    source->expanded += (uint64_t)count;
    return within_expansion(source);
}

const uint8_t *source_peek(Source *source, size_t wanted, size_t *size)
{
    while (source->end - source->start < MIN(wanted, LIMIT_WHOLE_BYTES) && fill(source))
        continue;
    *size = MIN(wanted, source->end - source->start);
    return (const uint8_t *)source->buffer + source->start;
}

const uint8_t *source_take(Source *source, size_t wanted, size_t *size)
{
    const uint8_t *bytes = source_peek(source, wanted, size);
    source->start += *size;
    return bytes;
}

const uint8_t *source_take_rest(Source *source, size_t *size)
{
    const uint8_t *bytes = source_take(source, LIMIT_WHOLE_BYTES, size);
    if (*size == LIMIT_WHOLE_BYTES && !source->error)
        g_set_error(&source->error, HOTGATE_ERROR, ERROR_INPUT,
                    "it exceeds the limit of 1 GiB for its format; record a shorter profile");
    if (source->error)
        *size = 0;
    return bytes;
}

static void convert_from_utf16(Source *source)
{
    size_t size;
    const char *bytes = (const char *)source_take_rest(source, &size);
    if (source->error)
        return;
    char *text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    if (!text) {
        g_set_error(&source->error, HOTGATE_ERROR, ERROR_INPUT,
                    "it starts as UTF-16 but is not valid; save it as UTF-8");
        return;
    }
    g_free(source->buffer);
    source->buffer = text;
    source->start = 0;
    source->capacity = source->end = size;
}

static void settle_encoding(Source *source)
{
    size_t size;
    const uint8_t *head = source_peek(source, CHUNK, &size);
    if (size >= 3 && memcmp(head, BYTE_ORDER_MARK, 3) == 0)
        source->start += 3;
    else if (size >= 2 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0))
        convert_from_utf16(source);
    head = source_peek(source, CHUNK, &size);
    source->newline = !memchr(head, '\n', size) && memchr(head, '\r', size) ? '\r' : '\n';
}

Source *source_open(const char *path, GError **error)
{
    const int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        g_set_error(error, HOTGATE_ERROR, ERROR_INPUT, "cannot be opened: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Source) source = g_new0(Source, 1);
    struct stat status;
    source->mappable = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                       lseek(descriptor, 0, SEEK_CUR) == 0;
    source->descriptor = descriptor;
    source->file = gzdopen(descriptor, "rb");
    if (!source->file)
        g_error("out of memory");
    gzbuffer(source->file, CHUNK / 4);
    settle_encoding(source);
    return source_check(source, error) ? g_steal_pointer(&source) : NULL;
}

void source_free(Source *source)
{
    if (!source)
        return;
    gzclose(source->file);
    g_clear_pointer(&source->mapping, g_mapped_file_unref);
    g_clear_error(&source->error);
    g_free(source->buffer);
    g_free(source);
}

const uint8_t *source_map(Source *source, size_t *size)
{
    if (!source->mapping && source->mappable && gzdirect(source->file))
        source->mapping = g_mapped_file_new_from_fd(source->descriptor, FALSE, NULL);
    if (!source->mapping)
        return NULL;
    *size = g_mapped_file_get_length(source->mapping);
    return (const uint8_t *)g_mapped_file_get_contents(source->mapping);
}

/* The index after the control sequence that starts at `at` (ECMA-48). */
static size_t after_control(const char *text, size_t at, size_t length)
{
    const int kind = at + 1 < length ? (unsigned char)text[at + 1] : 0;
    size_t next = at + 2;
    if (kind == '[') {
        while (next < length && text[next] >= ' ' && text[next] <= '?')
            next++;
        return next < length && text[next] >= '@' ? next + 1 : next;
    }
    if (kind == ']') { /* a window title, as prompts set */
        while (next < length && text[next] != '\a' && text[next] != ESCAPE && text[next] != '\n')
            next++;
        return next < length && text[next] == '\a' ? next + 1 : next;
    }
    if (kind == '(')
        return next + 1;
    return kind >= '0' ? next : at + 1;
}

size_t source_strip_colours(char *text, size_t length)
{
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        if (text[at] == ESCAPE) {
            at = after_control(text, at, length);
        } else if (at + 1 < length && memcmp(text + at, NO_BREAK_SPACE, 2) == 0) {
            text[kept++] = ' ';
            at += 2;
        } else {
            text[kept++] = text[at++];
        }
    }
    return kept;
}

/* "2024-05-06T07:08:09.1234567Z " */
static const char *after_log_time(const char *line)
{
    const char *at = line;
    for (const char *shape = "0000-00-00T00:00:00"; *shape; shape++, at++)
        if (*shape == '0' ? !g_ascii_isdigit(*at) : *at != *shape)
            return line;
    at += strspn(at, ".0123456789");
    return at[0] == 'Z' && (at[1] == ' ' || !at[1]) ? at + 1 + (at[1] == ' ') : line;
}

size_t source_margin(const char *line)
{
    const char *at = line;
    if (*at == *BYTE_ORDER_MARK && strncmp(at, BYTE_ORDER_MARK, 3) == 0)
        at += 3;
    at = after_log_time(at);
    while (*at == '>') {
        const char *end = at + strspn(at, ">");
        if (*end && *end != ' ')
            break;
        at = end + (*end == ' ');
    }
    return (size_t)(at - line);
}

/* Looks ahead through the whole buffer, so that plain text is searched once, not by line. */
static bool may_have_colours(Source *source, size_t stop)
{
    if (source->searched_until < stop) {
        const char *text = source->buffer + source->start;
        const size_t size = source->end - source->start;
        source->has_colours = memchr(text, ESCAPE, size) || memchr(text, *NO_BREAK_SPACE, size);
        source->searched_until = source->end;
    }
    return source->has_colours;
}

/* The next newline; NULL at the end of the input. */
static const char *find_newline(Source *source)
{
    size_t searched = 0;
    do {
        const size_t size = source->end - source->start;
        const char *found =
            memchr(source->buffer + source->start + searched, source->newline, size - searched);
        if (found)
            return found;
        searched = size;
        if (searched > LIMIT_LINE_BYTES && !source->error)
            g_set_error(&source->error, HOTGATE_ERROR, ERROR_INPUT,
                        "line %" G_GUINT64_FORMAT " exceeds the limit of 64 MiB; "
                        "save the profile with its line breaks",
                        source->lines + 1);
    } while (fill(source));
    return NULL;
}

bool source_line(Source *source, Line *line)
{
    const char *newline = find_newline(source);
    if (source->error || source->start == source->end)
        return false;
    const size_t stop = newline ? (size_t)(newline - source->buffer) : source->end;
    char *text = source->buffer + source->start;
    size_t length = stop - source->start;
    if (may_have_colours(source, stop))
        length = source_strip_colours(text, length);
    while (length > 0 && text[length - 1] == '\r')
        length--;
    text[length] = '\0';
    source->start = newline ? stop + 1 : stop;
    const size_t margin = source_margin(text);
    *line = (Line){text + margin, length - margin, ++source->lines, !newline};
    return true;
}

bool source_cut_off(const Source *source)
{
    return source->cut_off;
}

bool source_check(const Source *source, GError **error)
{
    if (source->error)
        g_propagate_error(error, g_error_copy(source->error));
    return !source->error;
}
