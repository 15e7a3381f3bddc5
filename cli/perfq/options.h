/* perfq's options. */
#pragma once

#include "cli/perfq/render/render.h"
#include "sql/read/rank_set.h"

/* Bits, so that a report can say which options apply to it. */
enum {
    OPTION_JOB = 1UL << 0,
    OPTION_STORE = 1UL << 1,
    OPTION_FORMAT = 1UL << 2,
    OPTION_RANK = 1UL << 3,
    OPTION_SORT = 1UL << 4,
    OPTION_LIMIT = 1UL << 5,
    OPTION_COLUMNS = 1UL << 6,
    OPTION_BY = 1UL << 7,
    OPTION_SIDE = 1UL << 8,
    OPTION_GRID = 1UL << 9,
    OPTION_PAIRS = 1UL << 10,
    OPTION_METRIC = 1UL << 11,
    OPTION_SIZES = 1UL << 12,
    OPTION_HELP = 1UL << 13,
    OPTION_VERSION = 1UL << 14,
    OPTION_USER = 1UL << 15,
    OPTION_PROGRAM = 1UL << 16,
    OPTION_SINCE = 1UL << 17,
    OPTION_UNTIL = 1UL << 18,
    OPTION_OLDER_THAN = 1UL << 19,
    OPTION_DRY_RUN = 1UL << 20,
    OPTION_TREE = 1UL << 21,
    OPTION_NAMES_ONLY = 1UL << 22,
    OPTION_DEPTH = 1UL << 23,
    OPTION_SITES = 1UL << 24,
    OPTION_TO = 1UL << 25,
    OPTION_OUTPUT = 1UL << 26,
    OPTION_OVERHEAD = 1UL << 27,
    OPTION_FROM = 1UL << 28,
    OPTION_KIND = 1UL << 29,
    OPTION_ONCE = 1UL << 30,
    OPTION_ITERATIONS = 1UL << 31,
    OPTION_INTERVAL = 1UL << 32,
    OPTION_LINES = 1UL << 33,
    OPTION_SAMPLED = 1UL << 34,
    OPTION_INSIDE_MPI = 1UL << 35,
    OPTION_OUTSIDE_MPI = 1UL << 36,
    OPTION_FAIL_ABOVE = 1UL << 37,
    OPTION_ENGINE = 1UL << 38,
    OPTION_CREDENTIALS = 1UL << 39,
    OPTION_INIT = 1UL << 40,
    OPTION_CLUSTER = 1UL << 41,
    OPTION_ALL = 1UL << 42,
    OPTION_AGAIN = 1UL << 43,
    OPTION_PRUNE = 1UL << 44,
    OPTION_FORGET_LOST = 1UL << 45,

    OPTIONS_ALWAYS = OPTION_JOB | OPTION_STORE | OPTION_FORMAT | OPTION_HELP | OPTION_VERSION,
    OPTIONS_OF_RUN = OPTION_RANK | OPTION_OVERHEAD,
    OPTIONS_OF_ENGINE = OPTION_ENGINE | OPTION_CREDENTIALS | OPTION_USER,
    OPTIONS_OF_ROWS = OPTION_SORT | OPTION_LIMIT | OPTION_COLUMNS,
};

/* Text is NULL where the option was not given. */
struct options {
    uint64_t given;
    const struct report *report; /* NULL if none was named */
    const char *report_name;     /* of the report that is to run */
    const char *operand, *second_operand;
    const char *job, *store, *sort, *columns, *by, *side, *kind, *metric;
    const char *user, *program, *since, *until, *older_than, *fail_above;
    const char *tree, *depth, *from, *to, *output;
    const char *iterations, *interval;
    const char *engine; /* the flag; else PERFD_ENGINE, unless --store says where to read */
    const char *credentials, *cluster;
    enum format format;
    struct rank_set ranks;
    int64_t limit;
};

/* An option with a value has one of the last two. */
struct option_kind {
    const char *name;
    uint64_t bit;
    size_t text_at; /* in `struct options` */
    int (*take)(struct options *options, const char *value, struct error *error);
};

/* The last has no name. */
extern const struct option_kind option_kinds[];

/* The first that has one of these bits. */
const struct option_kind *option_kind_of(uint64_t bits);

static inline bool option_has_value(const struct option_kind *kind)
{
    return kind->text_at || kind->take;
}

/* Notes that the option was given. `value` must outlive the options. */
int options_take(struct options *options, const struct option_kind *kind, const char *value,
                 struct error *error);

/* Fails, naming the option, if one of `unwanted` was given. `where` ends "does not apply to". */
int options_refuse(const struct options *options, uint64_t unwanted, const char *where,
                   struct error *error);

void options_clear(struct options *options);
