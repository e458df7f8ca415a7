/* Lists of strings. */
#pragma once

#include <string.h>

/* A NULL-terminated list, in place. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For sorting an array of strings. */
static inline int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}
