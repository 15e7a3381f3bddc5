/* A selection file, and what it says of routines. The text after a NUL is a routine's name. */
#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/select/match.h"
#include "tests/fuzz/fuzz.h"

static void judge(struct selection *selection, const char *name)
{
    const struct routine routines[] = {
        {ROUTINE_C, {"int solve(double *grid, unsigned long n)", name}, "src/solver/grid.c"},
        {ROUTINE_CXX, {name, "ns::Matrix<double>::operator()(int) const"}, name},
        {ROUTINE_FORTRAN, {name}, NULL},
    };
    for (size_t i = 0; i < LENGTH(routines); i++) {
        struct verdict verdict = selection_judge(selection, &routines[i]);
        REQUIRE(verdict.is_timed || !verdict.is_named);
        REQUIRE(verdict.is_timed || selection_has_lists(selection));
    }
    selection_lists_name(selection, RULE_INCLUDE, name);
    selection_lists_name(selection, RULE_EXCLUDE, name);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    size_t length = strnlen((const char *)bytes, size), skipped = length + (length < size);
    AUTO_FREE char *name = must_format("%.*s", (int)(size - skipped), bytes + skipped);
    CLEANUP(selection_clear) struct selection selection;
    struct error error = {""};
    if (selection_load(&selection, fuzz_file(bytes, length), &error) < 0) {
        REQUIRE(error.text[0] && selection.count == 0);
        return false;
    }
    judge(&selection, name);
    return true;
}

void fuzz_seeds(seed_taker *take)
{
    static const char lists[] =
        "\xef\xbb\xbf# Lists\r\nBEGIN_INCLUDE_LIST\r\nint solve(double *, unsigned long) C\r\n"
        "\"#Matrix#\" # why\r\nEND_INCLUDE_LIST\r\n"
        "BEGIN_EXCLUDE_LIST\nvoid ns::f<std::vector<int, A>>(const char *name[3]) [{a.cc} {1,1}]\n"
        "::operator<<#\nEND_EXCLUDE_LIST\n"
        "\0decltype(auto) (anonymous namespace)::g[abi:cxx11](basic_string<char>)::{lambda()#1}";
    static const char files[] =
        "BEGIN_FILE_INCLUDE_LIST\n./solver/*.c\nEND_FILE_INCLUDE_LIST\n"
        "BEGIN_FILE_EXCLUDE_LIST\n?.f90\nEND_FILE_EXCLUDE_LIST\n"
        "BEGIN_INSTRUMENT_SECTION\nloops file=\"grid.c\" routine=\"#solve#\" level = 2\n"
        "static timer routine=\"f\"\nEND_INSTRUMENT_SECTION\n\0MOD::STEP";
    take(lists, sizeof lists - 1);
    take(files, sizeof files - 1);
}

static void make_rules(struct bytes *input, unsigned count)
{
    fuzz_print(input, "BEGIN_EXCLUDE_LIST\n");
    while (count-- > 0)
        fuzz_print(input, "void ns::f%u(double *, #)\n", count);
    fuzz_print(input, "END_EXCLUDE_LIST\n");
}

static void make_parameters(struct bytes *input, unsigned count)
{
    fuzz_print(input, "BEGIN_EXCLUDE_LIST\nvoid f(");
    fuzz_repeat(input, count, "const A<B<int>> &a, ");
    fuzz_print(input, "int)\nEND_EXCLUDE_LIST\n");
}

/* The routine's name nearly fits the rule after each of its scopes. */
static void make_scopes(struct bytes *input, unsigned count)
{
    bytes_add_text(input, "BEGIN_EXCLUDE_LIST\na#z\nEND_EXCLUDE_LIST\n");
    fuzz_repeat(input, count, "a::");
    fuzz_print(input, "f");
}

const struct shape fuzz_shapes[] = {
    {"rules", make_rules, 10000},
    {"parameters", make_parameters, 10000},
    {"scopes of a name", make_scopes, 2000},
    {0},
};
