#include "analyzers/symbols/build_id.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

BuildId build_id_from_bytes(const void *bytes, size_t size)
{
    BuildId id = {.size = (uint8_t)MIN(size, sizeof id.bytes)};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

bool build_id_matches(BuildId one, BuildId other)
{
    one = build_id_from_bytes(one.bytes, one.size);
    other = build_id_from_bytes(other.bytes, other.size);
    return one.size > 0 && other.size > 0 && memcmp(one.bytes, other.bytes, sizeof one.bytes) == 0;
}

char *build_id_text(BuildId id)
{
    static const char digits[] = "0123456789abcdef";
    char *text = g_malloc0(2 * sizeof id.bytes + 1);
    for (size_t i = 0; i < MIN(id.size, sizeof id.bytes); i++) {
        text[2 * i] = digits[id.bytes[i] >> 4];
        text[2 * i + 1] = digits[id.bytes[i] & 0xf];
    }
    return text;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

BuildId build_id_of_running_kernel(void)
{
    g_autofree char *notes = NULL;
    size_t size = 0;
    if (!g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL))
        return (BuildId){0};
    Elf32_Nhdr note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const char *owner = notes + at + sizeof note;
        at += sizeof note + padded(note.n_namesz) + padded(note.n_descsz);
        if (at <= size && note.n_type == NT_GNU_BUILD_ID && strcmp(owner, ELF_NOTE_GNU) == 0)
            return build_id_from_bytes(owner + padded(note.n_namesz), note.n_descsz);
    }
    return (BuildId){0};
}
