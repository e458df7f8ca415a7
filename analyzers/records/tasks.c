#include "analyzers/records/tasks.h"

#include <string.h>

/* The kernel goes on sampling a thread for a moment after it reports its exit. */
#define LINGERING_THREADS 256

struct Tasks {
    GHashTable *threads;   /* by tid; owns them */
    GHashTable *processes; /* by pid; each is owned by its threads */
    Interner *names;
    Thread *latest;
    GQueue exited; /* tids, oldest first */
};

static NameId name_id(Tasks *tasks, const char *name)
{
    return interner_add(tasks->names, name, strlen(name), NULL);
}

Tasks *tasks_new(void)
{
    Tasks *tasks = g_new0(Tasks, 1);
    tasks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tasks->processes = g_hash_table_new(NULL, NULL);
    tasks->names = interner_new();
    name_id(tasks, "");
    return tasks;
}

void tasks_free(Tasks *tasks)
{
    tasks_forget(tasks);
    g_hash_table_unref(tasks->threads);
    g_hash_table_unref(tasks->processes);
    interner_free(tasks->names);
    g_free(tasks);
}

static Thread *find_thread(const Tasks *tasks, int32_t tid)
{
    return g_hash_table_lookup(tasks->threads, GINT_TO_POINTER(tid));
}

static Process *find_process(const Tasks *tasks, int32_t pid)
{
    return g_hash_table_lookup(tasks->processes, GINT_TO_POINTER(pid));
}

static void leave_process(Tasks *tasks, const Thread *thread)
{
    Process *process = thread->process;
    tasks->latest = NULL;
    if (--process->thread_count > 0)
        return;
    if (find_process(tasks, process->map.pid) == process)
        g_hash_table_remove(tasks->processes, GINT_TO_POINTER(process->map.pid));
    code_map_clear(&process->map);
    g_free(process);
}

static void remove_thread(Tasks *tasks, int32_t tid)
{
    const Thread *thread = find_thread(tasks, tid);
    if (!thread)
        return;
    leave_process(tasks, thread);
    g_hash_table_remove(tasks->threads, GINT_TO_POINTER(tid));
}

/* Removes the threads of a process but the first; where that is NULL, all threads. */
static void remove_threads(Tasks *tasks, const Process *process)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tasks->threads);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Thread *thread = value;
        if (!process || (thread->process == process && thread->tid != process->map.pid)) {
            leave_process(tasks, thread);
            g_hash_table_iter_remove(&iterator);
        }
    }
}

static Thread *add_thread(Tasks *tasks, int32_t pid, int32_t tid)
{
    Process *process = find_process(tasks, pid);
    if (!process) {
        process = g_new0(Process, 1);
        code_map_init(&process->map, pid);
        g_hash_table_insert(tasks->processes, GINT_TO_POINTER(pid), process);
    }
    process->thread_count++;
    remove_thread(tasks, tid);
    Thread *thread = g_new(Thread, 1);
    *thread = (Thread){.process = process, .tid = tid, .name = process->name};
    g_hash_table_insert(tasks->threads, GINT_TO_POINTER(tid), thread);
    return thread;
}

Thread *tasks_thread(Tasks *tasks, int32_t pid, int32_t tid)
{
    Thread *thread = tasks->latest;
    if (!thread || thread->tid != tid)
        thread = find_thread(tasks, tid);
    if (!thread || thread->process->map.pid != pid)
        thread = add_thread(tasks, pid, tid);
    return tasks->latest = thread;
}

void tasks_fork(Tasks *tasks, int32_t parent_pid, int32_t parent_tid, int32_t pid, int32_t tid)
{
    const NameId name = tasks_thread_name(tasks, parent_tid);
    if (pid != parent_pid) /* any that has this pid is dead */
        g_hash_table_remove(tasks->processes, GINT_TO_POINTER(pid));
    Thread *thread = add_thread(tasks, pid, tid);
    if (name != NO_NAME)
        thread->name = name;
    if (pid != parent_pid) {
        const Process *parent = find_process(tasks, parent_pid);
        thread->process->name = name;
        code_map_assign(&thread->process->map, parent ? &parent->map : NULL);
    }
}

void tasks_exec(Tasks *tasks, int32_t pid, const char *name)
{
    Thread *thread = tasks_thread(tasks, pid, pid);
    thread->exited = false; /* another thread that calls exec takes the first one's place */
    if (thread->process->thread_count > 1)
        remove_threads(tasks, thread->process);
    code_map_assign(&thread->process->map, NULL);
    tasks_rename(tasks, pid, pid, name);
}

void tasks_rename(Tasks *tasks, int32_t pid, int32_t tid, const char *name)
{
    Thread *thread = tasks_thread(tasks, pid, tid);
    thread->name = name_id(tasks, name);
    if (tid == pid || thread->process->name == NO_NAME)
        thread->process->name = thread->name;
}

void tasks_exit(Tasks *tasks, int32_t pid, int32_t tid)
{
    Thread *thread = find_thread(tasks, tid);
    if (!thread || thread->exited || thread->process->map.pid != pid)
        return;
    thread->exited = true;
    g_queue_push_tail(&tasks->exited, GINT_TO_POINTER(tid));
    if (tasks->exited.length <= LINGERING_THREADS)
        return;
    const Thread *oldest = find_thread(tasks, GPOINTER_TO_INT(g_queue_pop_head(&tasks->exited)));
    if (oldest && oldest->exited)
        remove_thread(tasks, oldest->tid);
}

void tasks_forget(Tasks *tasks)
{
    remove_threads(tasks, NULL);
    g_queue_clear(&tasks->exited);
}

NameId tasks_thread_name(const Tasks *tasks, int32_t tid)
{
    const Thread *thread = find_thread(tasks, tid);
    return thread ? thread->name : NO_NAME;
}

NameId tasks_process_name(const Tasks *tasks, int32_t pid)
{
    const Process *process = find_process(tasks, pid);
    return process ? process->name : NO_NAME;
}

const char *tasks_name(const Tasks *tasks, NameId name)
{
    return interner_get(tasks->names, name, NULL);
}
