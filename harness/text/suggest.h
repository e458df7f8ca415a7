/* Help with a misspelt word. */
#pragma once

/* "; did you mean 'check'?" for the nearest of the NULL-terminated `known` words, or `otherwise`
 * where none is near. Newly allocated. */
char *suggest(const char *word, const char *const *known, const char *otherwise);
