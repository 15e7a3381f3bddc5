/* Tables of jobs with more ranks than anyone would read: the few that stand out, in place of the
 * first. CSV and JSON, and a table with --sort or --limit, are left as they are. */
#pragma once

#include "cli/perfq/render/best.h"
#include "cli/perfq/request.h"

/* For a table with a row for each rank, pair or node. */
struct outlier_rule {
    const char *column;     /* by which they stand out; NULL if the table has no such rule */
    const char *rows;       /* "ranks" */
    const char *figure;     /* "MPI time" */
    const char *odd_column; /* NULL, or text: a row whose value is a rare one stands out too */
};

struct outliers {
    const struct outlier_rule *rule;
    struct columns columns;
    int figure, odd_figure;
    int64_t rows, measured;
    double sum;
    struct best first, most, least;
    struct kind {
        char *name;
        int64_t count;
        struct best first;
    } kinds[8]; /* of odd_column */
};

/* `room` is how many rows the table has anyway. */
void outliers_init(struct outliers *outliers, const struct outlier_rule *rule,
                   struct columns columns, int64_t room);
void outliers_add(struct outliers *outliers, const struct cell *cells);

/* Hands on all rows if there is room, and else the outliers. Then it returns what to say of them,
 * which the caller frees. */
char *outliers_render(struct outliers *outliers, struct renderer *renderer);

void outliers_clear(struct outliers *outliers);

/* For a table with many rows for each rank. */
struct rank_rule {
    struct walk_query figures; /* a rank and its figure */
    const char *figure;
};

#define OUTLIER_RANKS 3

extern const struct rank_rule ranks_by_mpi_time;

/* In a table of a large job, and unless the user has chosen, goes on as if --rank had named those
 * with the least, the median and the most. It must come before the report's own queries. */
int outliers_choose_ranks(struct request *request, const struct rank_rule *rule);
