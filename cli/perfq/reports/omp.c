#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"

#define NONE "No parallel regions were traced in this run (see: perfd-wrap -g omp)"

static const struct column region_columns[] = {
    {"region", "Parallel region", COLUMN_TEXT, IN_ALL},
    {"ranks", "Ranks", COLUMN_COUNT, IN_DATA},
    {"threads", "Threads", COLUMN_COUNT, IN_ALL},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    {"work_avg_s", "Work (s)", COLUMN_SECONDS, IN_ALL},
    {"work_min_s", "Least (s)", COLUMN_SECONDS, IN_DATA},
    {"work_max_s", "Most (s)", COLUMN_SECONDS, IN_ALL | SPARE},
    {"barrier_s", "Barrier (s)", COLUMN_SECONDS, IN_ALL},
    {"lock_s", "Locks (s)", COLUMN_SECONDS, IN_ALL | SPARE},
    {"imbalance_s", "Imbalance (s)", COLUMN_SECONDS, IN_DATA},
    {"imbalance_percent", "Imbalance", COLUMN_PERCENT, IN_ALL},
};

static const struct column thread_columns[] = {
    {"region", "Parallel region", COLUMN_TEXT, IN_ALL | SECTIONS},
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"omp_thread", "OpenMP thread", COLUMN_ID, IN_ALL},
    {"thread", "Thread", COLUMN_ID, IN_DATA},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_DATA},
    {"work_s", "Work (s)", COLUMN_SECONDS, IN_ALL},
    {"barrier_s", "Barrier (s)", COLUMN_SECONDS, IN_ALL},
    {"lock_s", "Locks (s)", COLUMN_SECONDS, IN_ALL},
    {"share", "█ work  · wait", COLUMN_BAR, IN_TABLE | SPARE},
};

static const struct listing regions = {
    .sql = sql_reports_omp,
    .columns = COLUMNS(region_columns),
    .legend = "Work and waits are those of the average thread, and Most is the busiest one's work. "
              "Imbalance is how much of that even work would save (see: perfq omp --by thread).",
    .table_rows = 30,
    .if_empty = NONE,
};

static const struct rank_rule ranks_by_barriers = {
    {"SELECT rank, total(barrier_s) FROM omp_threads GROUP BY rank", WALK_WHOLE_RANKS, NULL},
    "time at barriers",
};

static const struct listing threads = {
    .sql = sql_reports_omp_by_thread,
    .rank_rule = &ranks_by_barriers,
    .columns = COLUMNS(thread_columns),
    .if_empty = NONE,
};

static int print(struct request *request)
{
    return listing_report_by(request, &regions, "thread", &threads);
}

const struct report report_omp = {
    .name = "omp",
    .purpose = "OpenMP's parallel regions: work, waits and imbalance",
    .help = "It needs a run with perfd-wrap -g omp. A thread's time in a region is its work, its\n"
            "wait at barriers and for tasks, and its wait for locks. Calls are summed over the\n"
            "ranks, and times averaged.\n\n"
            "  --by thread       Each thread's work and waits in each region\n\n"
            "Examples:\n"
            "  perfq omp --sort imbalance_s\n"
            "  perfq omp --by thread --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
