/* Source paths as debug info or a saved result gives them. Results are newly allocated. */
#pragma once

/* `file` relative to `root` where it is beneath it, else as it is. Either may be NULL. */
char *source_path_shorten(const char *root, const char *file);

/* The real path, relative to `boundary`, of the regular file that `file` names as seen from `root`.
 * NULL where there is none, or it lies outside `boundary` or behind a hidden name: a profile must
 * not be able to pull .git/config or .env into a report. */
char *source_path_find(const char *root, const char *file, const char *boundary);
