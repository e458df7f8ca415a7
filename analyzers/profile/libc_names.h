/* The C library's many names for one function. */
#pragma once

#include <glib.h>

/* Replaces an internal alias or a per-CPU variant by the name that programs call. */
void libc_names_fold(GString *name);
