#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/counters/catalogue.h"
#include "tests/unit/unit.h"

static struct catalogue catalogue;
static struct choice choice;
static struct error error;

static void load(void)
{
    catalogue_clear(&catalogue);
    if (catalogue_open(&catalogue, SHIPPED_CATALOGUE, &error) < 0)
        fail_msg("%s", error.text);
}

static int add_text(const char *text)
{
    char path[] = "/tmp/perfd-catalogue-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    int result = catalogue_add_file(&catalogue, path, &error);
    unlink(path);
    return result;
}

static bool lacks(const char *event, void *absent)
{
    return !absent || strcmp(event, absent) != 0;
}

/* The events of a list on a CPU that has all but one, with a ! first if the list has a fault. */
static const char *expand_without(const char *list, const char *absent)
{
    static char text[8192];
    choice = (struct choice){0};
    int result = catalogue_expand(&catalogue, list, lacks, (void *)absent, &choice, &error);
    char *at = stpcpy(text, result < 0 ? "!" : "");
    for (size_t i = 0; i < choice.event_count; i++)
        at = stpcpy(stpcpy(at, i ? " " : ""), choice.events[i].name);
    return text;
}

static const char *expand(const char *list)
{
    return expand_without(list, NULL);
}

/* With A = 6, B = 0 and C missing, over 2 seconds. */
static double value_of(const char *text)
{
    struct formula formula;
    if (formula_parse(&formula, text, &error) < 0)
        fail_msg("%s: %s", text, error.text);
    double counts[FORMULA_MOST_EVENTS] = {0};
    for (size_t i = 0; i < formula.event_count; i++)
        counts[i] = (double[]){6, 0, NAN}[formula.events[i][0] - 'A'];
    double value = formula_evaluate(&formula, counts, 2);
    formula_clear(&formula);
    return value;
}

static const char *fault_of(const char *text)
{
    struct formula formula;
    assert_int_equal(formula_parse(&formula, text, &error), -1);
    formula_clear(&formula);
    return error.text;
}

static char *repeat(char *at, const char *part, int times)
{
    while (times-- > 0)
        at = stpcpy(at, part);
    return at;
}

TEST(formulas_follow_the_rules_of_arithmetic)
{
    assert_close(value_of("1 + A * 2"), 13);
    assert_close(value_of("(1 + A) * 2"), 14);
    assert_close(value_of("A - 2 - 1"), 3);
    assert_close(value_of("A / 3 / 2"), 1);
    assert_close(value_of("2 * -A - -1"), -11);
    assert_close(value_of("{ A::x.y=1-2 }/Seconds"), 3);
    assert_close(value_of("1.5e3 + .25 + 25E-2"), 1500.5);
    assert_false(signbit(value_of("-B")));
}

TEST(what_cannot_be_worked_out_is_missing)
{
    const char *const texts[] = {"A / B", "B / B", "1 / (A / B)", "0 * C", "A * 1e308 / 1e308"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_true(isnan(value_of(texts[i])));
    assert_close(value_of("B / A"), 0);
}

TEST(a_faulty_formula_says_where)
{
    assert_contains(fault_of(""), "expected a number, an event or ( at the end");
    assert_contains(fault_of("A +"), "at the end");
    assert_contains(fault_of("(A"), "expected an operator or ) at the end");
    assert_contains(fault_of("A) + 1"), "expected an operator at \") + 1\"");
    assert_contains(fault_of("A ^ 2"), "at \"^ 2\"");
    assert_contains(fault_of("1,5 * A"), "at \",5 * A\"");
    assert_contains(fault_of("{A"), "expected } at the end");
    assert_contains(fault_of("{}"), "expected an event");
    assert_contains(fault_of("perf::CYCLES"), "goes in braces");
    assert_contains(fault_of("1e999"), "too large");
}

TEST(formulas_work_up_to_their_limits_and_no_further)
{
    char text[2000];
    repeat(stpcpy(repeat(text, "1+1*(", FORMULA_MOST_DEPTH), "1+1*A"), ")", FORMULA_MOST_DEPTH);
    assert_close(value_of(text), FORMULA_MOST_DEPTH + 7);
    repeat(text, "(", FORMULA_MOST_DEPTH + 1);
    assert_contains(fault_of(text), "nested more than 32 deep");
    repeat(text, "-", 900);
    assert_contains(fault_of(text), "nested more than 32 deep");

    char *end = stpcpy(repeat(text, "A+", 499), "10");
    assert_close(value_of(text), 3004);
    stpcpy(end, "0");
    assert_contains(fault_of(text), "longer than 1000 bytes");

    end = text;
    for (int i = 0; i <= FORMULA_MOST_EVENTS; i++)
        end += sprintf(end, "%sA%d", i ? "+" : "", i);
    assert_contains(fault_of(text), "more than 25 events");
}

TEST(random_text_is_refused_or_evaluated)
{
    uint64_t seed = 1;
    int sound = 0;
    for (int i = 0; i < 200000; i++) {
        char text[9] = "";
        for (uint64_t length = next_random(&seed) % sizeof text; length-- > 0;)
            text[length] = "A1.e+-*/(){} "[next_random(&seed) % 13];
        struct formula formula;
        if (formula_parse(&formula, text, &error) == 0) {
            assert_false(isinf(formula_evaluate(&formula, (double[]){1, 2, 3, 4}, 1)));
            sound++;
        }
        formula_clear(&formula);
    }
    assert_true(sound > 1000);
}

TEST(a_list_keeps_its_order_and_names_each_event_once)
{
    load();
    assert_string_equal(expand(" papi_tot_cyc,,gptl_ipc\tPerf::page-faults IPC,"),
                        "PAPI_TOT_CYC PAPI_TOT_INS perf::PAGE-FAULTS");
    assert_true(choice.events[0].is_named && !choice.events[1].is_named);
    assert_int_equal(choice.metric_count, 1);
    assert_string_equal(expand("GET_TIME_OF_DAY"), "");
    assert_string_equal(expand("skx::MEM_LOAD.L1_HIT:u=1:k=0 PAPI_NATIVE_UOPS sde:::a::b"),
                        "skx::MEM_LOAD.L1_HIT:u=1:k=0 UOPS sde:::a::b");
    assert_false(choice.events[0].is_known);
}

TEST(a_metric_falls_back_on_events_that_the_cpu_has)
{
    load();
    assert_string_equal(expand("CI"), "PAPI_FP_OPS PAPI_LST_INS");
    assert_string_equal(expand_without("CI", "PAPI_LST_INS"), "PAPI_FP_OPS PAPI_L1_DCA");
    assert_string_equal(expand_without("CI", "PAPI_FP_OPS"), "PAPI_FP_OPS PAPI_LST_INS");
}

TEST(every_group_expands_by_number_as_by_name)
{
    load();
    for (int number = 0; number < 20; number++) {
        char word[16], events[1024];
        sprintf(word, "%d", number);
        snprintf(events, sizeof events, "%.1000s", expand(word));
        assert_string_equal(expand(catalogue_find(&catalogue, word)->name), events);
        assert_true(number == 4 ? strcmp(events, "!") == 0
                                : events[0] == 'P' && choice.metric_count);
        for (size_t i = 0; i < choice.event_count; i++)
            assert_true(choice.events[i].is_known);
    }
}

TEST(a_faulty_word_is_named_and_the_rest_is_kept)
{
    load();
    assert_string_equal(expand("4,PAPI_TOT_CYC,20"), "!PAPI_TOT_CYC");
    assert_contains(error.text, "group 4 is retired: it counted traffic on the HyperTransport");
    const char *const faults[][2] = {
        {"20", "there is no counter group 20"},
        {"-1", "there is no counter group -1"},
        {"99999999999999999999", "there is no counter group"},
        {"GPTL_DCMTR", "did you mean DCMRT?"},
        {"A;B\033", "'A;B?' is no event"},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        assert_string_equal(expand(faults[i][0]), "!");
        assert_contains(error.text, faults[i][1]);
    }
    char text[1000], *end = repeat(text, "x", CATALOGUE_EVENT_LIMIT);
    assert_string_equal(expand(text), text);
    repeat(end, "x", 500);
    assert_string_equal(expand(text), "!");
    assert_contains(error.text, "more than 255 bytes");

    end = text;
    for (int i = 0; i <= CATALOGUE_MOST_CHOSEN; i++)
        end += sprintf(end, "E%d,", i);
    assert_int_equal(expand(text)[0], '!');
    assert_int_equal(choice.event_count, 25);
    assert_contains(error.text, "E25 is one event too many");
}

TEST(a_slip_gets_a_suggestion)
{
    load();
    assert_string_equal(catalogue_nearest(&catalogue, "cahce"), "cache");
    assert_string_equal(catalogue_nearest(&catalogue, "PAPI_TOT_CYCC"), "PAPI_TOT_CYC");
    assert_string_equal(catalogue_nearest(&catalogue, "fp_ops"), "PAPI_FP_OPS");
    assert_string_equal(catalogue_nearest(&catalogue, "page-faults"), "perf::PAGE-FAULTS");
    assert_null(catalogue_nearest(&catalogue, "UOPS_RETIRED:ALL"));
}

TEST(a_site_adds_and_replaces_entries)
{
    load();
    size_t count = catalogue.count;
    assert_int_equal(add_text("[group \"mine\"]\nnumber = 2\nmetrics = ipc, WASTE\nevents = X:y=1\n"
                              "[Metric GPTL_IPC]\nformula = papi_tot_iis / PAPI_TOT_CYC\n"
                              "[metric WASTE]\nformula = {A.B} / UOPS\n"
                              "[events]\nevent = UOPS Micro-operations\n"
                              "[group hypertransport]\nevents = HT\n"),
                     0);
    assert_int_equal(catalogue.count, count + 3);
    assert_string_equal(expand("2"), "PAPI_TOT_IIS PAPI_TOT_CYC A.B UOPS X:y=1");
    assert_int_equal(catalogue_find(&catalogue, "cache")->number, -1);
    assert_string_equal(expand("4"), "HT");
}

TEST(a_faulty_file_names_its_line_and_adds_nothing)
{
    const char *const faults[][2] = {
        {"[metric A]\nformula = 1 +", ":4: the formula of A: expected"},
        {"[metric A]\nformula = 1", ":4: the formula of A has no event"},
        {"[metric A]\nmeaning = x", ":3: metric A: it has no formula"},
        {"[metric A]\nformula = PAPI_TOT_CYK", ":3: metric A: unknown event PAPI_TOT_CYK; did you"},
        {"[metric A]\nformula = 1 / IPC", ":3: metric A: IPC is a metric"},
        {"[metric A]\nformula = {a;b}", ":3: metric A: 'a;b' is no event"},
        {"[metric A]\nformla = x", ":4: unknown key formla; did you mean formula?"},
        {"[metric A]\nmeaning = x\nmeaning = y", ":5: meaning is set twice"},
        {"[metric A]\nformula =", ":4: formula has no value"},
        {"[metric ipc]\nformula = {x}", ":3: ipc is already defined on line 1"},
        {"[metric cache]\nformula = {x}", ":3: cache is the name of a group"},
        {"[metric two words]\nformula = {x}", ":3: a name is a letter"},
        {"[group 7]\nevents = x", ":3: a name is a letter"},
        {"[groups a]\nevents = x", ":3: unknown section [groups a]"},
        {"[group a]\nmeaning = x", ":3: group a: it has neither"},
        {"[group a]\nevents = cache", ":3: group a: cache is a group"},
        {"[group a]\nevents = PAPI_NONE", ":3: group a: unknown event PAPI_NONE"},
        {"[group a]\nmetrics = IPCC", ":3: group a: unknown metric IPCC; did you mean IPC?"},
        {"[group a]\nnumber = x", ":4: number is \"x\""},
        {"[group a]\nnumber = 30\n[group b]\nnumber = 30", ":6: group a on line 3 has this number"},
        {"[group a]\nevents = b c d e f g h i j k l m n o p q r s t u v w x y z zz",
         ":3: group a: zz is one event too many"},
        {"[events]\nX = y", ":4: a line of [events] is"},
        {"nonsense", ":3: this is neither"},
    };
    load();
    size_t count = catalogue.count;
    for (size_t i = 0; i < LENGTH(faults); i++) {
        char text[256];
        snprintf(text, sizeof text, "[metric IPC]\nformula = {other}\n%s\n", faults[i][0]);
        assert_int_equal(add_text(text), -1);
        assert_contains(error.text, faults[i][1]);
        assert_int_equal(catalogue.count, count);
        assert_string_equal(expand("IPC"), "PAPI_TOT_INS PAPI_TOT_CYC");
    }
    assert_int_equal(catalogue_add_file(&catalogue, "/", &error), -1);
    assert_contains(error.text, "not a plain file");
}

RUN_TESTS(CASE(formulas_follow_the_rules_of_arithmetic), CASE(what_cannot_be_worked_out_is_missing),
          CASE(a_faulty_formula_says_where), CASE(formulas_work_up_to_their_limits_and_no_further),
          CASE(random_text_is_refused_or_evaluated),
          CASE(a_list_keeps_its_order_and_names_each_event_once),
          CASE(a_metric_falls_back_on_events_that_the_cpu_has),
          CASE(every_group_expands_by_number_as_by_name),
          CASE(a_faulty_word_is_named_and_the_rest_is_kept), CASE(a_slip_gets_a_suggestion),
          CASE(a_site_adds_and_replaces_entries),
          CASE(a_faulty_file_names_its_line_and_adds_nothing))
