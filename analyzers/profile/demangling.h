/* One spelling for a C++ or Rust function, whether it comes mangled or as another tool printed it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool demangling_is_mangled(const char *name);

/* C++ keeps its parameters, which tell overloads apart, and loses its return type. Rust loses its
 * hashes. Any other name stays as it is. */
void demangling_apply(GString *name);
