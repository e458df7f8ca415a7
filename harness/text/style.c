#include "harness/text/style.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PLAIN_WIDTH = 120,
    NARROWEST = 40,
    WIDEST = 1000,
};

TextStyle text_style_plain(void)
{
    return (TextStyle){PLAIN_WIDTH, "", "", "", "", "", "", ""};
}

TextStyle text_style_for(FILE *stream)
{
    TextStyle style = text_style_plain();
    const char *no_color = g_getenv("NO_COLOR");
    if (isatty(fileno(stream)) && !(no_color && *no_color) &&
        g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        style = (TextStyle){PLAIN_WIDTH, "\033[1m",  "\033[2m",  "\033[31m",
                            "\033[32m",  "\033[33m", "\033[36m", "\033[0m"};

    const char *columns = g_getenv("COLUMNS");
    guint64 width = 0;
    struct winsize window;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, WIDEST, &width, NULL))
        style.width = width;
    else if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        style.width = window.ws_col;
    style.width = MAX(style.width, NARROWEST);
    return style;
}
