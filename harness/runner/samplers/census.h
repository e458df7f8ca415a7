/* Introduces to a recorder, from /proc, the processes that were running before sampling began. */
#pragma once

#include "analyzers/records/recorder.h"

typedef struct Census Census;

Census *census_new(Recorder *recorder);
void census_free(Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

/* Each reads /proc once for an id, and not at all for one of which the recorder was told. */
void census_name(Census *census, int32_t pid, int32_t tid);
void census_map(Census *census, int32_t pid);

/* The recorder has seen the process start a program, so it knows all its mappings. */
void census_saw_exec(Census *census, int32_t pid);

/* One name for the kernel's numbered workers: "kworker/u4:2-events" gives "kworker/uN". Free it. */
char *census_fold_name(const char *name);
