/* The columns that a run's counters add to a tree: each event with its rate, and each metric. */
#pragma once

#include "cli/perfq/counts/sums.h"
#include "cli/perfq/tree/tree.h"

struct counted_column {
    const struct measure *measure;
    enum extent extent;
    bool is_rate;
};

struct counted {
    struct measures measures;
    ARRAY(struct column) columns;         /* the report's own, and then those of the counters */
    ARRAY(struct counted_column) sources; /* of the latter */
    struct texts names;
};

/* Reads the run's measures, and replaces `columns` with a longer list if it has any. */
int counted_open(struct counted *counted, struct request *request, struct columns *columns);

/* The cell may point into `room`. */
struct cell counted_cell(const struct counted *counted, size_t source, const struct sums *sums,
                         struct amount *room);

/* Adds a warning if some of the tree's sums leave out calls that were not counted. */
void counted_warn_of_gaps(const struct counted *counted, const struct tree *tree,
                          struct request *request);

/* Under a table: what the columns mean. */
void counted_print_legend(const struct counted *counted);

void counted_clear(struct counted *counted);
