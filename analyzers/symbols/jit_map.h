/* The names that a process gives to the code it generates, in /tmp/perf-PID.map. */
#pragma once

#include "analyzers/symbols/place.h"

#include <glib.h>

typedef struct JitMap JitMap;

/* A file last written before `not_before` (in seconds of real time) was left by an earlier process
 * with the same id, and is not read. Names go into `texts`. */
JitMap *jit_map_new(const char *path, int64_t not_before, GStringChunk *texts);
void jit_map_free(JitMap *map);

/* Reads what the file has gained. False once another process has started the file anew; the map
 * then keeps what it has. */
bool jit_map_refresh(JitMap *map);

bool jit_map_is_empty(const JitMap *map);

/* Where lines overlap, the later one holds. */
bool jit_map_find(const JitMap *map, uint64_t address, CodePlace *place);

/* When a process started, in seconds of real time; `otherwise` if it is gone. */
int64_t jit_map_process_start(int32_t pid, int64_t otherwise);
