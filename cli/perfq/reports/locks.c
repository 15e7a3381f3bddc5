#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"

#define NONE "No locks were traced in this run (see: perfd-wrap -g pthreads,omp)"

/* clang-format off */
#define SITE_COLUMNS                                                    \
    {"name", "Call", COLUMN_TEXT, IN_ALL},                              \
    {"site", "Called from", COLUMN_TEXT, IN_ALL},                       \
    {"group", "Group", COLUMN_TEXT, IN_DATA}
#define WAIT_COLUMNS                                                    \
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},                           \
    {"waits", "Waits", COLUMN_COUNT, IN_ALL},                           \
    {"waits_percent", "of calls", COLUMN_PERCENT, IN_TABLE | SPARE},    \
    {"wait_s", "Waited (s)", COLUMN_SECONDS, IN_ALL},                   \
    {"max_wait_s", "Longest", COLUMN_DURATION, IN_ALL | SPARE},         \
    ESTIMATED_COLUMN
/* clang-format on */

static const struct column site_columns[] = {
    SITE_COLUMNS,
    {"ranks", "Ranks", COLUMN_COUNT, IN_DATA},
    {"threads", "Threads", COLUMN_COUNT, IN_ALL | SPARE},
    WAIT_COLUMNS,
};

static const struct column thread_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    {"thread", "Thread", COLUMN_ID, IN_ALL | SECTIONS},
    SITE_COLUMNS,
    WAIT_COLUMNS,
};

static const struct listing sites = {
    .sql = sql_reports_locks,
    .columns = COLUMNS(site_columns),
    .legend = "Sums over ranks and threads. Waits are the calls that found the lock taken; without "
              "that number, all of a call's time is its wait.",
    .table_rows = 30,
    .if_empty = NONE,
};

static const struct rank_rule ranks_by_waits = {
    {"SELECT rank, total(wait_s) FROM lock_waits GROUP BY rank", WALK_WHOLE_RANKS, NULL},
    "time waited for locks",
};

static const struct listing threads = {
    .sql = sql_reports_locks_by_thread,
    .promise = WALK_BY_RANK,
    .rank_rule = &ranks_by_waits,
    .columns = COLUMNS(thread_columns),
    .if_empty = NONE,
};

static int print(struct request *request)
{
    return listing_report_by(request, &sites, "thread", &threads);
}

const struct report report_locks = {
    .name = "locks",
    .purpose = "Time waited for locks, by the place that took them",
    .help = "It needs a run with perfd-wrap -g pthreads, omp or shmem. Mutexes, read-write and\n"
            "spin locks, condition variables, barriers, semaphores, and OpenMP's locks and\n"
            "critical sections are listed.\n\n"
            "  --by thread       Each thread's waits\n\n"
            "Examples:\n"
            "  perfq locks --sort waits\n"
            "  perfq locks --by thread --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
