/* Goes through the records of a perf.data, unpacking those that are compressed. */
#pragma once

#include "analyzers/records/perf_record.h"

/* The records that perf adds to the kernel's. */
typedef enum {
    TOOL_RECORD_FIRST = 64,
    TOOL_RECORD_ATTRIBUTES = 64,
    TOOL_RECORD_EVENT_TYPE = 65,
    TOOL_RECORD_TRACING_DATA = 66,
    TOOL_RECORD_BUILD_ID = 67,
    TOOL_RECORD_FINISHED_ROUND = 68,
    TOOL_RECORD_AUXTRACE = 71,
    TOOL_RECORD_EVENT_UPDATE = 78,
    TOOL_RECORD_FEATURE = 80,
    TOOL_RECORD_COMPRESSED = 81,
    TOOL_RECORD_COMPRESSED_PADDED = 83,
} ToolRecord;

/* `records` is one whole record, or several if they are samples. `block` holds them if they were
 * unpacked, and is otherwise NULL. */
typedef void (*RecordVisitor)(void *context, uint32_t type, Cursor records, GBytes *block);

/* `data` is part of a mapped file, whose pages are given back as they are passed. Returns NULL at
 * its end; else what is wrong, with `data` left at the record where that is. */
const char *perf_data_walk(Cursor *data, RecordVisitor visit, void *context);
