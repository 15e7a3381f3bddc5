#include "agent/gptl/columns.h"

#include <math.h>

#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"
#include "support/text.h"

#define WIDTH 14

static struct column {
    char name[CATALOGUE_EVENT_LIMIT + 1];
    bool is_metric;
    struct event_list events;
} columns[MOST_COLUMNS];
static size_t count;

static size_t find(const char *name)
{
    size_t at = 0;
    while (at < count && strcasecmp(columns[at].name, name) != 0)
        at++;
    return at;
}

int columns_add(const char *name, bool is_metric)
{
    size_t at = find(name);
    if (at == MOST_COLUMNS)
        return fault_error("GPTLsetoption", "no room for %s: %d events and metrics are the most",
                           name, MOST_COLUMNS);
    struct column *column = &columns[at];
    struct error error;
    snprintf(column->name, sizeof column->name, "%s", name);
    column->is_metric = is_metric;
    count += at == count;
    if (perfd_bridge_count(name, &column->events, &error) < 0)
        return fault_error("GPTLsetoption", "%s%s%s (see: perfq events)", is_metric ? name : "",
                           is_metric ? ": " : "", error.text);
    return 0;
}

void columns_remove(const char *name)
{
    size_t at = find(name);
    if (at < count)
        memmove(&columns[at], &columns[at + 1], (--count - at) * sizeof *columns);
}

void columns_forget(void)
{
    count = 0;
}

size_t columns_count(void)
{
    return count;
}

const char *columns_heading(size_t column)
{
    static const char *const prefixes[] = {"PAPI_", "GPTL_", "perf::"};
    const char *name = columns[column].name;
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        if (text_starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    }
    return name;
}

double columns_value(size_t column, const struct totals *totals)
{
    double value;
    struct error ignored;
    return perfd_bridge_value(&totals->counts, totals_seconds(totals), columns[column].name, &value,
                              &ignored) < 0
               ? NAN
               : value;
}

void columns_query(const struct counts *counts, long long *values, int most)
{
    uint32_t given = 0;
    for (const struct column *column = columns; column < columns + count; column++) {
        for (size_t i = 0; i < column->events.count; i++) {
            uint8_t event = column->events.events[i];
            if (!(given >> event & 1) && perfd_bridge_event_name(event) && most-- > 0)
                *values++ = counts->missing >> event & 1 ? -1 : (long long)counts->values[event];
            given |= UINT32_C(1) << event;
        }
    }
}

static bool has_rate(size_t column)
{
    return settings.per_second && !columns[column].is_metric;
}

void columns_put_headings(FILE *sheet)
{
    for (size_t column = 0; column < count; column++) {
        fprintf(sheet, " %*s", WIDTH, columns_heading(column));
        if (has_rate(column))
            fprintf(sheet, " %10s", "e6_/_sec");
    }
}

void columns_put_value(FILE *sheet, size_t column, double value)
{
    if (isnan(value))
        fprintf(sheet, " %*s", WIDTH, "-");
    else
        fprintf(sheet, columns[column].is_metric ? " %*.6g" : " %*.0f", WIDTH, value);
}

void columns_put(FILE *sheet, const struct totals *totals)
{
    for (size_t column = 0; column < count; column++) {
        double value = columns_value(column, totals), seconds = totals_seconds(totals);
        columns_put_value(sheet, column, value);
        if (has_rate(column) && seconds > 0 && !isnan(value))
            fprintf(sheet, " %10.2f", value / seconds / 1e6);
        else if (has_rate(column))
            fprintf(sheet, " %10s", "-");
    }
}

void columns_put_estimates(FILE *sheet, const struct counts *counts)
{
    for (size_t event = 0; count > 0 && event < MOST_EVENTS; event++) {
        if (counts->estimated >> event & 1 && perfd_bridge_event_name(event))
            fprintf(sheet, "Counts of %s are estimates\n", perfd_bridge_event_name(event));
    }
}
