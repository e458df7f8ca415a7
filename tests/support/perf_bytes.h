/* Builds perf records, and sums what became of them. */
#pragma once

#include "analyzers/profile/profile.h"

#include <linux/perf_event.h>
#include <string.h>

/* What put_sample and put_mapping write. */
#define TEST_SAMPLE_FIELDS                                                                         \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_PERIOD)
#define TEST_THREAD (UINT64_C(7) << 32 | 7)

#define PUT_WORDS(bytes, ...)                                                                      \
    g_byte_array_append(bytes, (const guint8 *)(const uint64_t[]){__VA_ARGS__},                    \
                        sizeof((const uint64_t[]){__VA_ARGS__}))

static inline struct perf_event_attr test_event(uint32_t type, uint64_t config)
{
    return (struct perf_event_attr){.type = type,
                                    .size = sizeof(struct perf_event_attr),
                                    .config = config,
                                    .sample_type = TEST_SAMPLE_FIELDS,
                                    .sample_id_all = 1,
                                    .exclude_guest = 1};
}

/* Returns what end_record needs. */
static inline guint start_record(GByteArray *bytes, uint32_t type, uint16_t misc)
{
    const struct perf_event_header header = {.type = type, .misc = misc};
    g_byte_array_append(bytes, (const guint8 *)&header, sizeof header);
    return bytes->len - (guint)sizeof header;
}

static inline void end_record(GByteArray *bytes, guint start)
{
    const uint16_t size = (uint16_t)(bytes->len - start);
    memcpy(bytes->data + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

static inline void put_text(GByteArray *bytes, const char *text)
{
    const guint length = (guint)strlen(text);
    g_byte_array_append(bytes, (const guint8 *)text, length);
    g_byte_array_append(bytes, (const guint8[8]){0}, 8 - length % 8);
}

static inline void put_sample(GByteArray *bytes, uint64_t id, uint64_t time, uint64_t ip,
                              uint64_t period)
{
    const guint start = start_record(bytes, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
    PUT_WORDS(bytes, id, ip, TEST_THREAD, time, period);
    end_record(bytes, start);
}

/* One page. A path in square brackets needs no file, and is the name of all its code. */
static inline void put_mapping(GByteArray *bytes, uint64_t time, uint64_t address, const char *path)
{
    const guint start = start_record(bytes, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);
    PUT_WORDS(bytes, TEST_THREAD, address, 0x1000, 0);
    put_text(bytes, path);
    PUT_WORDS(bytes, TEST_THREAD, time, 0);
    end_record(bytes, start);
}

/* The weight of the stacks that are spelled so: "leaf<caller". */
static inline double weight_of(const Profile *profile, const char *wanted)
{
    double weight = 0;
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t level = 0; level < stack->depth; level++)
            g_string_append_printf(
                text, "%s%s", level > 0 ? "<" : "",
                profile_symbol(profile, profile_stack_symbol(profile, stack, level))->name);
        if (g_str_equal(text->str, wanted))
            weight += stack->weight;
    }
    return weight;
}
