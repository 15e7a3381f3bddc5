#include "cli/perfq/tree/counted.h"

#include <string.h>

#include "cli/perfq/counts/notes.h"
#include "cli/perfq/render/output.h"

static void add_column(struct counted *counted, struct counted_column source, const char *suffix,
                       const char *heading, unsigned flags)
{
    texts_add(&counted->names, "%s%s", source.measure->name, suffix);
    const char *name = counted->names.items[counted->names.count - 1];
    *array_push(&counted->columns) = (struct column){name, heading, COLUMN_MEASURE, flags | IF_ANY};
    *array_push(&counted->sources) = source;
}

/* Whoever ran with counters came for them, so a narrow table gives up details of time first. */
static void copy_own_columns(struct counted *counted, struct columns own)
{
    for (size_t i = 0; i < own.count; i++) {
        struct column column = own.items[i];
        if (column.type == COLUMN_DURATION || strcmp(column.name, "recurse") == 0)
            column.flags |= SPARE;
        *array_push(&counted->columns) = column;
    }
}

int counted_open(struct counted *counted, struct request *request, struct columns *columns)
{
    const struct measures *measures = &counted->measures;
    if (measures_read(&counted->measures, request) < 0)
        return -1;
    if (!measures->in_paths)
        return 0;
    copy_own_columns(counted, *columns);
    for (size_t i = 0; i < measures->all.count; i++) {
        const struct measure *measure = &measures->all.items[i];
        if (!measure->is_per_routine)
            continue;
        const char *heading = measure_heading(measure);
        add_column(counted, (struct counted_column){measure, INCLUSIVE, false}, "", heading,
                   IN_ALL);
        if (!measure->is_metric)
            add_column(counted, (struct counted_column){measure, INCLUSIVE, true}, "_per_s",
                       "Per second", IN_ALL | SPARE);
        texts_add(&counted->names, "Excl %s", heading);
        add_column(counted, (struct counted_column){measure, EXCLUSIVE, false}, "_excl",
                   counted->names.items[counted->names.count - 1], 0);
    }
    *columns = (struct columns){counted->columns.items, counted->columns.count};
    return 0;
}

struct cell counted_cell(const struct counted *counted, size_t source, const struct sums *sums,
                         struct amount *room)
{
    const struct counted_column *column = &counted->sources.items[source];
    *room = sums_amount(sums, column->measure, column->extent);
    return column->is_rate ? amount_rate(room) : amount_cell(room);
}

void counted_warn_of_gaps(const struct counted *counted, const struct tree *tree,
                          struct request *request)
{
    const struct measures *measures = &counted->measures;
    AUTO_TEXTS struct texts names = {0};
    for (size_t event = 0; measures->in_paths && event < measures->event_count; event++) {
        const struct measure *measure = &measures->all.items[event];
        bool has_gap = false;
        for (size_t i = 0; !has_gap && i < tree->branches.count; i++)
            has_gap =
                sums_amount(tree->branches.items[i]->figures.counts, measure, INCLUSIVE).is_partial;
        if (has_gap)
            texts_add(&names, "%s", measure->name);
    }
    AUTO_FREE char *joined = texts_join(&names, ", ", 8);
    if (names.count > 0)
        texts_add(&request->warnings,
                  "%s: some ranks or calls were not counted (see: perfq counters)", joined);
}

void counted_print_legend(const struct counted *counted)
{
    if (counted->sources.count == 0)
        return;
    output_line(STYLE_DIM,
                "Counts are inclusive sums too. For what they mean, see: perfq counters");
    notes_print_reasons(&counted->measures);
}

void counted_clear(struct counted *counted)
{
    measures_clear(&counted->measures);
    free(counted->columns.items);
    free(counted->sources.items);
    texts_clear(&counted->names);
}
