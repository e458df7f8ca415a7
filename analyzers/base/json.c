#include "analyzers/base/json.h"

#include <math.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    if (value == trunc(value) && fabs(value) < 0x1p63)
        return json_integer((json_int_t)value);
    return json_real(value);
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void json_append(GString *out, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_bytes, out, flags | JSON_ENCODE_ANY);
}

void json_append_printable(GString *out, const json_t *value, size_t flags)
{
    const size_t start = out->len;
    json_append(out, value, flags);
    if (!strstr(out->str + start, "##"))
        return;
    g_autofree char *text = g_strdup(out->str + start);
    g_string_truncate(out, start);
    for (const char *at = text; *at; at++) {
        if (at[0] == '#' && at[1] == '#')
            g_string_append(out, "\\u0023");
        else
            g_string_append_c(out, *at);
    }
}
