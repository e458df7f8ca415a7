/* Tells a saved result from a profile in a stream, which can be read only once. */
#pragma once

#include <stdbool.h>

/* Leaves standard input unread. */
bool result_is_on_input(void);

/* Makes a named pipe standard input, as it cannot be opened once for a look and again for reading.
 * False for any other file. */
bool move_pipe_to_input(const char *path);
