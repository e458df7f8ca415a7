/* What a reader of one format provides, and the help that it gets. To add a format, define a
 * Format in a file of its own and give it a row in the table in formats.c. */
#pragma once

#include "analyzers/base/error.h"
#include "analyzers/formats/formats.h"
#include "analyzers/formats/source.h"
#include "analyzers/formats/text.h"

enum {
    LIMIT_STACK_DEPTH = 1000000,
    LIMIT_SYMBOLS = 4000000,
    LIMIT_FRAMES = 500000000, /* of all distinct stacks together */
    HEAD_BYTES = 256 * 1024,
};
#define LIMIT_COST 1e24 /* of a stack */

/* The first HEAD_BYTES of the input, decompressed. The last line may be partial. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    const char *text;         /* up to the first NUL, without colour codes; lines end in \n */
    const char *const *lines; /* of `text`, without margins; NULL-terminated */
    bool binary;              /* there is a NUL near the start */
} Head;

/* The surest format reads the input; among equals, the first in the table. */
typedef enum {
    MATCH_NONE,
    MATCH_WEAK,    /* other text could look like this */
    MATCH_LIKELY,  /* it has lines that only this format has */
    MATCH_CERTAIN, /* a magic number or signature */
} Match;

typedef struct {
    uint64_t count;
    uint64_t first; /* a line number */
} LineTally;

/* One input being read. */
typedef struct {
    Source *source; /* at its start */
    const ReadOptions *options;
    const Head *head;  /* whose `bytes` last only until the source is used */
    Profile *profile;  /* empty, with no event, for the reader to fill; or to free and replace */
    Line line;         /* the latest from reading_next_line */
    GPtrArray *spaces; /* AddressSpace *, from an input that holds mappings and no samples */

    /* Private. */
    bool in_data;
    LineTally outside; /* skipped above the data */
    LineTally pending; /* skipped since the latest data */
    LineTally broken;
    uint64_t last_skipped;
    StackId stacks_counted;
    uint64_t frames_counted;
} Reading;

typedef struct {
    const char *name; /* as the user knows it: "perf script" */
    Match (*recognise)(const Head *head);
    /* Messages and notes leave out the file's name. The caller reports failures of the source,
     * skipped lines, limits, and a profile that holds nothing. */
    bool (*read)(Reading *reading, GError **error);
} Format;

extern const Format format_native;
extern const Format format_perf_data;
extern const Format format_pprof;
extern const Format format_callgrind;
extern const Format format_perf_report;
extern const Format format_task_finder;
extern const Format format_backtrace;
extern const Format format_instruction_trace;
extern const Format format_perf_script;
extern const Format format_systemtap;
extern const Format format_folded;

/* Moves `line` on; false at the end of the input, or once the profile is past a limit.
 * Say what became of each line with one of the next five; blanks and comments need none. */
bool reading_next_line(Reading *reading);

/* The line was data. */
void reading_used_line(Reading *reading);

/* The line before, if it was skipped, has turned out to be data. */
void reading_used_line_before(Reading *reading);

/* The line is not of this format. Amid the data, that is damage; above or below it, only worth
 * a note. A shell prompt or perf's chatter is ignored anywhere. */
void reading_skip_line(Reading *reading);

/* The line is other text, in a place where the format allows any: only worth a note. */
void reading_ignore_line(Reading *reading);

/* The line is of this format but unreadable or cut off: damage wherever it is. */
void reading_broken_line(Reading *reading);

/* Marks the profile as damaged, with a note that says where. */
void reading_damage(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The profile's frame for a function; an empty name is SYMBOL_UNKNOWN. */
FrameId reading_add_frame(Reading *reading, Span name, Span object);

/* A frame named "0x" and its address, which ReadOptions.maps can then give a name. */
FrameId reading_add_address(Reading *reading, uint64_t address, Span object);

/* Code that the tool could not name. Addresses change from run to run, so it is SYMBOL_UNKNOWN
 * unless there are maps to name it. */
FrameId reading_add_nameless(Reading *reading, uint64_t address, Span object);

/* With its source position; as reading_add_nameless where it has no name. */
FrameId reading_add_printed(Reading *reading, const PrintedFrame *printed);

/* As profile_add_stack, for frames that come outermost first. */
StackId reading_add_stack_from_root(Reading *reading, Origin origin, const FrameId *frames,
                                    uint32_t depth);

/* False, for good, once the profile is past a limit on its size or `frames` more would take it
 * there. The reader may then stop. */
bool reading_has_room(Reading *reading, uint64_t frames);

/* Fails for a stack deeper than LIMIT_STACK_DEPTH. */
bool reading_check_depth(size_t depth, GError **error);

/* For the caller of a reader: reports what was skipped, and fails past a limit. */
bool reading_finish(Reading *reading, GError **error);

/* The index among `names` of the event that the options ask for, by its full name or else
 * without modifiers and PMU ("cycles" finds "cpu_core/cycles/u"); `usual` when they ask for none.
 * Notes the other events on `profile`. An unknown event is -1, and the error lists the names. */
int reading_choose_event(Reading *reading, const char *const *names, size_t count, size_t usual,
                         GError **error);

/* Whether `wanted` is the event's name, with or without its modifiers and PMU. */
bool event_matches(const char *name, const char *wanted);

/* The unit of an event's periods: UNIT_NANOSECONDS for the clocks, else UNIT_COUNT. */
const char *event_period_unit(const char *name);
