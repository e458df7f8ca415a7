#include "harness/gate/mixups/servers.h"

#include "harness/gate/mixups/borrowed.h"
#include "harness/runner/procfs.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* An idle server still wakes for its timers. */
static const double IDLE_PART = 0.1;

typedef struct {
    Side side;
    clockid_t clock;
    double used_ns;
} Server;

struct Servers {
    GArray *all; /* Server */
    uint32_t rounds;
    uint32_t busy_rounds[SIDE_COUNT];
    uint32_t lone_rounds[SIDE_COUNT]; /* in which the other side was all but idle */
    double used_ns[SIDE_COUNT];
};

static bool is_descendant(int32_t pid)
{
    while (pid > 1 && pid != getpid())
        pid = procfs_parent(pid);
    return pid == getpid();
}

static void add_real(GPtrArray *paths, const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        g_ptr_array_add(paths, real);
}

/* The process's program, and the scripts among its arguments. */
static GPtrArray *code_of(int32_t pid)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
    add_real(paths, program);
    char words[4096] = "";
    procfs_read(words, sizeof words - 1, "/proc/%d/cmdline", pid);
    for (const char *word = words; *word; word += strlen(word) + 1) {
        g_autofree char *path =
            *word == '/' ? g_strdup(word) : g_strdup_printf("/proc/%d/cwd/%s", pid, word);
        if (is_script(path))
            add_real(paths, path);
    }
    return paths;
}

/* What the server has used since the last call; 0 once it is gone. */
static double take_use(Server *server)
{
    struct timespec time;
    if (clock_gettime(server->clock, &time) != 0)
        return 0;
    const double before = server->used_ns;
    server->used_ns = (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
    return fmax(server->used_ns - before, 0);
}

Servers *servers_find(const char *const roots[SIDE_COUNT])
{
    Servers *servers = g_new0(Servers, 1);
    servers->all = g_array_new(FALSE, FALSE, sizeof(Server));
    g_autoptr(GArray) pids = procfs_ids("/proc");
    for (guint i = 0; i < pids->len; i++) {
        const int32_t pid = g_array_index(pids, int32_t, i);
        /* The supervisors are hotgate's children, and hotgate may lie in the project. */
        if (!is_descendant(procfs_parent(procfs_parent(pid))))
            continue;
        g_autoptr(GPtrArray) code = code_of(pid);
        /* The base first, since its checkout may lie within the work tree. */
        Server server = {.side = any_is_beneath(code, roots[SIDE_BASE]) ? SIDE_BASE : SIDE_NEW};
        if (!any_is_beneath(code, roots[server.side]) ||
            clock_getcpuclockid(pid, &server.clock) != 0)
            continue;
        take_use(&server);
        g_array_append_val(servers->all, server);
    }
    return servers;
}

void servers_free(Servers *servers)
{
    if (!servers)
        return;
    g_array_unref(servers->all);
    g_free(servers);
}

void servers_count_round(Servers *servers)
{
    double used[SIDE_COUNT] = {0};
    for (guint i = 0; i < servers->all->len; i++) {
        Server *server = &g_array_index(servers->all, Server, i);
        used[server->side] += take_use(server);
    }
    servers->rounds++;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        servers->used_ns[side] += used[side];
        servers->busy_rounds[side] += used[side] > 0;
        const double other = used[side == SIDE_BASE ? SIDE_NEW : SIDE_BASE];
        servers->lone_rounds[side] += other < IDLE_PART * used[side];
    }
}

/* By rounds and not by sums, which one disturbed run could tip. */
static bool worked_alone(const Servers *servers, Side side)
{
    return servers->busy_rounds[side] == servers->rounds &&
           2 * servers->lone_rounds[side] > servers->rounds;
}

static bool got_faster(const Servers *servers, const Change *wall)
{
    return servers->busy_rounds[SIDE_NEW] == servers->rounds && wall->high < 0 &&
           wall->base - wall->new_value > servers->used_ns[SIDE_BASE] / servers->rounds / 2;
}

bool servers_were_shared(const Servers *servers, const Change *wall)
{
    return worked_alone(servers, SIDE_NEW) ||
           (worked_alone(servers, SIDE_BASE) && !got_faster(servers, wall));
}
