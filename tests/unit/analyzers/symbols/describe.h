/* What the tests of symbols share. A test's state is a Bench. */
#pragma once

#include "analyzers/profile/identity.h"
#include "analyzers/symbols/binary.h"
#include "tests/support/compile.h"
#include "tests/support/unit.h"

#include <gelf.h>
#include <string.h>

typedef struct {
    Workshop *workshop;
    BinaryStore *store;
    GString *text;
    GArray *places;
} Bench;

static inline int bench_setup(void **state)
{
    Bench *bench = g_new(Bench, 1);
    *bench = (Bench){workshop_new(), binary_store_new(true, NULL), g_string_new(NULL),
                     g_array_new(FALSE, FALSE, sizeof(CodePlace))};
    workshop_run(bench->workshop, "mkdir src; cp \"$ROOT\"/tests/programs/symbols/* src");
    *state = bench;
    return 0;
}

static inline int bench_teardown(void **state)
{
    Bench *bench = *state;
    binary_store_free(bench->store);
    workshop_free(bench->workshop);
    g_string_free(bench->text, TRUE);
    g_array_unref(bench->places);
    g_free(bench);
    return 0;
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_setup, bench_teardown)

static inline Binary *open_program(Bench *bench, const char *name)
{
    return binary_store_file(bench->store,
                             &(BinaryRef){.path = workshop_path(bench->workshop, name)});
}

/* Folded names, innermost first, each with its position if it has one: "a x.c:1 < b x.c:7".
 * The text and bench->places last until the next call. */
static inline const char *describe(Bench *bench, Binary *binary, uint64_t address)
{
    g_array_set_size(bench->places, 0);
    g_string_truncate(bench->text, 0);
    binary_describe(binary, address, bench->places);
    for (unsigned i = 0; i < bench->places->len; i++) {
        const CodePlace *place = &g_array_index(bench->places, CodePlace, i);
        g_autofree char *name = identity_fold_name(place->name);
        g_string_append_printf(bench->text, "%s%s", i > 0 ? " < " : "", name);
        if (place->line > 0)
            g_string_append_printf(bench->text, " %s:%u", place->file, place->line);
        assert_int_equal(place->inlined, i + 1 < bench->places->len);
    }
    return bench->text->str;
}

static inline const CodePlace *outermost(const Bench *bench)
{
    return &g_array_index(bench->places, CodePlace, bench->places->len - 1);
}

/* The set of the folded names at every address of the sections whose names start so. */
static inline GHashTable *names_in(Bench *bench, const char *program, const char *prefix)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Binary *binary = open_program(bench, program);
    Elf *elf = binary_elf(binary);
    size_t strings = 0;
    assert_int_equal(elf_getshdrstrndx(elf, &strings), 0);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!g_str_has_prefix(elf_strptr(elf, strings, gelf_getshdr(section, &header)->sh_name),
                              prefix))
            continue;
        for (uint64_t at = 0; at < header.sh_size; at += 1 + header.sh_size / 100000) {
            describe(bench, binary, header.sh_addr + at);
            for (unsigned i = 0; i < bench->places->len; i++)
                g_hash_table_add(
                    names, identity_fold_name(g_array_index(bench->places, CodePlace, i).name));
        }
    }
    return names;
}

static inline void assert_named(GHashTable *names, const char *name)
{
    if (!g_hash_table_contains(names, name))
        fail_msg("no code is named %s", name);
}
