/* A mapping of memory, and the text of /proc/PID/maps that lists them. */
#pragma once

#include "analyzers/symbols/binary.h"

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t offset;     /* of `start` in the file */
    const char *path;    /* as the kernel spells it; "" for anonymous memory */
    uint64_t inode;      /* 0 where unknown */
    uint64_t generation; /* of the inode; 0 where unknown */
    BuildId build_id;
    bool executable;
} Mapping;

/* Parses one line, without its line break; false when it is not a mapping. The path points into
 * the line. */
bool proc_maps_parse_line(const char *line, Mapping *mapping);
