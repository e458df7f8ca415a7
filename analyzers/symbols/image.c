#include "analyzers/symbols/image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

Image *image_from_bytes(GBytes *writable)
{
    g_autoptr(Image) image = g_new0(Image, 1);
    image->bytes = writable;
    size_t size = 0;
    char *start = (char *)g_bytes_get_data(writable, &size);
    elf_version(EV_CURRENT);
    image->elf = start ? elf_memory(start, size) : NULL;
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return NULL;
    const void *id = NULL;
    const ssize_t id_size = dwelf_elf_gnu_build_id(image->elf, &id);
    if (id_size > 0)
        image->build_id = build_id_from_bytes(id, (size_t)id_size);
    return g_steal_pointer(&image);
}

static GBytes *copy_file(int descriptor, size_t size)
{
    char *bytes = g_malloc(size);
    const ssize_t count = read(descriptor, bytes, size);
    return g_bytes_new_take(bytes, (size_t)MAX(count, 0));
}

static GBytes *map_file(int descriptor)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, TRUE, NULL);
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

Image *image_open(const char *path, bool copy)
{
    /* Processes also map devices, and opening one can have effects. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    Image *image = image_from_bytes(copy ? copy_file(descriptor, (size_t)status.st_size)
                                         : map_file(descriptor));
    close(descriptor);
    if (image)
        image->path = g_strdup(path);
    if (image && !copy)
        image->status = status;
    return image;
}

Image *image_of_own_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return image_from_bytes(g_bytes_new(header, size));
}

void image_free(Image *image)
{
    if (!image)
        return;
    elf_end(image->elf);
    g_bytes_unref(image->bytes);
    g_free(image->path);
    g_free(image);
}

bool image_is_intact(const Image *image)
{
    const struct stat *then = &image->status;
    struct stat now;
    if (then->st_ino == 0 || stat(image->path, &now) != 0 || now.st_ino != then->st_ino ||
        now.st_dev != then->st_dev)
        return true;
    if (now.st_size != then->st_size)
        return false;
    if (memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) == 0)
        return true;
    g_autoptr(Image) touched = image_open(image->path, false);
    return touched && build_id_matches(touched->build_id, image->build_id);
}

void image_give_back(const Image *image, const void *bytes, size_t size)
{
    size_t whole;
    const uintptr_t file = (uintptr_t)g_bytes_get_data(image->bytes, &whole);
    const uintptr_t start = (uintptr_t)bytes;
    if (image->status.st_ino == 0 || start - file > whole || size > whole - (start - file))
        return;
    const size_t page = (size_t)getpagesize();
    const size_t skipped = (page - start % page) % page;
    if (size > skipped)
        madvise((char *)bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

Elf_Scn *image_next_section(const Image *image, Elf_Scn *section, GElf_Shdr *header,
                            const char **name)
{
    size_t names = 0;
    if (elf_getshdrstrndx(image->elf, &names) != 0)
        return NULL;
    while ((section = elf_nextscn(image->elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS && header->sh_size > 0 &&
            (*name = elf_strptr(image->elf, names, header->sh_name)))
            break;
    return section;
}

Elf_Data *image_section(const Image *image, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unused;
    const char *found = NULL;
    for (Elf_Scn *section = NULL;
         (section = image_next_section(image, section, header ? header : &unused, &found));)
        if (strcmp(found, name) == 0)
            return elf_getdata(section, NULL);
    return NULL;
}

Elf_Data *image_debug_section(const Image *image, const char *name)
{
    g_autofree char *usual = g_strconcat(".debug_", name, NULL);
    g_autofree char *old = g_strconcat(".zdebug_", name, NULL);
    Elf_Data *data = image_section(image, usual, NULL);
    return data ? data : image_section(image, old, NULL);
}

uint64_t image_number(const Image *image, const void *bytes, size_t size)
{
    const bool big_endian = image->header.e_ident[EI_DATA] == ELFDATA2MSB;
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | ((const uint8_t *)bytes)[big_endian ? i : size - 1 - i];
    return number;
}
