#include "harness/suite/machine.h"

#include "tests/support/unit.h"

#define XEON                                                                                       \
    "processor\t: 0\ncpu family\t: 6\nmodel\t\t: 85\nmodel name\t: Intel(R) Xeon(R) CPU @ "        \
    "2.00GHz\ncpu MHz\t: 1999.9\n\n"

static void assert_name(const char *architecture, const char *cpuinfo, const char *sampler,
                        const char *event, bool kernel, const char *expected)
{
    const Sampling sampling = {(char *)sampler, (char *)event, 1000, kernel};
    g_autofree char *name = machine_name_for(architecture, cpuinfo, &sampling);
    assert_string_equal(name, expected);
    assert_true(machine_name_is_valid(name));
}

static void names_hold_what_makes_costs_comparable(void **state)
{
    assert_name("x86_64", XEON, "perf", "cpu-clock", true,
                "x86_64-intel-xeon-6-85-perf-cpu-clock-kernel");
    assert_name("x86_64", XEON XEON, "ptrace", "wall", false,
                "x86_64-intel-xeon-6-85-ptrace-wall-user");
    assert_name("aarch64",
                "CPU implementer\t: 0x41\nCPU part\t: 0xd0b\n\nCPU implementer\t: 0x41\nCPU "
                "part\t: 0xd05\n",
                "perf", "cycles", false, "aarch64-0x41-0xd05-0xd0b-perf-cycles-user");
    assert_name("x86_64", XEON, "callgrind", "Ir", false, "x86_64-callgrind-ir");
    assert_name("x86_64", XEON, "import", "../cpu/cycles/:u", true, "import-cpu-cycles-u");
}

static void names_stay_in_their_folder(void **state)
{
    assert_false(machine_name_is_valid("../x") || machine_name_is_valid("a/b") ||
                 machine_name_is_valid("") || machine_name_is_valid(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_hold_what_makes_costs_comparable),
                                       cmocka_unit_test(names_stay_in_their_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
