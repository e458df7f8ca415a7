/* One identity for a function across builds and machines. Results are newly allocated. */
#pragma once

#include <stdbool.h>

/* Demangles, and drops what changes from build to build: clone and LTO suffixes, Rust hashes,
 * symbol versions, callgrind's levels of recursion, glibc's per-CPU variants, and the version in a
 * stripped object's "[name]". Folding a folded name changes nothing. */
char *identity_fold_name(const char *raw);

/* Whether a name stands for code that has none: SYMBOL_UNKNOWN, or an address in hexadecimal. */
bool identity_is_nameless(const char *raw);

/* The folded name of a folded object's code that has none: "[libfoo.so]", or "[kernel]". */
char *identity_nameless_in(const char *object);
bool identity_is_nameless_in(const char *name, const char *object);

/* An object's file name without its folder and version numbers. Every spelling of the kernel
 * proper becomes OBJECT_KERNEL. */
char *identity_fold_object(const char *raw);

/* Whether a folded object is the kernel or one of its modules. */
bool identity_is_kernel(const char *object);
