/* A sampler's collectors at work on the runs of one measurement. */
#pragma once

#include "harness/runner/runner_state.h"

typedef struct Session Session;

/* Gives each subject its empty results. The arguments must outlive the session. */
Session *session_open(Runner *runner, const Sampling *sampling, Subject *subjects,
                      uint32_t subject_count, GError **error);
/* Completes the subjects' results. */
void session_close(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

void session_begin_round(Session *session, uint32_t round);

/* Runs a subject's command once, at the size of this index. The run joins that size's profile if it
 * lasts `keep_from_ns` or more. */
bool session_run(Session *session, uint32_t subject, uint32_t size, uint64_t keep_from_ns,
                 GError **error);

/* Makes one run of the first subject by watching a process: see runner_attach. */
bool session_watch(Session *session, int32_t pid, double seconds, GError **error);
