/* The reports. Each has its file in reports/, and its queries in sql/reports/. */
#pragma once

#include "cli/perfq/request.h"

struct report {
    const char *name;
    const char
        *operand; /* the names of its one or two arguments, in brackets if optional; or NULL */
    const char *purpose; /* a line for the list of reports */
    const char *help;    /* its meaning, its own options, and examples */
    uint64_t options;    /* those that apply, beside OPTIONS_ALWAYS */
    int (*print)(struct request *request);
};

extern const struct report report_summary, report_jobs, report_ranks, report_timing, report_balance,
    report_mpi, report_commmatrix, report_sql, report_gc, report_calltree, report_callers,
    report_series, report_export, report_hotspots, report_counters, report_events, report_doctor;

extern const struct report report_heap, report_io, report_omp, report_locks, report_diff;
extern const struct report report_trace, report_fleet, report_push;

extern const struct report report_waits, report_html;
extern const struct report report_top, report_stuck;

/* In the order of the help, and ending with NULL. */
extern const struct report *const reports[];

/* NULL, with a suggestion, if there is no such report. */
const struct report *report_find(const char *name, struct error *error);
