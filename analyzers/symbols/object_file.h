/* A program or library with its debug files. Each part is read when it is first needed. */
#pragma once

#include "analyzers/symbols/locator.h"

typedef struct ObjectFile ObjectFile;

/* Takes the image. The other arguments must outlive the result. */
ObjectFile *object_file_new(Image *image, const char *path, const Locator *locator);
void object_file_free(ObjectFile *file);

/* False once the file has been overwritten in place; nothing else may be asked then. */
bool object_file_is_intact(const ObjectFile *file);

/* Whether only its exported functions have names. */
bool object_file_is_stripped(ObjectFile *file);

/* As their namesakes in binary.h, but nothing is appended for code with no name. */
bool object_file_address_of_offset(const ObjectFile *file, uint64_t offset, uint64_t *address);
void object_file_describe(ObjectFile *file, uint64_t address, GArray *places);
Elf *object_file_elf(const ObjectFile *file);
Dwarf_CFI *object_file_eh_frame(ObjectFile *file);
Dwarf_CFI *object_file_debug_frame(ObjectFile *file);
