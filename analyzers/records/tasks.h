/* The processes and threads that are alive, and the last few that have exited. */
#pragma once

#include "analyzers/base/interner.h"
#include "analyzers/records/code_map.h"

/* Stands for a text as long as the table lives. */
typedef uint32_t NameId;
#define NO_NAME 0

typedef struct Tasks Tasks;

typedef struct {
    CodeMap map;
    NameId name;
    uint32_t thread_count;
} Process;

typedef struct {
    Process *process;
    int32_t tid;
    NameId name;
    bool exited;
} Thread;

Tasks *tasks_new(void);
void tasks_free(Tasks *tasks);

/* Makes the thread, and its process, if need be. Valid until the next change to the table. */
Thread *tasks_thread(Tasks *tasks, int32_t pid, int32_t tid);

/* These are as the recorder's functions of the same names. */
void tasks_fork(Tasks *tasks, int32_t parent_pid, int32_t parent_tid, int32_t pid, int32_t tid);
void tasks_exec(Tasks *tasks, int32_t pid, const char *name);
void tasks_rename(Tasks *tasks, int32_t pid, int32_t tid, const char *name);
void tasks_exit(Tasks *tasks, int32_t pid, int32_t tid);
void tasks_forget(Tasks *tasks);

NameId tasks_thread_name(const Tasks *tasks, int32_t tid);
NameId tasks_process_name(const Tasks *tasks, int32_t pid);
const char *tasks_name(const Tasks *tasks, NameId name);
