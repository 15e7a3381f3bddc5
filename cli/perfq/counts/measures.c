#include "cli/perfq/counts/measures.h"

#include <string.h>
#include <strings.h>

#include "sql/read/node.h"
#include "sql/reports/report_sql.h"
#include "support/perf_event.h"
#include "support/text.h"

#define MOST_REASONS 3

/* The columns of events.sql. */
enum {
    EVENT,
    IS_MISSING,
    NOTE,
    IN_PATHS,
    KINDS,
    RANKS,
    ESTIMATED
};

void measures_load_catalogue(struct catalogue *catalogue, struct request *request)
{
    struct error error;
    if (catalogue_load(catalogue, CATALOGUE_FOR_PROGRAM, &error) < 0)
        texts_add(&request->notes, "%s; going on without metrics and groups", error.text);
    else if (catalogue->fault.text[0])
        texts_add(&request->notes, "%s; going on without this file", catalogue->fault.text);
}

int measures_place(const struct measures *measures, const char *event)
{
    for (size_t i = 0; i < measures->event_count; i++) {
        if (strcmp(measures->all.items[i].name, event) == 0)
            return (int)i;
    }
    return -1;
}

/* One that was counted is better than one that was not, and then the very name than another. */
static int place_by_any_name(const struct measures *measures, const char *word)
{
    const struct perf_event *generic = perf_event_find(word);
    int best = -1, best_score = 0;
    for (size_t i = 0; i < measures->event_count; i++) {
        const char *name = measures->all.items[i].name;
        int score = strcasecmp(name, word) == 0 ? 2 : generic && perf_event_find(name) == generic;
        score += score && measures->counted & EVENT_BIT(i) ? 2 : 0;
        if (score > best_score) {
            best = (int)i;
            best_score = score;
        }
    }
    return best;
}

static const char *meaning_of(const struct catalogue *catalogue, const char *event)
{
    const struct catalogue_entry *entry = catalogue_find(catalogue, event);
    const struct perf_event *generic = perf_event_find(event);
    if (entry && entry->kind == ENTRY_EVENT && entry->meaning[0])
        return entry->meaning;
    return generic ? generic->meaning : NULL;
}

static int add_event(struct measures *measures, const char *name)
{
    int place = (int)measures->event_count++;
    *array_push(&measures->all) = (struct measure){
        .name = must_strdup(name),
        .meaning = meaning_of(&measures->catalogue, name),
        .ways = {{.needs = EVENT_BIT(place), .places = {place}}},
        .way_count = 1,
    };
    return place;
}

/* Ranks are named where they do not all say the same. The commonest note comes first. */
static void add_reason(char **reason, int *count, sqlite3_stmt *row)
{
    if (!*row_text(row, NOTE) || ++*count > MOST_REASONS)
        return;
    const char *ranks = row_text(row, RANKS);
    AUTO_FREE char *before = *reason;
    if (sqlite3_column_int(row, KINDS) == 1)
        *reason = must_strdup(row_text(row, NOTE));
    else
        *reason = must_format("%s%s%s (rank%s %s)", before ? before : "", before ? "; " : "",
                              row_text(row, NOTE), strpbrk(ranks, ",-") ? "s" : "", ranks);
}

static int read_events(struct measures *measures, struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql_reports_events);
    if (!row)
        return -1;
    int result, reason_counts[MOST_EVENTS][2] = {0};
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        int place = measures_place(measures, row_text(row, EVENT));
        if (place < 0 && measures->event_count == MOST_EVENTS) {
            texts_add_once(&request->warnings, "the ranks counted more than 64 different events, "
                                               "and the rest is left out (see: --rank)");
            continue;
        }
        place = place < 0 ? add_event(measures, row_text(row, EVENT)) : place;
        bool is_missing = sqlite3_column_int(row, IS_MISSING);
        measures->counted |= is_missing ? 0 : EVENT_BIT(place);
        measures->in_paths |= sqlite3_column_int(row, IN_PATHS) ? EVENT_BIT(place) : 0;
        struct reasons *reasons = &measures->reasons;
        reasons->estimated |= sqlite3_column_int(row, ESTIMATED) ? EVENT_BIT(place) : 0;
        add_reason(is_missing ? &reasons->missing[place] : &reasons->remark[place],
                   &reason_counts[place][is_missing], row);
    }
    measures->counted |= measures->in_paths;
    return result == SQLITE_DONE ? 0 : request_query_failed(request, row);
}

static bool find_way(const struct measures *measures, const struct formula *formula,
                     struct way *way)
{
    *way = (struct way){.formula = formula};
    for (size_t i = 0; i < formula->event_count; i++) {
        way->places[i] = place_by_any_name(measures, formula->events[i]);
        if (way->places[i] < 0)
            return false;
        way->needs |= EVENT_BIT(way->places[i]);
    }
    return true;
}

static void add_metric(struct measures *measures, const struct catalogue_entry *entry)
{
    struct measure metric = {.meaning = entry->meaning, .is_metric = true};
    for (size_t i = 0; i < entry->formula_count; i++)
        metric.way_count += find_way(measures, &entry->formulas[i], &metric.ways[metric.way_count]);
    if (metric.way_count > 0) {
        metric.name = must_strdup(entry->name);
        *array_push(&measures->all) = metric;
    }
}

int measures_read(struct measures *measures, struct request *request)
{
    measures_load_catalogue(&measures->catalogue, request);
    if (read_events(measures, request) < 0)
        return -1;
    for (size_t i = 0; i < measures->catalogue.count; i++) {
        if (measures->catalogue.entries[i].kind == ENTRY_METRIC)
            add_metric(measures, &measures->catalogue.entries[i]);
    }
    /* An event that could not be counted at all is missing from each routine, too. */
    event_set whole_only = measures->counted & ~measures->in_paths;
    for (size_t i = 0; measures->in_paths && i < measures->all.count; i++) {
        struct measure *measure = &measures->all.items[i];
        for (size_t j = 0; j < measure->way_count; j++)
            measure->is_per_routine |= !(measure->ways[j].needs & whole_only);
    }
    return 0;
}

const struct measure *measures_find(const struct measures *measures, const char *word)
{
    const struct catalogue_entry *metric = catalogue_metric(&measures->catalogue, word);
    for (size_t i = measures->event_count; metric && i < measures->all.count; i++) {
        if (strcmp(measures->all.items[i].name, metric->name) == 0)
            return &measures->all.items[i];
    }
    int place = place_by_any_name(measures, word);
    for (size_t i = 0; place < 0 && i < measures->event_count; i++) {
        if (strcasecmp(measure_heading(&measures->all.items[i]), word) == 0)
            place = (int)i;
    }
    return place < 0 ? NULL : &measures->all.items[place];
}

int measures_lack(const struct measures *measures, const struct measure *measure)
{
    for (size_t i = 0; i < measure->way_count; i++) {
        if (!(measure->ways[i].needs & ~measures->counted))
            return -1;
    }
    return __builtin_ctzll(measure->ways[0].needs & ~measures->counted);
}

const char *measure_heading(const struct measure *measure)
{
    const char *name = measure->name;
    return name + (text_starts_with(name, "PAPI_")    ? strlen("PAPI_")
                   : text_starts_with(name, "perf::") ? strlen("perf::")
                                                      : 0);
}

void reasons_clear(struct reasons *reasons)
{
    for (size_t i = 0; i < MOST_EVENTS; i++) {
        free(reasons->missing[i]);
        free(reasons->remark[i]);
    }
    *reasons = (struct reasons){0};
}

void measures_clear(struct measures *measures)
{
    for (size_t i = 0; i < measures->all.count; i++)
        free(measures->all.items[i].name);
    free(measures->all.items);
    reasons_clear(&measures->reasons);
    catalogue_clear(&measures->catalogue);
}
