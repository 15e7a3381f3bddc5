/* Selection files: their syntax, and which routines their rules fit. */
#include <stdio.h>
#include <sys/mman.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/select/match.h"
#include "tests/unit/unit.h"

#define AUTO_SELECTION CLEANUP(selection_clear) struct selection

static struct error error;

static int read_bytes(struct selection *selection, const char *text, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("selection", 0);
    assert_int_equal(pwrite(fd, text, size, 0), size);
    return selection_read(selection, fd, "s.tau", &error);
}

static struct selection parse(const char *text)
{
    struct selection selection;
    if (read_bytes(&selection, text, strlen(text)) < 0)
        fail_msg("%s", error.text);
    return selection;
}

static const char *fault_of(const char *text)
{
    struct selection selection;
    assert_int_equal(read_bytes(&selection, text, strlen(text)), -1);
    assert_int_equal(selection.count, 0);
    return error.text;
}

static struct verdict judge(const char *list, const char *rule, struct routine routine)
{
    AUTO_FREE char *text = must_format("BEGIN_%s\n%s\nEND_%s\n", list, rule, list);
    AUTO_SELECTION selection = parse(text);
    return selection_judge(&selection, &routine);
}

struct fit {
    const char *rule, *routine;
    bool fits;
};

static void check_fits(enum routine_language language, const struct fit *cases, size_t count)
{
    for (const struct fit *at = cases; at < cases + count; at++) {
        struct routine routine = {language, .spellings = {at->routine}};
        if (judge("INCLUDE_LIST", at->rule, routine).is_timed != at->fits)
            fail_msg("%s %s %s", at->rule, at->fits ? "misses" : "fits", at->routine);
    }
}

TEST(each_section_gives_its_kind_of_rule)
{
    AUTO_SELECTION selection = parse("# heading\n"
                                     "BEGIN_INCLUDE_LIST\nvoid a(int *)\nEND_INCLUDE_LIST\n"
                                     "BEGIN_EXCLUDE_LIST\n#b\n\"#c\"\nEND_EXCLUDE_LIST\n"
                                     "SECTIONBEGIN_FILE_INCLUDE_LIST\nd.f\nEND_FILE_INCLUDE_LIST\n"
                                     "BEGIN_FILE_EXCLUDE_LIST\n*.h\nEND_FILE_EXCLUDE_LIST\n"
                                     "BEGIN_INSTRUMENT_SECTION\n"
                                     "loops file=\"e.cc\" routine = \"double f#\" level=2\n"
                                     "memory file=\"g.f90\" routine=\"INIT\"\n"
                                     "END_INSTRUMENT_SECTION\n");
    static const int lines[] = {3, 7, 10, 13, 16, 17};
    assert_int_equal(selection.count, RULE_KINDS);
    for (size_t i = 0; i < RULE_KINDS; i++) {
        assert_int_equal(selection.rules[i].kind, i);
        assert_int_equal(selection.rules[i].line, lines[i]);
    }
    assert_string_equal(selection.rules[RULE_EXCLUDE].routine, "#c");
    assert_string_equal(selection.rules[RULE_FILE_EXCLUDE].file, "*.h");
    assert_string_equal(selection.rules[RULE_LOOPS].routine, "double f#");
    assert_string_equal(selection.rules[RULE_LOOPS].file, "e.cc");
    assert_int_equal(selection.rules[RULE_LOOPS].levels, 2);
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "BEGIN_EXCLUDE_LIST\nvoid f#(int)\nEND_EXCLUDE_LIST",
        "\357\273\277BEGIN_EXCLUDE_LIST\r\nvoid f#(int)\r\nEND_EXCLUDE_LIST\r\n",
        "BEGIN_EXCLUDE_LIST\rvoid f#(int)\rEND_EXCLUDE_LIST\r",
        "  begin_Exclude_list \t\n\tvoid f#(int)  \n\n  # note\n end_exclude_list\n\n",
        "BEGIN_EXCLUDE_LIST #tiny\nvoid f#(int) # too often\nEND_EXCLUDE_LIST # done\n",
        "BEGIN_EXCLUDE_LIST\n\"void f#(int)\" #quoted\nEND_EXCLUDE_LIST\n",
    };
    for (size_t i = 0; i < LENGTH(texts); i++) {
        AUTO_SELECTION selection = parse(texts[i]);
        assert_int_equal(selection.count, 1);
        assert_int_equal(selection.rules[0].line, 2);
        assert_string_equal(selection.rules[0].routine, "void f#(int)");
    }
}

TEST(a_fault_is_named_with_its_line)
{
    static const char *const faults[][2] = {
        {"\nBEGIN_EXCLUDE_LIST\nf\n", "s.tau:2: BEGIN_EXCLUDE_LIST has no END_EXCLUDE_LIST"},
        {"END_INCLUDE_LIST\n", "s.tau:1: END_INCLUDE_LIST has no BEGIN_INCLUDE_LIST"},
        {"BEGIN_EXCLUDE_LIST\nEND_INCLUDE_LIST\n", "s.tau:2: END_INCLUDE_LIST does not end the"},
        {"BEGIN_EXCLUDE_LIST\nBEGIN_INCLUDE_LIST\n", "s.tau:2: BEGIN_INCLUDE_LIST comes before"},
        {"BEGIN_EXLUDE_LIST\n", "s.tau:1: BEGIN_EXLUDE_LIST is no keyword; did you mean BEGIN_EX"},
        {"#\r\n\r\nvoid f()\r\n", "s.tau:3: \"void f()\" is outside any section"},
        {"BEGIN_EXCLUDE_LIST\n\"#f\n", "s.tau:2: the closing quote is missing"},
        {"BEGIN_EXCLUDE_LIST\n\"f\" \"g\"\n", "s.tau:2: \"g\" follows the closing quote"},
        {"BEGIN_EXCLUDE_LIST\n\" \"\n", "s.tau:2: the routine's name is empty"},
        {"BEGIN_INSTRUMENT_SECTION\nloop routine=\"f\"\n", "s.tau:2: loop is no command"},
        {"BEGIN_INSTRUMENT_SECTION\nloops\n", "s.tau:2: loops needs routine="},
        {"BEGIN_INSTRUMENT_SECTION\nloops f\n", "s.tau:2: expected routine="},
        {"BEGIN_INSTRUMENT_SECTION\nloops name=f\n", "s.tau:2: loops takes routine=, file= and"},
        {"BEGIN_INSTRUMENT_SECTION\nloops file=a file=b\n", "s.tau:2: file= is given twice"},
        {"BEGIN_INSTRUMENT_SECTION\nloops file=a level=0\n", "s.tau:2: the level is \"0\""},
    };
    for (size_t i = 0; i < LENGTH(faults); i++)
        assert_contains(fault_of(faults[i][0]), faults[i][1]);
}

TEST(what_is_no_small_text_is_refused)
{
    AUTO_FREE char *blanks =
        memset(must_calloc(SELECT_SIZE_LIMIT + 1, 1), ' ', SELECT_SIZE_LIMIT + 1);
    AUTO_SELECTION selection;
    assert_int_equal(read_bytes(&selection, blanks, SELECT_SIZE_LIMIT + 1), -1);
    assert_contains(error.text, "larger than 4 MiB");
    assert_int_equal(read_bytes(&selection, "B\0E\0G\0", 6), -1);
    assert_contains(error.text, "UTF-8");
    assert_int_equal(read_bytes(&selection, blanks, SELECT_SIZE_LIMIT), 0);
}

TEST(rules_fit_functions_of_c)
{
    static const struct fit cases[] = {
        {"sort", "void sort(int *)", true},
        {"sort", "void sort_up(int *)", false},
        {"SORT", "void sort(int *)", false},
        {"v#", "void sort(int *)", false},
        {"sort_*", "void sort_up(int *)", true},
        {"*_up", "void sort_up(int *)", true},
        {"\"#_u?\"", "void sort_up(int *)", true},
        {"void sort_#(int *)", "void sort_up(int *)", true},
        {"void sort_#(int *)", "void sort_up(double *)", false},
        {"void sort_#(int *)", "void sort_up(int **)", false},
        {"void sort_#(int *)", "int sort_up(int *)", false},
        {"void sort_#(int *)", "sort_up", true},
        {"void # (int *)", "void sort_up(int *)", true},
        {"void #", "sort_up", false},
        {"int main(int, char **) C", "int main(int, char * *)", true},
        {"int main(int argc, char *argv[])", "int main(int, char * *)", true},
        {"void f(void) C [{f.c} {1,1}-{9,1}]", "void f()", true},
        {"f()", "void f(int)", true},
        {"double *make(size_t)", "double * make(long unsigned int)", true},
        {"double make(size_t)", "double * make(long unsigned int)", false},
        {"static void f(struct cell *)", "void f(const struct cell * restrict)", true},
        {"void f(long)", "void f(long long int)", false},
        {"void f(int, #)", "void f(int, char, char)", true},
    };
    check_fits(ROUTINE_C, cases, LENGTH(cases));
}

TEST(rules_fit_functions_of_cxx)
{
    static const struct fit cases[] = {
        {"double multiply#", "double multiply(double**, int)", true},
        {"double multiply#", "void multiply_all()", false},
        {"solve", "ns::Solver::solve(int) const", true},
        {"Solver::#", "ns::Solver::solve(int) const", true},
        {"olver::solve", "ns::Solver::solve(int) const", false},
        {"::solve", "ns::solve(int)", false},
        {"::solve", "(anonymous namespace)::solve(int)", true},
        {"void solve(int)", "ns::solve(int)", false},
        {"f()", "f(int)", false},
        {"Grid::at", "Grid<std::pair<int, int> >::at(int)", true},
        {"twice<int>", "int twice<int>(int)", true},
        {"twice<int>", "long twice<long>(long)", false},
        {"T twice(T)", "T twice(T) [with T = int]", true},
        {"f(const std::vector<double> &)", "f(std::vector<double, std::allocator<double> > const&)",
         true},
        {"f(const std::vector<int> &)", "f(std::vector<double, std::allocator<double> > const&)",
         false},
        {"std::string name(std::string)",
         "name[abi:cxx11](std::__cxx11::basic_string<char, std::char_traits<char>, "
         "std::allocator<char> >)",
         true},
        {"V::operator*", "V::operator*(double)", true},
        {"V::operator*", "V::operator+(double)", false},
        {"double &V::operator()(int)", "V::operator()(int)", true},
        {"bool operator<(V, V)", "operator<(V, V)", true},
        {"operator<", "operator<<(V, V)", false},
        {"operator new", "operator new(unsigned long)", true},
        {"Grid::~Grid()", "Grid::~Grid()", true},
        {"run::#", "run(int)::{lambda(int)#1}::operator()(int) const", false},
        {"run#", "run(int)::{lambda(int)#1}::operator()(int) const", true},
        {"run", "run(int)::{lambda(int)#1}::operator()(int) const", false},
        {"\"#Matrix#\"", "invert(Matrix&)", true},
    };
    check_fits(ROUTINE_CXX, cases, LENGTH(cases));
}

TEST(rules_fit_routines_of_fortran_in_any_case)
{
    static const struct fit cases[] = {
        {"FOO", "foo", true},
        {"Foo", "physics::foo", true},
        {"PHYSICS::FOO", "physics::foo", true},
        {"PHYSICS::#", "physics::foo", true},
        {"OCEAN::FOO", "physics::foo", false},
        {"FOO [{foo.f90} {1,7}-{9,9}]", "foo", true},
        {"FOO", "foo2", false},
        {"void #", "foo", false},
    };
    check_fits(ROUTINE_FORTRAN, cases, LENGTH(cases));
}

TEST(a_file_rule_is_a_name_or_the_end_of_a_path)
{
    static const struct fit cases[] = {
        {"foo1.f", "/src/test/foo1.f", true},  {"foo?.*", "/src/test/foo1.f", true},
        {"oo1.f", "/src/test/foo1.f", false},  {"*test*", "/src/test/foo1.f", false},
        {"test/*", "/src/test/foo1.f", true},  {"./test/foo1.f", "/src/test/foo1.f", true},
        {"/src/*", "/src/test/foo1.f", true},  {"/test/*", "/src/test/foo1.f", false},
        {"foo1.F", "/src/test/foo1.f", false}, {"foo1.f", NULL, true},
    };
    for (const struct fit *at = cases; at < cases + LENGTH(cases); at++) {
        struct routine routine = {ROUTINE_C, {"f"}, at->routine};
        assert_int_equal(judge("FILE_INCLUDE_LIST", at->rule, routine).is_timed, at->fits);
    }
}

TEST(only_a_whole_name_in_the_include_list_names_a_routine)
{
    struct routine routine = {ROUTINE_CXX, .spellings = {"double multiply(int)"}};
    assert_true(judge("INCLUDE_LIST", "multiply", routine).is_named);
    assert_true(judge("INCLUDE_LIST", "double multiply#", routine).is_named);
    assert_false(judge("INCLUDE_LIST", "mult#", routine).is_named);
    assert_false(judge("INCLUDE_LIST", "\"#\"", routine).is_named);
}

TEST(exclusion_wins_and_every_rule_that_fits_is_marked)
{
    AUTO_SELECTION selection = parse("BEGIN_INCLUDE_LIST\na#\nnone\nEND_INCLUDE_LIST\n"
                                     "BEGIN_EXCLUDE_LIST\nab\nEND_EXCLUDE_LIST\n"
                                     "BEGIN_INSTRUMENT_SECTION\nloops routine=\"#b\" file=\"x.c\"\n"
                                     "END_INSTRUMENT_SECTION\n");
    static const struct {
        const char *name, *file;
        bool is_timed;
        int loop_levels;
    } cases[] = {{"ab", "x.c", false, 0},
                 {"aab", "x.c", true, 1},
                 {"aab", "y.c", true, 0},
                 {"b", "x.c", false, 1}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct routine routine = {ROUTINE_C, {cases[i].name}, cases[i].file};
        struct verdict verdict = selection_judge(&selection, &routine);
        assert_int_equal(verdict.is_timed, cases[i].is_timed);
        assert_int_equal(verdict.loop_levels, cases[i].loop_levels);
    }
    for (size_t i = 0; i < selection.count; i++)
        assert_int_equal(selection.rules[i].matched, i != 1);
}

/* The sanitizers are the judges here, together with the one thing that always holds. */
TEST(any_text_is_a_signature_that_fits_itself)
{
    static const char *const pieces[] = {
        "(", ")",      "<",   ">",        "[",     "]",     "{",  "}",        ",",    " ", "n::",
        "*", "size_t", "int", "operator", "const", "[abi:", " [", "decltype", "long", "a", "&",
    };
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[256] = "f", *end = text + 1;
        for (uint64_t count = next_random(&seed) % 16; count > 0; count--)
            end = stpcpy(end, pieces[next_random(&seed) % LENGTH(pieces)]);
        struct routine routine = {ROUTINE_CXX, .spellings = {text}};
        if (!judge("INCLUDE_LIST", text, routine).is_timed)
            fail_msg("%s", text);
    }
}

RUN_TESTS(CASE(each_section_gives_its_kind_of_rule),
          CASE(a_file_reads_the_same_however_it_was_saved), CASE(a_fault_is_named_with_its_line),
          CASE(what_is_no_small_text_is_refused), CASE(rules_fit_functions_of_c),
          CASE(rules_fit_functions_of_cxx), CASE(rules_fit_routines_of_fortran_in_any_case),
          CASE(a_file_rule_is_a_name_or_the_end_of_a_path),
          CASE(only_a_whole_name_in_the_include_list_names_a_routine),
          CASE(exclusion_wins_and_every_rule_that_fits_is_marked),
          CASE(any_text_is_a_signature_that_fits_itself))
