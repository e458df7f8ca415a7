#include "tests/support/unit.h"

#include "analyzers/unwind/expression.h"

#include <dwarf.h>

enum {
    RSP = 7,
    RIP = 16,
    STACK = 0x1000
};
#define FAILS UINT64_C(0xdead)

static uint64_t evaluate(const Dwarf_Op *operations, size_t count, uint64_t pc)
{
    const uint64_t words[] = {0x1122334455667788, 42};
    Registers registers = {.pc = pc};
    registers_set(&registers, RSP, STACK);
    StackReader stack;
    stack_reader_start(&stack, &(StackMemory){.copy = words, .size = sizeof words}, STACK);
    const ExpressionScope scope = {&registers, RIP, STACK + 16, &stack};
    uint64_t result;
    return expression_evaluate(operations, count, &scope, &result) ? result : FAILS;
}

#define VALUE_OF(...)                                                                              \
    evaluate((Dwarf_Op[]){__VA_ARGS__}, G_N_ELEMENTS(((Dwarf_Op[]){__VA_ARGS__})), 0)
#define OP(name) ((Dwarf_Op){.atom = DW_OP_##name})
#define OP_WITH(name, operand) ((Dwarf_Op){.atom = DW_OP_##name, .number = (Dwarf_Word)(operand)})

static void test_the_frame_of_a_plt_entry_depends_on_the_place_in_it(void **state)
{
    const Dwarf_Op plt[] = {OP_WITH(breg7, 8), OP(breg16), OP(lit15), OP(and), OP(lit11), OP(ge),
                            OP(lit3),          OP(shl),    OP(plus)};
    assert_int_equal(evaluate(plt, G_N_ELEMENTS(plt), 0x4036), STACK + 8);
    assert_int_equal(evaluate(plt, G_N_ELEMENTS(plt), 0x403b), STACK + 16);
}

static void test_reads_the_stack(void **state)
{
    assert_int_equal(VALUE_OF(OP(call_frame_cfa), OP_WITH(plus_uconst, -8), OP(deref)), 42);
    assert_int_equal(VALUE_OF(OP(breg7), OP_WITH(deref_size, 2)), 0x7788);
    assert_int_equal(VALUE_OF(OP_WITH(breg7, 9), OP(deref)), FAILS);
    assert_int_equal(VALUE_OF(OP(breg6)), FAILS);
}

static void test_operands_keep_their_order_and_sign(void **state)
{
    assert_int_equal(VALUE_OF(OP(lit9), OP(lit2), OP(minus)), 7);
    assert_int_equal(VALUE_OF(OP(lit9), OP(lit2), OP(swap), OP(minus), OP(abs)), 7);
    assert_int_equal(VALUE_OF(OP(lit1), OP(lit2), OP(lit3), OP(rot), OP_WITH(pick, 2)), 3);
    assert_int_equal(VALUE_OF(OP_WITH(consts, -8), OP(lit2), OP(div)), -4);
    assert_int_equal(VALUE_OF(OP_WITH(consts, -8), OP(lit1), OP(shra)), -4);
    assert_int_equal(VALUE_OF(OP_WITH(consts, -1), OP(lit0), OP(lt)), 1);
}

static void test_branches(void **state)
{
    const Dwarf_Op over_one = {.atom = DW_OP_bra, .number = 1, .offset = 2};
    const Dwarf_Op last = {.atom = DW_OP_nop, .offset = 6};
    assert_int_equal(VALUE_OF(OP(lit5), OP(lit1), over_one, OP(lit9), last), 5);
    assert_int_equal(VALUE_OF(OP(lit5), OP(lit0), over_one, OP(lit9), last), 9);
}

static void test_nonsense_fails(void **state)
{
    assert_int_equal(VALUE_OF(OP(plus)), FAILS);
    assert_int_equal(VALUE_OF(OP(lit1), OP(lit0), OP(div)), FAILS);
    assert_int_equal(VALUE_OF(OP_WITH(skip, -3)), FAILS);
    assert_int_equal(VALUE_OF(OP(lit1), OP(lit1), OP(xderef)), FAILS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_frame_of_a_plt_entry_depends_on_the_place_in_it),
        cmocka_unit_test(test_reads_the_stack),
        cmocka_unit_test(test_operands_keep_their_order_and_sign),
        cmocka_unit_test(test_branches),
        cmocka_unit_test(test_nonsense_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
