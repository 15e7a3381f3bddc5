#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "collectd/binary.h"
#include "support/cleanup.h"
#include "support/demangle.h"
#include "support/macros.h"

TEST(names_are_those_of_the_source)
{
    const char *const names[][2] = {
        {"main", "main"},
        {"exchange.part.0", "exchange"},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZNK4Grid4sizeEv.cold", "Grid::size"},
        {"_ZN12_GLOBAL__N_14haloEPFviE", "(anonymous namespace)::halo"},
        {"_Z4sendISt4pairIiiEEvT_", "send<std::pair<int, int> >"},
        {"_ZN4GridclEi", "Grid::operator()"},
        {"_ZN4Grid4nameB5cxx11Ev", "Grid::name"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"__solver_MOD_step", "solver::step"},
        {"_Zebra", "_Zebra"},
        {"", ""},
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        AUTO_FREE char *name = demangle(names[i][0]);
        assert_string_equal(name, names[i][1]);
    }
}

__attribute__((noinline)) static uintptr_t return_address(void)
{
    return (uintptr_t)__builtin_return_address(0);
}

extern const char program_start[] __asm__("__executable_start");

static struct site describe(const char *build_id, uintptr_t address)
{
    struct binary *binary = binary_create("/proc/self/exe", build_id);
    struct site site = binary_describe(binary, address - (uintptr_t)program_start);
    binary_destroy(binary);
    return site;
}

TEST(a_site_has_function_file_and_line)
{
    char expected[128];
    uintptr_t address = return_address();
    snprintf(expected, sizeof expected, "%s (test_symbols.c:%d)", __func__, __LINE__ - 1);
    CLEANUP(site_clear) struct site site = describe("", address);
    assert_string_equal(site.label, expected);
}

TEST(a_file_that_was_rebuilt_names_nothing)
{
    CLEANUP(site_clear) struct site site = describe("0123456789abcdef", return_address());
    assert_null(site.function);
    assert_memory_equal(site.label, "exe+0x", 6);
}

TEST(a_file_that_is_cut_short_while_open_loses_only_its_lines)
{
    AUTO_CLOSE int own = open("/proc/self/exe", O_RDONLY), copy = memfd_create("copy", 0);
    assert_true(sendfile(copy, own, NULL, 1 << 30) > 0);
    struct binary *binary = binary_create("/gone", "");
    binary_offer(binary, dup(copy));
    assert_non_null(binary_symbols(binary));
    assert_int_equal(ftruncate(copy, 0), 0);
    CLEANUP(site_clear)
    struct site site = binary_describe(binary, return_address() - (uintptr_t)program_start);
    assert_null(site.file);
    binary_destroy(binary);
}

RUN_TESTS(CASE(names_are_those_of_the_source), CASE(a_site_has_function_file_and_line),
          CASE(a_file_that_was_rebuilt_names_nothing),
          CASE(a_file_that_is_cut_short_while_open_loses_only_its_lines))
