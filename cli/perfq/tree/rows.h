/* Branches as the rows of a report. A listing picks what it shows by its columns' names. */
#pragma once

#include "cli/perfq/listing.h"
#include "cli/perfq/tree/calls.h"
#include "cli/perfq/tree/counted.h"

#define AUTO_ROWS CLEANUP(rows_clear)

/* What CSV and JSON have, in calltree and in callers. */
/* clang-format off */
#define PATH_COLUMNS                                         \
    {"path", "Path", COLUMN_TEXT, IN_DATA},                  \
    {"name", "Routine", COLUMN_TEXT, IN_DATA},               \
    {"depth", "Depth", COLUMN_ID, IN_DATA},                  \
    {"calls", "Called", COLUMN_COUNT, IN_DATA},              \
    {"recurse", "Recurse", COLUMN_COUNT, IN_DATA},           \
    {"excl_s", "Excl (s)", COLUMN_SECONDS, IN_DATA},         \
    {"incl_s", "Wallclock (s)", COLUMN_SECONDS, IN_DATA},    \
    {"min_s", "Min", COLUMN_DURATION, IN_DATA},              \
    {"max_s", "Max", COLUMN_DURATION, IN_DATA},              \
    {"parents", "Parents", COLUMN_COUNT, IN_DATA},           \
    {"group", "Group", COLUMN_TEXT, 0},                      \
    {"bytes", "Bytes", COLUMN_BYTES, 0}
/* clang-format on */

struct rows {
    bool wants_counters; /* set before rows_open, for the columns of the run's counters */
    struct counted counted;
    struct listing listing;
    struct lister lister;
    struct calls calls;
    int *fields; /* what each of the listing's columns shows */
    struct sort sort;
};

/* Finds wrong usage, and then reads the run's calls. A last column `site` needs --sites. */
int rows_open(struct rows *rows, struct request *request, const struct listing *listing);

/* The order that --sort asks for, with the rows as its context. NULL without that option. */
branch_order *rows_order(const struct rows *rows);

/* Prints the report: these branches, and in a table the number of others that were left out. */
void rows_print(struct rows *rows, struct branch *const *branches, size_t count, size_t left_out);

void rows_clear(struct rows *rows);
