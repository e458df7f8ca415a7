/* Reads a profile of any format, recognised by its content. */
#pragma once

#include "analyzers/profile/profile.h"

/* Each may be NULL. */
typedef struct {
    const char *event; /* which of several events; the default is the file's own, else its first */
    const char *symfs; /* a root under which the binaries of a perf.data are found */
    const char *maps;  /* a file of mappings that names raw addresses */
} ReadOptions;

/* `path` is a file, gzipped or not, or "-" for standard input. An unknown or empty file is an
 * error; one that is cut off or has unreadable lines is `damaged`, with a note that says where. */
Profile *formats_read(const char *path, const ReadOptions *options, GError **error);

/* As formats_read, or for a folder, its profiles in order of name as the runs of one profile. */
Profile *formats_read_runs(const char *path, const ReadOptions *options, GError **error);
