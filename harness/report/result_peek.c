#include "harness/report/result_peek.h"

#include "harness/report/result_json.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PEEK_PAUSE_US = 10000
};

/* Copies the start of a pipe and leaves it unread. The writer may send it in pieces. */
static void peek_pipe(int descriptor, char *head, size_t wanted)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0)
        return;
    for (;; g_usleep(PEEK_PAUSE_US)) {
        struct pollfd state = {.fd = descriptor};
        const bool ended = poll(&state, 1, 0) != 0;
        if (tee(descriptor, copy[1], wanted, 0) <= 0 ||
            read(copy[0], head, wanted) == (ssize_t)wanted || ended)
            break;
    }
    close(copy[0]);
    close(copy[1]);
}

bool result_is_on_input(void)
{
    char head[256] = "";
    if (pread(STDIN_FILENO, head, sizeof head - 1, 0) < 0)
        peek_pipe(STDIN_FILENO, head, sizeof head - 1);
    return strstr(head, "\"" RESULT_FORMAT "\"");
}

bool move_pipe_to_input(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) && freopen(path, "r", stdin);
}
