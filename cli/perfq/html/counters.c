/* The whole program's counts and metrics, and each routine's, as perfq counters has them. */
#include <math.h>

#include "cli/perfq/counts/subjects.h"
#include "cli/perfq/html/parts.h"

#define ROOM 100000

struct counts {
    const struct measures *measures;
    json_t *rows;
    size_t size;
    json_int_t left_out;
};

static json_t *amount_json(const struct subject *subject, const struct measure *measure)
{
    struct amount amount = sums_amount(subject->sums, measure, INCLUSIVE);
    if (!subject_has(subject, measure) || !isfinite(amount.value))
        return json_null();
    return json_pack("[f, i, i]", amount.value, amount.is_estimated, amount.is_partial);
}

static bool add_subject(const struct subject *subject, void *context)
{
    struct counts *counts = context;
    if (counts->size >= ROOM) {
        counts->left_out++;
        return true;
    }
    json_t *amounts = json_array();
    for (size_t i = 0; i < counts->measures->all.count; i++)
        json_array_append_new(amounts, amount_json(subject, &counts->measures->all.items[i]));
    json_t *row =
        json_pack("{s:o, s:o}", "name", value_of_text(subject->is_process ? NULL : subject->name),
                  "amounts", amounts);
    counts->size += value_size(row) + 1;
    json_array_append_new(counts->rows, row);
    return true;
}

static json_t *measures_json(const struct measures *measures)
{
    json_t *list = json_array();
    for (size_t i = 0; i < measures->all.count; i++) {
        const struct measure *measure = &measures->all.items[i];
        const char *missing = measure->is_metric ? NULL : measures->reasons.missing[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:b, s:o}", "name", value_of_text(measure->name), "meaning",
                            value_of_text(measure->meaning), "is_metric", measure->is_metric,
                            "reason", value_of_text(missing)));
    }
    return list;
}

json_t *part_counters(struct request *request)
{
    AUTO_MEASURES struct measures measures = {0};
    if (measures_read(&measures, request) < 0)
        return NULL;
    if (measures.event_count == 0)
        return value_missing("Nothing was counted in this run. To count events, record with",
                             "perfd-wrap -c LIST");
    json_auto_t *rows = json_array();
    struct counts counts = {.measures = &measures, .rows = rows};
    if (subjects_each(request, &measures, BY_JOB, add_subject, &counts) < 0)
        return NULL;
    return json_pack("{s:o, s:O, s:I}", "measures", measures_json(&measures), "rows", rows,
                     "left_out", counts.left_out);
}
