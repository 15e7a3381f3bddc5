/* A file of counter groups and formulas, on top of a small one. The text after a NUL is tried both
 * as a formula and as a list of events. */
#include <math.h>
#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/counters/catalogue.h"
#include "tests/fuzz/fuzz.h"

static const char base[] = "[events]\nevent = PAPI_TOT_CYC Cycles\nevent = PAPI_TOT_INS\n"
                           "[metric IPC]\nformula = PAPI_TOT_INS / PAPI_TOT_CYC\n"
                           "[group summary]\nnumber = 0\nmetrics = IPC\n";

static void evaluate(const struct formula *formula)
{
    static const double counts[FORMULA_MOST_EVENTS] = {3, 0, 1e300, -1, NAN};
    REQUIRE(!isinf(formula_evaluate(formula, counts, 0.5)));
}

static bool has_short_name(const char *event, void *data)
{
    (void)data;
    return strlen(event) <= strlen("PAPI_TOT_CYC");
}

static void expand(const struct catalogue *catalogue, const char *list)
{
    struct choice choice = {0};
    struct error error = {""};
    REQUIRE(catalogue_expand(catalogue, list, has_short_name, NULL, &choice, &error) == 0 ||
            error.text[0]);
    for (size_t i = 0; i < choice.metric_count; i++) {
        for (size_t j = 0; j < choice.metrics[i]->formula_count; j++)
            evaluate(&choice.metrics[i]->formulas[j]);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    size_t length = strnlen((const char *)bytes, size), skipped = length + (length < size);
    AUTO_FREE char *words = must_format("%.*s", (int)(size - skipped), bytes + skipped);
    struct error error = {""};
    CLEANUP(formula_clear) struct formula formula;
    if (formula_parse(&formula, words, &error) == 0)
        evaluate(&formula);

    CLEANUP(catalogue_clear) struct catalogue catalogue;
    REQUIRE(catalogue_open(&catalogue, fuzz_file(base, strlen(base)), &error) == 0);
    size_t before = catalogue.count;
    bool is_valid = catalogue_add_file(&catalogue, fuzz_file(bytes, length), &error) == 0;
    REQUIRE(is_valid || (error.text[0] && catalogue.count == before));
    expand(&catalogue, words);
    for (size_t i = before; i < catalogue.count; i++)
        expand(&catalogue, catalogue.entries[i].name);
    return is_valid;
}

void fuzz_seeds(seed_taker *take)
{
    static const char metrics[] =
        "\xef\xbb\xbf[metric GPTL_rate] ; why\r\nmeaning = \"A \\\"rate\\\"\" # why\r\n"
        "formula = -({perf::PAGE-FAULTS} + papi_tot_cyc) * 1.5e-3 / seconds\r\n"
        "formula = {raw:r1a} - .5\r\n[metric IPC]\nformula = 2 * PAPI_TOT_INS\n"
        "\0(A + {b:c}) / -seconds * 1e3";
    static const char groups[] =
        "[events]\nevent = PAPI_L1_DCM Misses\n[group \"mine\"]\nnumber = 0\nmeaning = 'Mine'\n"
        "events = PAPI_L1_DCM, native:x\nmetrics = IPC\n[group old]\nretired = it is gone\n"
        "\0"
        "0,old GPTL_IPC TIME PAPI_NATIVE_x";
    take(metrics, sizeof metrics - 1);
    take(groups, sizeof groups - 1);
}

static void make_metrics(struct bytes *input, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fuzz_print(input,
                   "[metric m%u]\nformula = PAPI_TOT_INS / {e%u}\n[group g%u]\nnumber = "
                   "%u\nmetrics = m%u IPC\n",
                   i, i, i, i, i);
}

static void make_terms(struct bytes *input, unsigned count)
{
    for (int i = 0; i < 500; i++) {
        fuzz_print(input, "[metric m%d]\nformula = ", i);
        fuzz_repeat(input, count, "{e} * 2 + ");
        fuzz_print(input, "1\n");
    }
}

/* Quotations that never end. */
static void make_quotes(struct bytes *input, unsigned count)
{
    for (int i = 0; i < 100; i++) {
        fuzz_print(input, "[events]\nevent = e%d ", i);
        fuzz_repeat(input, count, "\\\"");
        fuzz_print(input, "\n");
    }
}

const struct shape fuzz_shapes[] = {
    {"metrics and groups", make_metrics, 200},
    {"terms a formula", make_terms, 9},
    {"quotes a line", make_quotes, 400},
    {0},
};
