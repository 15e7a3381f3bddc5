/* --overhead: what perfd's own probes cost the run that a report is about. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>

/* Averages over the ranks. All are NAN if no rank measured its probes. */
struct overhead {
    double probe_s, elapsed_s;
    double timed_call_s, untimed_call_s;
};

/* From the row of overhead.sql. */
struct overhead overhead_from_row(sqlite3_stmt *row);

/* A sentence, which the caller frees. */
char *overhead_text(const struct overhead *overhead);

json_t *overhead_json(const struct overhead *overhead);
