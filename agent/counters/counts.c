#include "agent/counters/counts.h"

#include <math.h>
#include <pthread.h>

#include "agent/core/quiet.h"
#include "agent/counters/counted.h"

static struct catalogue catalogue;

static void load_catalogue(void)
{
    QUIET;
    struct error ignored;
    catalogue_load(&catalogue, CATALOGUE_FOR_LIBRARY, &ignored);
}

static bool is_counted(const char *event, void *unused)
{
    (void)unused;
    int index = counted_find(event);
    return index >= 0 && counted.events[index].term_count;
}

static double value_of(const struct counts *counts, const char *event)
{
    int index = counted_find(event);
    return counts->missing >> index & 1 ? NAN : (double)counts->values[index];
}

int counts_value(const struct counts *counts, double seconds, const char *word, double *value,
                 struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO;
    int index = counted_find(word);
    if (index >= 0 && !counted.events[index].term_count)
        return error_set(error, "%s is not available: %s", word, counted.events[index].plan.reason);
    if (index >= 0) {
        *value = value_of(counts, word);
        return 0;
    }
    pthread_once(&once, load_catalogue);
    const struct catalogue_entry *metric = catalogue_metric(&catalogue, word);
    const struct formula *formula = metric ? catalogue_formula(metric, is_counted, NULL) : NULL;
    if (!formula)
        return error_set(error,
                         metric ? "the events of %s are not all being counted"
                                : "%s is not being counted",
                         word);
    double inputs[FORMULA_MOST_EVENTS];
    for (size_t i = 0; i < formula->event_count; i++)
        inputs[i] = value_of(counts, formula->events[i]);
    *value = formula_evaluate(formula, inputs, seconds);
    return 0;
}
