/* What a perf.data says about its samples: in a file, before and after them; in a pipe, among them.
 */
#pragma once

#include "analyzers/formats/perf_data_walk.h"

#define PERF_DATA_MAGIC "PERFILE2"

/* Texts point into the file, and are "" where it does not say. */
typedef struct {
    Cursor data;         /* the records */
    bool piped;          /* the rest is known only once perf_data_header_add has seen them */
    const char *missing; /* how a file is incomplete, or NULL */

    PerfDecoder *decoder;
    GPtrArray *event_names; /* const char *, by event; NULL where there is none */
    GHashTable *build_ids;  /* BuildId *, by path */
    BuildId kernel_id;
    const char *host;
    const char *kernel_release;
    const char *architecture;
    bool in_folder; /* the samples are in files beside this one */
    bool has_trace; /* there is a hardware trace, such as Intel PT's */
} PerfDataHeader;

/* The header needs clearing also after a failure. */
bool perf_data_header_read(PerfDataHeader *header, Cursor file, GError **error);
void perf_data_header_clear(PerfDataHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfDataHeader, perf_data_header_clear)

/* Learns from one of perf's own records, which must outlive the header. */
void perf_data_header_add(PerfDataHeader *header, Cursor record);

/* The name in the file, else the one that perf gives such an event. The caller frees it. */
char *perf_data_event_name(const PerfDataHeader *header, uint32_t event);
