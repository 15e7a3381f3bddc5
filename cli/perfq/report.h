/* The reports. Each has its file in reports/, and its queries in sql/reports/. */
#pragma once

#include "cli/perfq/request.h"

struct report {
    const char *name;
    const char *operand; /* its one or two arguments, in brackets if optional; or NULL */
    const char *purpose; /* a line for the list of reports */
    const char *help;    /* its meaning, its own options, and examples */
    uint64_t options;    /* those that apply, beside OPTIONS_ALWAYS */
    int (*print)(struct request *request);
};

extern const struct report report_balance, report_callers, report_calltree, report_commmatrix,
    report_counters, report_diff, report_doctor, report_events, report_export, report_fleet,
    report_gc, report_heap, report_hotspots, report_html, report_io, report_jobs, report_locks,
    report_mpi, report_omp, report_push, report_ranks, report_series, report_sql, report_stuck,
    report_summary, report_timing, report_top, report_trace, report_waits;

/* In the order of the help, and ending with NULL. */
extern const struct report *const reports[];

/* NULL, with a suggestion, if there is no such report. */
const struct report *report_find(const char *name, struct error *error);
