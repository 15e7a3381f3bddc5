/* The figures that the collectors last sent. A user can make their collector say anything, so all
 * of it is checked and bounded here, and whose run it is comes from the roster. */
#pragma once

#include "collectd/service/roster.h"
#include "proto/figures.h"

#define BOARD_RUNS 512
#define BOARD_RUNS_PER_USER 64

struct shown_count {
    char *event;
    uint64_t value;
    bool is_estimate;
};

/* Its texts are printable UTF-8, and no two of its events have one name. */
struct shown_run {
    uid_t uid;
    char slurm_job[CALLER_JOB_LIMIT + 1];
    char *job, *key, *program;
    double figures[FIGURE_KINDS]; /* by Wire__Headline__Figure; NAN if it was not measured */
    ARRAY(struct shown_count) counts;
};

/* All zeros is an empty one. */
struct board {
    ARRAY(struct notice *) notices; /* one for each collector, oldest first */
};

/* What there is to show. No two runs have the same user and texts. */
struct board_view {
    const struct shown_run *runs[BOARD_RUNS];
    size_t count;
    uint64_t left_out;
    long silent; /* collectors that have owed an answer for so long that their runs are not shown */
};

/* Has each of the roster's collectors send its figures. */
void board_ask(struct board *board, const struct roster *roster);

/* Whether all that were asked have answered. */
bool board_is_fresh(const struct board *board);

/* Replaces what that collector has sent before. */
int board_take(struct board *board, const struct member *collector, const Wire__Figures *figures,
               struct error *error);

/* Forgets the collectors that have gone. The view lasts until the board's next call. */
void board_look(struct board *board, const struct roster *roster, struct board_view *view);

void board_clear(struct board *board);
