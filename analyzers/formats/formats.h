/* Reads a profile of any format, recognised by its content. */
#pragma once

#include "analyzers/base/extents.h"
#include "analyzers/profile/profile.h"

/* Each may be NULL. */
typedef struct {
    const char *event; /* which of several events; the default is the file's own, else its first */
    const char *symfs; /* a root under which the binaries of a perf.data are found */
    const char *maps;  /* a file of mappings that names raw addresses */
    struct BinaryStore *binaries; /* not live, and of `symfs`: keeps them from file to file */
} ReadOptions;

/* `options` may be NULL. `path` is a file, gzipped or not, or "-" for standard input. An unknown or
 * empty file is an error; one that is cut off or has unreadable lines is `damaged`, with a note
 * that says where. */
Profile *formats_read(const char *path, const ReadOptions *options, GError **error);

/* As formats_read, or for a folder, its profiles in order of name as the runs of one profile. */
Profile *formats_read_runs(const char *path, const ReadOptions *options, GError **error);

/* A file, or part of one, in a process's memory. */
typedef struct {
    Extent extent;
    char permissions[5];
    const char *path;
} MappedRegion;

/* What one process had mapped between two execs. */
typedef struct {
    int32_t pid;     /* 0 where unknown */
    uint32_t execs;  /* how many execs of this process came before */
    char *program;   /* the first file that was mapped */
    uint64_t base;   /* where the program starts */
    GArray *regions; /* MappedRegion, in order of address, without overlaps */
    GStringChunk *paths;
} AddressSpace;

/* As formats_read_runs, for `show`. A SystemTap task-finder log holds no samples: it gives a
 * profile with no stacks, and its AddressSpace pointers, in order of appearance, in `*spaces`,
 * which the caller unrefs. For any other input `*spaces` is NULL. */
Profile *formats_read_any(const char *path, const ReadOptions *options, GPtrArray **spaces,
                          GError **error);
