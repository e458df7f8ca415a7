/* The bytes or lines of a file or of standard input, gzipped or not, in bounded memory.
 * A failure reads as the end of the input and sticks: source_check reports it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define LIMIT_LINE_BYTES ((size_t)64 << 20)
/* Beyond LIMIT_ANY_EXPANSION, a gzipped file may expand to LIMIT_EXPANSION times its size. */
#define LIMIT_ANY_EXPANSION ((uint64_t)64 << 20)
#define LIMIT_EXPANSION 500
/* Of compressed input whose own size is not known, or sets no bound. */
#define LIMIT_EXPANDED_BYTES ((uint64_t)1 << 30)
/* Of input that has to be held in memory whole. */
#define LIMIT_WHOLE_BYTES ((size_t)1 << 30)

typedef struct Source Source;

/* Without its margin, line ending and colour codes, and followed by a NUL. The text may be changed
 * in place, and is valid until the next call on the source. */
typedef struct {
    char *text;
    size_t length;
    uint64_t number;   /* from 1 */
    bool unterminated; /* the input ends here, with no newline */
} Line;

/* `path` is "-" for standard input. A byte order mark is dropped, and UTF-16 becomes UTF-8. */
Source *source_open(const char *path, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* The next bytes, without consuming them: `wanted` of them unless the input ends first. They are
 * not aligned, and are valid until the next call. `wanted` is at most LIMIT_WHOLE_BYTES. */
const uint8_t *source_peek(Source *source, size_t wanted, size_t *size);

/* As source_peek, and consumes them. */
const uint8_t *source_take(Source *source, size_t wanted, size_t *size);

/* Consumes all that is left, up to LIMIT_WHOLE_BYTES. */
const uint8_t *source_take_rest(Source *source, size_t *size);

/* The whole of a plain regular file, valid as long as the source; NULL for a pipe or gzip. */
const uint8_t *source_map(Source *source, size_t *size);

/* False at the end of the input. */
bool source_line(Source *source, Line *line);

/* Removes colour codes and other terminal controls in place, turns a web page's no-break spaces
 * into plain ones, and returns the new length. */
size_t source_strip_colours(char *text, size_t length);

/* The length of what was put before a line on its way here: the byte order mark of a file that was
 * appended, the time in a CI log, or a mail's quote marks. */
size_t source_margin(const char *line);

/* Whether a gzip stream stopped before its end. */
bool source_cut_off(const Source *source);

bool source_check(const Source *source, GError **error);
