/* ELF symbol tables. The names stay in the image, which must outlive the table. */
#pragma once

#include "analyzers/symbols/functions.h"
#include "analyzers/symbols/image.h"

/* `type` is SHT_SYMTAB or SHT_DYNSYM. False when the image has no such table. */
bool elf_symbols_read(const Image *image, uint32_t type, FunctionTable *table);

/* The image that MiniDebugInfo packs into a stripped one, or NULL. */
Image *elf_symbols_unpack_mini(const Image *image);
