/* Reads profiles from literals, and spells them out for comparison with literals. */
#pragma once

#include "analyzers/formats/formats.h"

/* A temporary file; the caller unlinks it and frees the path. */
char *temporary_file(const void *bytes, size_t size);

/* NULL, with `error` set, where formats_read refuses the bytes. */
Profile *try_read_bytes(const void *bytes, size_t size, const ReadOptions *options, GError **error);

/* Fails the test where the text is refused. */
Profile *read_text(const char *text);

/* The profile has exactly these folded stacks, under raw names. */
void assert_stacks(const Profile *profile, const char *folded);

/* The text gives these folded stacks and is not damaged. */
void assert_reads_as(const char *text, const char *folded);

/* The text is damaged, with a note that holds `words`. */
void assert_damaged(const char *text, const char *words);

/* The text is refused, with a message that holds `words`. */
void assert_refused(const char *text, const char *words);

bool has_note(const Profile *profile, const char *words);

/* The frame `level` above the leaf of a stack. */
const Frame *frame_at(const Profile *profile, StackId stack, uint32_t level);
const Symbol *symbol_at(const Profile *profile, StackId stack, uint32_t level);
