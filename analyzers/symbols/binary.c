#include "analyzers/symbols/binary.h"

#include "analyzers/profile/profile.h"
#include "analyzers/symbols/jit_map.h"
#include "analyzers/symbols/kallsyms.h"
#include "analyzers/symbols/kernel_table.h"
#include "analyzers/symbols/object_file.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define DELETED " (deleted)"
/* Asking the system whether a file has changed takes longer than describing an address. */
#define ADDRESSES_PER_CHECK 128

struct BinaryStore {
    Locator locator;
    int64_t created; /* in seconds of real time */
    bool watching;   /* it was told of a running process, so this is no finished recording */
    GStringChunk *texts;
    GPtrArray *binaries;
    GHashTable *known; /* a text that identifies code, to its Binary */
    GBytes *kernel_table;
    Kallsyms *running_kernel; /* borrowed from its Binary */
};

/* At most one of `file`, `kernel` and `jit` is set. */
struct Binary {
    BinaryStore *store;
    const char *path;
    const char *object;
    const char *nameless; /* the name of its code that has none */
    const char *problem;  /* why none of the three is set */
    ObjectFile *file;
    Kallsyms *kernel;
    JitMap *jit;
    _Atomic bool overwritten;
};

static const char *G_GNUC_PRINTF(2, 3) text(BinaryStore *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(store->texts, made);
}

static void binary_free(void *data)
{
    Binary *binary = data;
    object_file_free(binary->file);
    kallsyms_free(binary->kernel);
    jit_map_free(binary->jit);
    g_free(binary);
}

BinaryStore *binary_store_new(bool live, const char *symfs)
{
    BinaryStore *store = g_new0(BinaryStore, 1);
    store->locator = locator_make(live, symfs);
    store->created = time(NULL);
    store->texts = g_string_chunk_new(1 << 14);
    store->binaries = g_ptr_array_new_with_free_func(binary_free);
    store->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return store;
}

void binary_store_free(BinaryStore *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->known);
    g_ptr_array_unref(store->binaries);
    g_string_chunk_free(store->texts);
    g_bytes_unref(store->kernel_table);
    g_free(store->locator.symfs);
    g_free(store);
}

static Binary *add_binary(BinaryStore *store, const char *key, const char *path, const char *object)
{
    Binary *binary = g_new0(Binary, 1);
    binary->store = store;
    binary->path = text(store, "%s", path);
    binary->object = text(store, "%s", object);
    binary->nameless = object[0] == '[' ? binary->object : text(store, "[%s]", object);
    g_ptr_array_add(store->binaries, binary);
    g_hash_table_insert(store->known, g_strdup(key), binary);
    return binary;
}

/* Without a build id, only the file's state tells a rebuilt program from the one before. */
static char *file_key(const BinaryStore *store, const BinaryRef *ref, const char *path,
                      char **lasting)
{
    g_autofree char *id = build_id_text(ref->build_id);
    *lasting = g_strdup_printf("file %s %" PRIu64 " %" PRIu64 " %s", id, *id ? 0 : ref->inode,
                               *id ? 0 : ref->generation, path);
    struct stat status;
    if (*id || !store->locator.live || stat(path, &status) != 0 ||
        (ref->inode != 0 && ref->inode != status.st_ino))
        return g_strdup(*lasting);
    return g_strdup_printf("state %jd %jd.%ld %s", (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, *lasting);
}

static const char *explain_absence(BinaryStore *store, const BinaryRef *ref, const char *path)
{
    if (path[0] == '[')
        return g_str_has_prefix(path, "[vdso")
                   ? text(store, "%s is not this machine's, so its functions have no names", path)
                   : NULL;
    g_autoptr(Image) other = image_open(path, false);
    const char *cause = "is missing or is not a readable ELF file";
    if (other && (store->locator.live || ref->build_id.size > 0))
        cause = "is not the build that was profiled";
    else if (other)
        cause = "cannot be matched with the recording, which has no build id for it";
    return text(store, "%s %s, so its functions have no names; %s", path, cause,
                store->watching
                    ? "keep it in place and readable while it runs"
                    : "put the profiled file under a folder and name that with --symfs");
}

static void open_file(Binary *binary, const BinaryRef *ref, const char *path)
{
    BinaryStore *store = binary->store;
    Image *image = NULL;
    if (g_str_has_prefix(path, "[vdso"))
        image = locator_vdso(&store->locator, ref);
    else if (path[0] != '[')
        image = locator_binary(&store->locator, ref, path);
    if (image)
        binary->file = object_file_new(image, text(store, "%s", path), &store->locator);
    binary->problem = image ? NULL : explain_absence(store, ref, path);
}

Binary *binary_store_file(BinaryStore *store, const BinaryRef *ref)
{
    store->watching |= store->locator.live && ref->pid > 0;
    const size_t mark = g_str_has_suffix(ref->path, DELETED) ? strlen(DELETED) : 0;
    g_autofree char *path = g_strndup(ref->path, strlen(ref->path) - mark);
    g_autofree char *lasting = NULL;
    g_autofree char *key = file_key(store, ref, path, &lasting);
    Binary *binary = g_hash_table_lookup(store->known, key);
    if (binary && !binary->overwritten) {
        /* This process may lead to a file that was gone when another mapped it. */
        if (!binary->file && store->locator.live && ref->pid > 0)
            open_file(binary, ref, path);
        return binary;
    }
    binary = add_binary(store, key, ref->path, path[0] == '[' ? path : basename(path));
    g_hash_table_insert(store->known, g_steal_pointer(&lasting),
                        binary); /* for when it is deleted */
    open_file(binary, ref, path);
    return binary;
}

Binary *binary_store_kernel(BinaryStore *store, BuildId build_id)
{
    g_autofree char *id = build_id_text(build_id);
    g_autofree char *key = g_strconcat("kernel ", id, NULL);
    Binary *binary = g_hash_table_lookup(store->known, key);
    if (binary)
        return binary;
    binary = add_binary(store, key, OBJECT_KERNEL, OBJECT_KERNEL);
    g_autofree char *list = locator_kallsyms(&store->locator, build_id);
    const bool running = g_strcmp0(list, RUNNING_KALLSYMS) == 0;
    if (running && store->kernel_table && !kernel_table_is_valid(store->kernel_table))
        g_clear_pointer(&store->kernel_table, g_bytes_unref);
    if (running)
        binary->kernel = store->running_kernel = kallsyms_open(list, store->kernel_table);
    else if (list)
        binary->kernel = kallsyms_open(list, NULL);
    else
        binary->problem =
            *id ? "the recording is of another kernel, so kernel functions have no names; run "
                  "`perf archive` where it was made, and unpack the result in ~/.debug"
                : "the recording does not identify its kernel, so kernel functions have no names; "
                  "record to a file, without --no-buildid";
    return binary;
}

void binary_store_use_kernel_table(BinaryStore *store, GBytes *table)
{
    if (!store->kernel_table)
        store->kernel_table = g_bytes_ref(table);
}

GBytes *binary_store_make_kernel_table(BinaryStore *store)
{
    return store->running_kernel ? kallsyms_make_table(store->running_kernel) : NULL;
}

Binary *binary_store_jit(BinaryStore *store, int32_t pid)
{
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", pid);
    Binary *binary = g_hash_table_lookup(store->known, path);
    if (binary && (!store->watching || jit_map_refresh(binary->jit)))
        return binary;
    binary = add_binary(store, path, path, basename(path));
    g_autofree char *moved =
        store->locator.symfs ? g_build_filename(store->locator.symfs, path, NULL) : NULL;
    binary->jit =
        jit_map_new(moved && g_file_test(moved, G_FILE_TEST_EXISTS) ? moved : path,
                    store->watching ? jit_map_process_start(pid, store->created) : 0, store->texts);
    jit_map_refresh(binary->jit);
    return binary;
}

void binary_anchor_kernel(Binary *kernel, const char *symbol, uint64_t address)
{
    if (kernel->kernel)
        kallsyms_anchor(kernel->kernel, symbol, address);
}

bool binary_has_file(const Binary *binary)
{
    return binary->file != NULL;
}

const char *binary_object(Binary *binary, uint64_t address)
{
    uint64_t offset = 0;
    const Function *function =
        binary->kernel ? kallsyms_find(binary->kernel, address, &offset) : NULL;
    return function && *function->origin ? function->origin : binary->object;
}

/* Its file, unless that can no longer be read. */
static ObjectFile *readable_file(Binary *binary)
{
    if (binary->file && !binary->overwritten)
        binary->overwritten = !object_file_is_intact(binary->file);
    return binary->overwritten ? NULL : binary->file;
}

const char *binary_problem(Binary *binary)
{
    if (binary->kernel && kallsyms_are_hidden(binary->kernel))
        return "kernel addresses are hidden, so kernel functions have no names; run as root, or "
               "`sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`";
    if (binary->jit && jit_map_refresh(binary->jit) && jit_map_is_empty(binary->jit))
        return "generated code has no names, since its process wrote no /tmp/perf-PID.map; start "
               "node with --perf-basic-prof, or java with -XX:+UnlockDiagnosticVMOptions "
               "-XX:+DumpPerfMapAtExit";
    if (readable_file(binary) && binary->path[0] != '[' && object_file_is_stripped(binary->file))
        return text(binary->store, NOTE_STRIPPED, binary->path);
    if (binary->overwritten)
        return text(binary->store,
                    "%s was overwritten while it was profiled, so its functions have no names; "
                    "remove it before writing the new one",
                    binary->path);
    return binary->problem;
}

bool binary_address_of_offset(Binary *binary, uint64_t file_offset, uint64_t *address)
{
    return binary->file && object_file_address_of_offset(binary->file, file_offset, address);
}

static void describe(Binary *binary, uint64_t address, GArray *places)
{
    const unsigned before = places->len;
    CodePlace place = code_place_named(binary->nameless, 0);
    if (binary->kernel) {
        uint64_t offset = 0;
        const Function *function = kallsyms_find(binary->kernel, address, &offset);
        if (function)
            place = code_place_named(function->name, offset);
    } else if (binary->jit) {
        jit_map_find(binary->jit, address, &place);
    } else if (binary->file && !binary->overwritten) {
        object_file_describe(binary->file, address, places);
    }
    if (places->len == before)
        g_array_append_val(places, place);
}

void binary_describe_each(Binary *binary, const uint64_t *addresses, uint32_t count, GArray *places,
                          uint32_t *ends)
{
    for (uint32_t i = 0; i < count; i++) {
        if (i % ADDRESSES_PER_CHECK == 0 && !readable_file(binary) && binary->jit)
            jit_map_refresh(binary->jit);
        describe(binary, addresses[i], places);
        ends[i] = places->len;
    }
}

void binary_describe(Binary *binary, uint64_t address, GArray *places)
{
    uint32_t end;
    binary_describe_each(binary, &address, 1, places, &end);
}

Elf *binary_elf(Binary *binary)
{
    return readable_file(binary) ? object_file_elf(binary->file) : NULL;
}

Dwarf_CFI *binary_eh_frame(Binary *binary)
{
    return readable_file(binary) ? object_file_eh_frame(binary->file) : NULL;
}

Dwarf_CFI *binary_debug_frame(Binary *binary)
{
    return readable_file(binary) ? object_file_debug_frame(binary->file) : NULL;
}
