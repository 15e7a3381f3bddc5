/* The command line. */
#pragma once

#include "cli/perfq/render.h"
#include "sql/read/rank_set.h"

/* Bits, so that a report can say which options apply to it. */
enum {
    OPTION_JOB = 1 << 8, /* above the letters of short options */
    OPTION_STORE = 1 << 9,
    OPTION_FORMAT = 1 << 10,
    OPTION_RANK = 1 << 11,
    OPTION_SORT = 1 << 12,
    OPTION_LIMIT = 1 << 13,
    OPTION_COLUMNS = 1 << 14,
    OPTION_BY = 1 << 15,
    OPTION_SIDE = 1 << 16,
    OPTION_GRID = 1 << 17,
    OPTION_PAIRS = 1 << 18,
    OPTION_METRIC = 1 << 19,
    OPTION_SIZES = 1 << 20,
    OPTION_HELP = 1 << 21,
    OPTION_VERSION = 1 << 22,

    OPTIONS_ALWAYS = OPTION_JOB | OPTION_STORE | OPTION_FORMAT | OPTION_HELP | OPTION_VERSION,
    OPTIONS_OF_ROWS = OPTION_SORT | OPTION_LIMIT | OPTION_COLUMNS,
};

/* Text is NULL where the option was not given. */
struct options {
    unsigned given;
    const struct report *report; /* NULL if none was named */
    const char *operand;
    const char *job, *store, *sort, *columns, *by, *side, *metric;
    enum format format;
    struct rank_set ranks;
    int64_t limit;
};

/* Fails on wrong usage, which includes an option that does not apply to the report. */
int options_parse(struct options *options, int argc, char **argv, struct error *error);

/* Fails, naming the option, if one of `unwanted` was given. `where` ends "does not apply to". */
int options_refuse(const struct options *options, unsigned unwanted, const char *where,
                   struct error *error);

void options_clear(struct options *options);
