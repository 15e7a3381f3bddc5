/* The rows of `perfq top`: for ranks, for nodes, and for the ranks that stand out. */
#pragma once

#include "cli/perfq/live/hang.h"
#include "cli/perfq/request.h"

#define AUTO_TOP_ROWS CLEANUP(top_rows_clear)

extern const struct columns top_rank_columns, top_node_columns;

/* One look at the run. */
struct frame {
    const struct request *request;
    const struct hang *hang;
    int64_t number; /* from 1 */
    double now;
};

/* Averages of shares, and sums of the rest, over running ranks. NAN where none was measured. */
struct load {
    int64_t ranks, running;
    double mpi_percent, cpu_percent, rss_bytes, messages_per_s, bytes_per_s;
    double elapsed_s, age_s; /* the greatest */
    bool is_estimate;        /* the share of MPI rests on throttled calls */
};

struct top_rows {
    struct columns columns;
    ARRAY(struct cell) cells;
    struct texts texts; /* that they point to */
};

/* All of these cover the ranks that --rank selects. */
struct load top_load(const struct frame *frame);
struct top_rows top_ranks(const struct frame *frame);
struct top_rows top_nodes(const struct frame *frame);

/* At most `most`, each with the reason. */
struct top_rows top_outliers(const struct frame *frame, size_t most);

static inline size_t top_rows_count(const struct top_rows *rows)
{
    return rows->cells.count / rows->columns.count;
}

/* Adds so many from `first` on, in the order of `sort` unless that is NULL. */
void top_rows_render(const struct top_rows *rows, const struct sort *sort, size_t first,
                     size_t count, struct renderer *renderer);

void top_rows_clear(struct top_rows *rows);
