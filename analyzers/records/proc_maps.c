#include "analyzers/records/proc_maps.h"

#include <string.h>

/* Takes a number and the separator after it. The end of the line counts as a space. */
static bool take_number(const char **text, guint base, char separator, uint64_t *value)
{
    char *end;
    if (!g_ascii_isxdigit(**text))
        return false;
    *value = g_ascii_strtoull(*text, &end, base);
    if (end == *text || (*end ? *end : ' ') != separator)
        return false;
    *text = separator == ' ' ? end + strspn(end, " ") : end + 1;
    return true;
}

bool proc_maps_parse_line(const char *line, Mapping *mapping)
{
    enum {
        PERMISSIONS_LENGTH = 4,
        EXECUTE_INDEX = 2
    };
    *mapping = (Mapping){0};
    const char *text = line + strspn(line, " \t");
    if (!take_number(&text, 16, '-', &mapping->start) ||
        !take_number(&text, 16, ' ', &mapping->end) || mapping->end <= mapping->start ||
        strspn(text, "rwxsp-") != PERMISSIONS_LENGTH)
        return false;
    mapping->executable = text[EXECUTE_INDEX] == 'x';
    text += PERMISSIONS_LENGTH;
    text += strspn(text, " ");
    uint64_t device;
    if (!take_number(&text, 16, ' ', &mapping->offset) || !take_number(&text, 16, ':', &device) ||
        !take_number(&text, 16, ' ', &device) || !take_number(&text, 10, ' ', &mapping->inode))
        return false;
    mapping->path = text;
    return true;
}
