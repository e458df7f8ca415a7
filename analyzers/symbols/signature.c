#include "analyzers/symbols/signature.h"

#include "analyzers/symbols/type_spelling.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEEPEST = 48, /* damaged types can refer to themselves */
    MOST_STEPS = 20000,
};

typedef struct {
    Dies *dies;
    GString *out;
    int depth;
    int steps;
    Dwarf_Die *generic; /* the operator of the lambda whose parameters are being printed */
    unsigned autos;     /* how many of them were "auto" */
} Printer;

static const char *const LITERAL_SUFFIXES[][2] = {
    {"int", ""},         {"unsigned int", "u"},         {"long", "l"}, {"unsigned long", "ul"},
    {"long long", "ll"}, {"unsigned long long", "ull"},
};

static void print_type(Printer *printer, Dwarf_Die *type, const char *declarator);
static void print_entity(Printer *printer, Dwarf_Die *die);

static void print(Printer *printer, const char *text)
{
    g_string_append(printer->out, text);
}

/* NULL for void. */
static Dwarf_Die *type_of(Printer *printer, Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Die declaration = dies_declaration(printer->dies, die);
    return dies_follow(printer->dies, &declaration, DW_AT_type, type) ? type : NULL;
}

/* The type behind typedefs and qualifiers, which are noted in `qualifiers`. */
static Dwarf_Die *peel(Printer *printer, Dwarf_Die *type, const char **qualifiers)
{
    static const char *const spellings[] = {"", " const", " volatile", " const volatile"};
    unsigned found = 0;
    for (int steps = 0; type && steps < DEEPEST; steps++) {
        const int tag = dwarf_tag(type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type)
            break;
        Dwarf_Die inner;
        const bool is_void = !type_of(printer, type, &inner);
        /* An unnamed class goes by its first typedef; a lambda does not. */
        if (tag == DW_TAG_typedef && !is_void && !dwarf_hasattr(&inner, DW_AT_name) &&
            (dwarf_hasattr(&inner, DW_AT_linkage_name) ||
             dwarf_tag(&inner) == DW_TAG_enumeration_type))
            break;
        found |= (tag == DW_TAG_const_type ? 1U : 0U) | (tag == DW_TAG_volatile_type ? 2U : 0U);
        if (is_void)
            type = NULL;
        else
            *type = inner;
    }
    *qualifiers = spellings[found];
    return type;
}

static void separate(Printer *printer, unsigned *count)
{
    if ((*count)++ > 0)
        print(printer, ", ");
}

/* Returns the qualifiers of `this`. */
static const char *print_parameter_list(Printer *printer, Dwarf_Die *owner, unsigned *count)
{
    const char *of_this = "";
    FOR_EACH_CHILD(child, owner)
    {
        const int tag = dwarf_tag(&child);
        Dwarf_Die storage;
        const char *dropped = NULL;
        if (tag == DW_TAG_GNU_formal_parameter_pack && printer->depth < DEEPEST) {
            printer->depth++;
            print_parameter_list(printer, &child, count);
            printer->depth--;
        } else if (tag == DW_TAG_unspecified_parameters) {
            separate(printer, count);
            print(printer, "...");
        } else if (tag == DW_TAG_formal_parameter) {
            Dwarf_Die *type = peel(printer, type_of(printer, &child, &storage), &dropped);
            if (!dwarf_hasattr(&child, DW_AT_artificial)) {
                separate(printer, count);
                print_type(printer, type, "");
            } else if (type && !*of_this && dwarf_tag(type) == DW_TAG_pointer_type) {
                peel(printer, type_of(printer, type, &storage), &of_this);
            }
        }
    }
    return of_this;
}

static const char *print_parameters(Printer *printer, Dwarf_Die *function)
{
    unsigned count = 0;
    print(printer, "(");
    const char *of_this = print_parameter_list(printer, function, &count);
    print(printer, ")");
    return of_this;
}

static void print_value(Printer *printer, Dwarf_Die *parameter)
{
    Dwarf_Die storage;
    Printer aside = {printer->dies, g_string_new(NULL), printer->depth, printer->steps, NULL, 0};
    print_type(&aside, type_of(printer, parameter, &storage), "");
    g_autofree char *type = g_string_free(aside.out, FALSE);
    const int64_t value = (int64_t)dies_number(parameter, DW_AT_const_value);
    if (strcmp(type, "bool") == 0) {
        print(printer, value ? "true" : "false");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(LITERAL_SUFFIXES); i++) {
        if (strcmp(type, LITERAL_SUFFIXES[i][0]) == 0) {
            g_string_append_printf(printer->out, "%" PRId64 "%s", value, LITERAL_SUFFIXES[i][1]);
            return;
        }
    }
    g_string_append_printf(printer->out, "(%s)%" PRId64, type, value);
}

static void print_argument_list(Printer *printer, Dwarf_Die *owner, unsigned *count)
{
    const char *first = NULL;
    FOR_EACH_CHILD(child, owner)
    {
        const int tag = dwarf_tag(&child);
        const char *name = dies_text(printer->dies, &child, DW_AT_name);
        if (name && g_strcmp0(name, first) == 0)
            break; /* GCC lists those of a generic lambda twice */
        first = first ? first : name;
        Dwarf_Die storage;
        if (tag == DW_TAG_GNU_template_parameter_pack && printer->depth < DEEPEST) {
            printer->depth++;
            print_argument_list(printer, &child, count);
            printer->depth--;
        } else if (tag == DW_TAG_template_type_parameter) {
            separate(printer, count);
            print_type(printer, type_of(printer, &child, &storage), "");
        } else if (tag == DW_TAG_template_value_parameter) {
            separate(printer, count);
            print_value(printer, &child);
        }
    }
}

/* Where "<arguments>" starts in a name, or NULL. */
static const char *find_arguments(const char *name)
{
    if (!g_str_has_suffix(name, ">"))
        return NULL;
    if (!g_str_has_prefix(name, "operator"))
        return strchr(name, '<');
    const char *symbol = name + strlen("operator");
    return strcmp(symbol, "<=>") == 0 ? NULL : strchr(symbol + strspn(symbol, "<"), '<');
}

/* The arguments in a recorded name are in the compiler's spelling, so their entries are printed
 * instead where there are any. */
static void print_own_name(Printer *printer, Dwarf_Die *die, const char *name)
{
    const char *arguments = find_arguments(name);
    const size_t before = printer->out->len;
    unsigned count = 0;
    if (arguments) {
        g_string_append_len(printer->out, name, arguments + 1 - name);
        print_argument_list(printer, die, &count);
        print(printer, printer->out->str[printer->out->len - 1] == '>' ? " >" : ">");
    }
    if (count == 0) {
        g_string_truncate(printer->out, before);
        type_spelling_append(printer->out, name);
    }
}

static bool is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool find_call_operator(Printer *printer, Dwarf_Die *type, Dwarf_Die *call)
{
    if (!is_class(dwarf_tag(type)) || dwarf_hasattr(type, DW_AT_name))
        return false;
    FOR_EACH_CHILD(child, type)
    {
        const char *name = dies_text(printer->dies, &child, DW_AT_name);
        if (name && g_str_has_prefix(name, "operator()")) {
            *call = child;
            return true;
        }
    }
    return false;
}

static bool find_scope(Printer *printer, Dwarf_Die *die, Dwarf_Die *scope)
{
    for (Dwarf_Die inner = *die; dies_parent(printer->dies, &inner, scope); inner = *scope)
        if (dwarf_tag(scope) != DW_TAG_lexical_block)
            return true;
    return false;
}

static uint64_t source_position(Dwarf_Die *die)
{
    return dies_number(die, DW_AT_decl_line) << 32 | dies_number(die, DW_AT_decl_column);
}

/* GCC 12 and earlier, which the numbering follows, count all lambdas of a scope together. */
static unsigned count_lambdas_before(Printer *printer, Dwarf_Die *scope, uint64_t position,
                                     int depth)
{
    unsigned count = 0;
    FOR_EACH_CHILD(child, scope)
    {
        Dwarf_Die call;
        if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST)
            count += count_lambdas_before(printer, &child, position, depth + 1);
        else if (find_call_operator(printer, &child, &call) && source_position(&child) < position)
            count++;
    }
    return count;
}

static void print_unnamed(Printer *printer, Dwarf_Die *die)
{
    Dwarf_Die call;
    Dwarf_Die scope;
    if (dwarf_tag(die) == DW_TAG_namespace) {
        print(printer, "(anonymous namespace)");
    } else if (find_call_operator(printer, die, &call)) {
        const bool scoped =
            find_scope(printer, die, &scope) || dwarf_diecu(die, &scope, NULL, NULL);
        print(printer, "{lambda");
        Printer inner = {printer->dies, printer->out, printer->depth, printer->steps, &call, 0};
        print_parameters(&inner, &call);
        printer->steps = inner.steps;
        g_string_append_printf(
            printer->out, "#%u}",
            1 + (scoped ? count_lambdas_before(printer, &scope, source_position(die), 0) : 0));
    } else {
        print(printer, "{unnamed type#1}");
    }
}

static bool enter(Printer *printer)
{
    if (printer->depth >= DEEPEST || ++printer->steps > MOST_STEPS)
        return false;
    printer->depth++;
    return true;
}

/* A namespace, type or function, after the scopes that hold it. */
static void print_entity(Printer *printer, Dwarf_Die *die)
{
    if (!enter(printer))
        return;
    Dwarf_Die declaration = dies_declaration(printer->dies, die);
    Dwarf_Die scope;
    const bool scoped = find_scope(printer, &declaration, &scope);
    if (scoped) {
        print_entity(printer, &scope);
        print(printer, "::");
    }
    const char *name = dies_text(printer->dies, die, DW_AT_name);
    const bool is_function = dwarf_tag(&declaration) == DW_TAG_subprogram;
    if (name)
        print_own_name(printer, is_function ? &declaration : die, name);
    else
        print_unnamed(printer, &declaration);
    /* main and functions of C linkage are not mangled. */
    if (is_function && dies_is_cplusplus(printer->dies, die) &&
        (scoped || !dwarf_hasattr(&declaration, DW_AT_external) ||
         dies_text(printer->dies, die, DW_AT_linkage_name) || (name && find_arguments(name))))
        print(printer, print_parameters(printer, &declaration));
    printer->depth--;
}

static void print_array(Printer *printer, Dwarf_Die *array, const char *qualifiers,
                        const char *declarator)
{
    Dwarf_Die storage;
    print_type(printer, type_of(printer, array, &storage), "");
    g_string_append_printf(printer->out, *declarator ? "%s (%s) " : "%s%s ", qualifiers,
                           declarator);
    FOR_EACH_CHILD(bound, array)
    {
        const uint64_t count = dwarf_hasattr(&bound, DW_AT_upper_bound)
                                   ? dies_number(&bound, DW_AT_upper_bound) + 1
                                   : dies_number(&bound, DW_AT_count);
        g_string_append_printf(printer->out, count ? "[%" PRIu64 "]" : "[]", count);
    }
}

/* Only instances of a generic lambda are recorded: a parameter is taken for the next "auto" if
 * it has the type that was deduced for that. */
static bool print_auto(Printer *printer, const Dwarf_Die *type)
{
    g_autofree char *name = g_strdup_printf("auto:%u", printer->autos + 1);
    unsigned index = 0;
    const char *first = NULL;
    FOR_EACH_CHILD(child, printer->generic)
    {
        const char *own = dies_text(printer->dies, &child, DW_AT_name);
        if (dwarf_tag(&child) != DW_TAG_template_type_parameter || !own)
            continue;
        if (g_strcmp0(own, first) == 0)
            break;
        first = first ? first : own;
        Dwarf_Die storage;
        const char *dropped = NULL;
        const Dwarf_Die *deduced = peel(printer, type_of(printer, &child, &storage), &dropped);
        if (index++ == printer->autos && deduced && deduced->addr == type->addr) {
            printer->autos++;
            print(printer, name);
            return true;
        }
    }
    return false;
}

/* `declarator` is what the types around this one add, such as "* const&". */
static void print_type(Printer *printer, Dwarf_Die *type, const char *declarator)
{
    if (!enter(printer))
        return;
    const char *qualifiers = NULL;
    type = peel(printer, type, &qualifiers);
    const int tag = type ? dwarf_tag(type) : DW_TAG_unspecified_type;
    Dwarf_Die storage;
    if (type && printer->generic && print_auto(printer, type)) {
        g_string_append_printf(printer->out, "%s%s", qualifiers, declarator);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type) {
        const char *mark = tag == DW_TAG_pointer_type     ? "*"
                           : tag == DW_TAG_reference_type ? "&"
                                                          : "&&";
        g_autofree char *longer = g_strconcat(mark, qualifiers, declarator, NULL);
        print_type(printer, type_of(printer, type, &storage), longer);
    } else if (tag == DW_TAG_array_type) {
        print_array(printer, type, qualifiers, declarator);
    } else if (tag == DW_TAG_subroutine_type) {
        print_type(printer, type_of(printer, type, &storage), "");
        g_string_append_printf(printer->out, *declarator ? " (%s)" : " %s", declarator);
        print_parameters(printer, type);
    } else {
        if (type)
            print_entity(printer, type);
        g_string_append_printf(printer->out, "%s%s%s", type ? "" : "void", qualifiers, declarator);
    }
    printer->depth--;
}

char *signature_of_function(Dies *dies, Dwarf_Die *function)
{
    Printer printer = {dies, g_string_new(NULL), 0, 0, NULL, 0};
    print_entity(&printer, function);
    return g_string_free(printer.out, FALSE);
}
