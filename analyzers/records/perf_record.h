/* Decodes the records of perf_event_open(2), from a live ring or from a perf.data. */
#pragma once

#include "analyzers/base/cursor.h"
#include "analyzers/records/proc_maps.h"

#include <linux/perf_event.h>

typedef struct PerfDecoder PerfDecoder;

/* The cursors are empty where the event does not record the field. */
typedef struct {
    uint64_t ip;
    uint64_t period; /* the record's, else the event's fixed one, else 1 */
    Cursor counters; /* PERF_SAMPLE_READ */
    Cursor chain;    /* with its PERF_CONTEXT_ markers */
    Cursor branches; /* struct perf_branch_entry */
    uint64_t register_abi;
    Cursor registers;
    Cursor stack;    /* the valid bytes only */
    bool stack_full; /* the copy took all the room that it had */
} PerfSample;

/* Pointers lead into the record's bytes. Fields that the event does not record are 0. */
typedef struct {
    uint32_t type;  /* a PERF_RECORD_ value */
    uint16_t misc;  /* PERF_RECORD_MISC_ bits, such as SWITCH_OUT and SWITCH_OUT_PREEMPT */
    uint32_t event; /* counts from 0 in the order in which the events were added */
    const struct perf_event_attr *attributes; /* the event's, until another is added */
    uint64_t id;
    uint64_t time;
    int32_t pid; /* whom it is about: for a FORK the child, for a SWITCH who comes or goes */
    int32_t tid;
    uint32_t cpu;
    union {
        PerfSample sample; /* SAMPLE */
        Mapping mapping;   /* MMAP, MMAP2 */
        const char *name;  /* COMM */
        struct {
            int32_t pid;
            int32_t tid;
        } other;       /* FORK, EXIT: the parent; SWITCH_CPU_WIDE: the next or previous thread */
        uint64_t lost; /* LOST, LOST_SAMPLES */
    };
} PerfRecord;

/* Of the record at the start of `bytes`; all 0 when they are too few. */
static inline struct perf_event_header perf_record_header(Cursor bytes)
{
    const uint64_t word = cursor_u64(&bytes);
    return (struct perf_event_header){
        .type = (uint32_t)word, .misc = (uint16_t)(word >> 32), .size = (uint16_t)(word >> 48)};
}

PerfDecoder *perf_decoder_new(void);
void perf_decoder_free(PerfDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfDecoder, perf_decoder_free)

/* Returns the event's index. Records with no id, or an unknown one, are the first event's, so
 * events of one layout that need not be told apart are added once, with no id. */
uint32_t perf_decoder_add_event(PerfDecoder *decoder, const struct perf_event_attr *attributes);
/* `id` is what PERF_EVENT_IOC_ID gives for one of the event's descriptors. */
void perf_decoder_add_id(PerfDecoder *decoder, uint32_t event, uint64_t id);

uint32_t perf_decoder_event_count(const PerfDecoder *decoder);
const struct perf_event_attr *perf_decoder_event(const PerfDecoder *decoder, uint32_t event);
/* False for an id that was never added. */
bool perf_decoder_find_id(const PerfDecoder *decoder, uint64_t id, uint32_t *event);

/* `bytes` is one record, from its header on. False when it is malformed or there is no event. */
bool perf_decode(const PerfDecoder *decoder, Cursor bytes, PerfRecord *record);

/* One value of PERF_SAMPLE_READ. */
typedef struct {
    uint64_t value;
    uint64_t id;
} PerfCounter;

/* Takes the next of a sample's `counters`; false when there are no more. */
bool perf_next_counter(Cursor *counters, uint64_t read_format, PerfCounter *counter);

/* Only the time, 0 where there is none. Of a sample it needs just the first PERF_TIME_PREFIX bytes.
 */
uint64_t perf_decode_time(const PerfDecoder *decoder, Cursor bytes);
#define PERF_TIME_PREFIX 80

/* The size of the whole records at the start whose times rise, or stay, from `*time` on. It moves
 * that to the time of the last of them. A time of UINT64_MAX ends them. */
size_t perf_decode_rising(const PerfDecoder *decoder, Cursor records, uint64_t *time);
