/* GCC and the demangler spell some C++ types differently. */
#pragma once

#include <glib.h>

/* Appends a name that GCC recorded, spelled as the demangler would. */
void type_spelling_append(GString *out, const char *recorded);
