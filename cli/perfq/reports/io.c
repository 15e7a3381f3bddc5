#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"
#include "support/suggest.h"

/* clang-format off */
#define USE_COLUMNS                                                  \
    {"file", "File", COLUMN_TEXT, IN_ALL},                           \
    {"opens", "Opens", COLUMN_COUNT, IN_ALL},                        \
    {"reads", "Reads", COLUMN_COUNT, IN_ALL},                        \
    {"read_bytes", "Read", COLUMN_BYTES, IN_ALL},                    \
    {"writes", "Writes", COLUMN_COUNT, IN_ALL},                      \
    {"write_bytes", "Written", COLUMN_BYTES, IN_ALL},                \
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},                  \
    {"bytes_per_s", "Per second", COLUMN_BYTES, IN_ALL | SPARE},     \
    {"avg_bytes", "Per call", COLUMN_BYTES, IN_ALL | SPARE}

#define DETAIL_COLUMNS                                               \
    {"kind", "Kind", COLUMN_TEXT, IN_DATA},                          \
    {"read_s", "Reading (s)", COLUMN_SECONDS, IN_DATA},              \
    {"write_s", "Writing (s)", COLUMN_SECONDS, IN_DATA},             \
    {"other_calls", "Other calls", COLUMN_COUNT, IN_DATA},           \
    {"other_s", "Other (s)", COLUMN_SECONDS, IN_DATA},               \
    ESTIMATED_COLUMN
/* clang-format on */

static const struct column file_columns[] = {
    USE_COLUMNS,
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL | SPARE},
    {"max_time_s", "Slowest rank (s)", COLUMN_SECONDS, IN_DATA},
    DETAIL_COLUMNS,
};

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    USE_COLUMNS,
    DETAIL_COLUMNS,
};

static const struct listing files = {
    .sql = sql_reports_io,
    .columns = COLUMNS(file_columns),
    .legend = "Sums over the ranks, with files ahead of pipes and the like. Time includes opening, "
              "syncing and closing. Per second: all bytes, by the time of the slowest rank.",
    .table_rows = 30,
};

static const struct rank_rule ranks_by_io_time = {
    {"SELECT rank, total(time_s) FROM files GROUP BY rank", WALK_WHOLE_RANKS, NULL},
    "I/O time",
};

static const struct listing ranks = {
    .sql = sql_reports_io_by_rank,
    .promise = WALK_BY_RANK,
    .rank_rule = &ranks_by_io_time,
    .columns = COLUMNS(rank_columns),
};

static int print(struct request *request)
{
    const char *by = request->options.by;
    if (by &&
        suggest_or_find(&request->error, "--by value", by, (const char *[]){"rank", NULL}) < 0)
        return request_misused(request);
    AUTO_LISTER struct lister usage = {0};
    if (lister_init(&usage, request, by ? &ranks : &files) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *any = request_row(request, sql_reports_io_recorded);
    if (!any)
        return -1;
    bool is_recorded = sqlite3_column_int(any, 0);
    sqlite3_finalize(TAKE(any));
    if (!is_recorded && request_need_detail(request) < 0)
        return -1;
    if (!is_recorded)
        return error_set(&request->error, "no I/O was recorded in this run; to record it, run: "
                                          "perfd-wrap -g io PROGRAM");
    return listing_report(request, by ? &ranks : &files);
}

const struct report report_io = {
    .name = "io",
    .purpose = "Calls, bytes and time for each file",
    .help =
        "It needs a run under perfd-wrap -g io, -g sysio or -g stdio. Calls are counted as the\n"
        "program makes them: a buffered write once, and MPI-IO without the calls beneath it.\n\n"
        "  --by rank         Each rank's own use of each file\n\n"
        "Examples:\n"
        "  perfq io --sort write_bytes\n"
        "  perfq io --columns file,read_s,write_s,other_s\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
