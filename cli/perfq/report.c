#include "cli/perfq/report.h"

#include "support/suggest.h"

const struct report *const reports[] = {
    &report_summary, &report_jobs,       &report_ranks,    &report_top,     &report_stuck,
    &report_timing,  &report_hotspots,   &report_calltree, &report_callers, &report_balance,
    &report_mpi,     &report_commmatrix, &report_counters, &report_heap,    &report_io,
    &report_omp,     &report_locks,      &report_series,   &report_trace,   &report_waits,
    &report_diff,    &report_fleet,      &report_sql,      &report_html,    &report_export,
    &report_events,  &report_doctor,     &report_gc,       &report_push,    NULL,
};

const struct report *report_find(const char *name, struct error *error)
{
    const char *names[sizeof reports / sizeof(void *)] = {0};
    for (size_t i = 0; reports[i]; i++)
        names[i] = reports[i]->name;
    int found = suggest_or_find(error, "report", name, names);
    return found < 0 ? NULL : reports[found];
}
