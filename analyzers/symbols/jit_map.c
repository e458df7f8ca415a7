#include "analyzers/symbols/jit_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    CLOCK_SLACK_SECONDS = 2,
    START_TIME_FIELD = 20, /* of /proc/PID/stat, counting from the one that ends with the name */
};

/* What later lines have left of a function. */
typedef struct {
    uint64_t low;
    uint64_t high;
    const char *name;
} Piece;

struct JitMap {
    char *path;
    int64_t not_before;
    GStringChunk *texts;
    GTree *pieces;      /* disjoint, as keys, in order of their ends */
    struct stat status; /* when last read */
    off_t consumed;
    GString *last_line; /* it ends at `consumed` unless the file was started anew */
    bool superseded;
};

static int by_end(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const Piece *one = left;
    const Piece *other = right;
    return (one->high > other->high) - (one->high < other->high);
}

JitMap *jit_map_new(const char *path, int64_t not_before, GStringChunk *texts)
{
    JitMap *map = g_new0(JitMap, 1);
    map->path = g_strdup(path);
    map->not_before = not_before;
    map->texts = texts;
    map->pieces = g_tree_new_full(by_end, NULL, g_free, NULL);
    map->last_line = g_string_new(NULL);
    return map;
}

void jit_map_free(JitMap *map)
{
    if (!map)
        return;
    g_tree_unref(map->pieces);
    g_string_free(map->last_line, TRUE);
    g_free(map->path);
    g_free(map);
}

static const Piece *first_ending_after(const JitMap *map, uint64_t address)
{
    GTreeNode *node = g_tree_upper_bound(map->pieces, &(Piece){.high = address});
    return node ? g_tree_node_key(node) : NULL;
}

static void insert(JitMap *map, Piece piece)
{
    if (piece.low < piece.high)
        g_tree_insert(map->pieces, g_memdup2(&piece, sizeof piece), NULL);
}

static void overlay(JitMap *map, Piece piece)
{
    for (const Piece *next;
         (next = first_ending_after(map, piece.low)) && next->low < piece.high;) {
        const Piece old = *next;
        g_tree_remove(map->pieces, &old);
        insert(map, (Piece){old.low, piece.low, old.name});
        insert(map, (Piece){piece.high, old.high, old.name});
    }
    insert(map, piece);
}

/* "START SIZE name", in hexadecimal */
static void read_line(JitMap *map, char *line)
{
    char *size_text = NULL;
    char *name = NULL;
    const uint64_t start = g_ascii_strtoull(line, &size_text, 16);
    const uint64_t end = start + g_ascii_strtoull(size_text, &name, 16);
    if (start < end && g_ascii_isspace(*name) && *g_strstrip(name))
        overlay(map, (Piece){start, end, g_string_chunk_insert_const(map->texts, name)});
}

static bool continues(const JitMap *map, FILE *file)
{
    const size_t size = map->last_line->len;
    g_autofree char *found = g_malloc(size + 1);
    return fseeko(file, map->consumed - (off_t)size, SEEK_SET) == 0 &&
           fread(found, 1, size, file) == size && memcmp(found, map->last_line->str, size) == 0;
}

static void read_new_lines(JitMap *map, FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    /* A line with no end is still being written. */
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        map->consumed += size;
        g_string_append_len(g_string_truncate(map->last_line, 0), line, size);
        read_line(map, line);
    }
    free(line);
}

static bool has_news(const JitMap *map, const struct stat *now)
{
    /* Anybody can write to /tmp. Root profiles other users' processes, so it takes their maps. */
    const bool trusted = now->st_uid == geteuid() || now->st_uid == 0 || geteuid() == 0;
    return S_ISREG(now->st_mode) && trusted &&
           now->st_mtime + CLOCK_SLACK_SECONDS >= map->not_before &&
           (now->st_size != map->status.st_size ||
            memcmp(&now->st_mtim, &map->status.st_mtim, sizeof now->st_mtim) != 0);
}

bool jit_map_refresh(JitMap *map)
{
    struct stat now;
    FILE *file = NULL;
    if (!map->superseded && lstat(map->path, &now) == 0 && has_news(map, &now))
        file = fopen(map->path, "re");
    if (file) {
        map->status = now;
        map->superseded = !continues(map, file);
        if (!map->superseded)
            read_new_lines(map, file);
        fclose(file);
    }
    return !map->superseded;
}

bool jit_map_is_empty(const JitMap *map)
{
    return g_tree_nnodes(map->pieces) == 0;
}

bool jit_map_find(const JitMap *map, uint64_t address, CodePlace *place)
{
    const Piece *piece = first_ending_after(map, address);
    if (!piece || piece->low > address)
        return false;
    /* No offset: it would differ each time that the function is compiled. */
    *place = code_place_named(piece->name, 0);
    return true;
}

int64_t jit_map_process_start(int32_t pid, int64_t otherwise)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !strrchr(text, ')'))
        return otherwise;
    g_auto(GStrv) fields = g_strsplit(strrchr(text, ')'), " ", -1);
    struct timespec uptime;
    if (g_strv_length(fields) <= START_TIME_FIELD || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return otherwise;
    const int64_t ticks = g_ascii_strtoll(fields[START_TIME_FIELD], NULL, 10);
    return time(NULL) - uptime.tv_sec + ticks / sysconf(_SC_CLK_TCK);
}
