#include "cli/perfq/counts/by_metric.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "cli/perfq/samples/samples.h"
#include "sql/reports/report_sql.h"
#include "support/suggest.h"

static const struct column summary_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"group", "Group", COLUMN_TEXT, IN_DATA},
    {"kind", "Kind", COLUMN_TEXT, IN_TABLE | IF_ANY | SPARE},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},
    {"excl_percent", "Share", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"excl_avg_s", "Excl (s)", COLUMN_SECONDS, IN_ALL},
    {"excl_maxdiff_s", "± diff", COLUMN_SPREAD, IN_ALL},
    {"excl_min_s", "Excl min (s)", COLUMN_SECONDS, IN_DATA},
    {"excl_max_s", "Excl max (s)", COLUMN_SECONDS, IN_DATA},
    {"incl_avg_s", "Incl (s)", COLUMN_SECONDS, IN_ALL},
    {"incl_maxdiff_s", "± diff", COLUMN_SPREAD, IN_ALL},
    {"incl_min_s", "Incl min (s)", COLUMN_SECONDS, IN_DATA},
    {"incl_max_s", "Incl max (s)", COLUMN_SECONDS, IN_DATA},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL | SPARE},
    {"incl_per_call_s", "Per call", COLUMN_DURATION, 0},
    ESTIMATED_COLUMN,
};

/* A table has TAU's columns, in TAU's order. */
/* clang-format off */
#define PROFILE_COLUMNS                                                 \
    {"name", "Routine", COLUMN_TEXT, IN_ALL},                           \
    {"group", "Group", COLUMN_TEXT, IN_DATA},                           \
    {"percent", "%Time", COLUMN_PERCENT, IN_ALL},                       \
    {"excl_s", "Excl (s)", COLUMN_SECONDS, IN_TABLE},                   \
    {"incl_s", "Incl (s)", COLUMN_SECONDS, IN_TABLE},                   \
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},                           \
    {"subrs", "Subrs", COLUMN_COUNT, IN_ALL | SPARE},                   \
    {"excl_s", "Excl (s)", COLUMN_SECONDS, IN_DATA},                    \
    {"incl_s", "Incl (s)", COLUMN_SECONDS, IN_DATA},                    \
    {"incl_per_call_s", "Per call", COLUMN_DURATION, IN_ALL | SPARE},   \
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL | SPARE},                   \
    ESTIMATED_COLUMN
/* clang-format on */

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    PROFILE_COLUMNS,
};

static const struct column thread_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    {"thread", "Thread", COLUMN_ID, IN_ALL | SECTIONS},
    PROFILE_COLUMNS,
};

static const struct listing summary = {
    .sql = sql_reports_timing,
    .columns = COLUMNS(summary_columns),
    .legend = "Times are averages over the ranks that made the call, ± the furthest rank. The "
              "program's own Excl is its time outside the other rows.",
};

static const char *const by_words[] = {"rank", "thread", NULL};
static const struct listing by_listings[] = {
    {.sql = sql_reports_timing_by_rank,
     .columns = COLUMNS(rank_columns),
     .promise = WALK_BY_RANK,
     .rank_rule = &ranks_by_mpi_time},
    {.sql = sql_reports_timing_by_thread,
     .columns = COLUMNS(thread_columns),
     .promise = WALK_BY_RANK,
     .rank_rule = &ranks_by_mpi_time},
};

static int print(struct request *request)
{
    if (by_metric_is_wanted(&request->options))
        return options_refuse(&request->options, OPTION_SAMPLED, "--metric", &request->error) < 0
                   ? request_misused(request)
                   : by_metric_print(request);
    if (!request->options.by)
        return samples_list_timing(request, &summary, false);
    int by = suggest_or_find(&request->error, "--by value", request->options.by, by_words);
    if (by == 0)
        return samples_list_timing(request, &by_listings[by], true);
    if (by < 0 ||
        options_refuse(&request->options, OPTION_SAMPLED, "--by thread", &request->error) < 0)
        return request_misused(request);
    return listing_report(request, &by_listings[by]);
}

const struct report report_timing = {
    .name = "timing",
    .purpose = "Calls and time in each routine",
    .help = "Inclusive time runs from entry to return. Exclusive time leaves out the measured\n"
            "routines called meanwhile, whose number of calls is Subrs.\n\n"
            "  --by rank         Each rank's own profile, in place of averages\n"
            "  --by thread       Each thread's\n"
            "  --sampled         All sampled functions outside MPI, in CSV and JSON too;\n"
            "                    without it, only a table has the heavier ones\n"
            "  --metric EVENT    A counter or a derived metric in place of time, if the job\n"
            "                    ran with perfd-wrap -c; the columns keep their names\n\n"
            "Examples:\n"
            "  perfq timing --sort calls --limit 10\n"
            "  perfq timing --by rank --rank 0\n"
            "  perfq timing --columns name,excl_min_s,excl_max_s\n",
    .options = OPTIONS_OF_ENGINE | OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY | OPTION_SAMPLED |
               OPTION_METRIC,
    .print = print,
};
