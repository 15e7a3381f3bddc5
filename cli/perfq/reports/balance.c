#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/read/report_sql.h"

static const struct column columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"group", "Group", COLUMN_TEXT, 0},
    {"ranks", "Ranks", COLUMN_COUNT, IN_TABLE | SPARE},
    {"avg_s", "Avg (s)", COLUMN_SECONDS, IN_ALL},
    {"min_s", "Min (s)", COLUMN_SECONDS, IN_ALL},
    {"min_rank", "on", COLUMN_ID, IN_ALL},
    {"max_s", "Max (s)", COLUMN_SECONDS, IN_ALL},
    {"max_rank", "on", COLUMN_ID, IN_ALL},
    {"imbalance_s", "Imbalance (s)", COLUMN_SECONDS, IN_ALL},
    {"imbalance_percent", "of max", COLUMN_PERCENT, IN_ALL},
};

static const struct listing listing = {
    .sql = sql_reports_balance,
    .columns = COLUMNS(columns),
    .legend = "Exclusive time, and the ranks with least and most. Imbalance is max - avg. In "
              "an MPI call, the rank with least is often the one that the others wait for.",
};

static int print(struct request *request)
{
    return listing_report(request, &listing);
}

const struct report report_balance = {
    .name = "balance",
    .purpose = "How unevenly each routine's time is spread over the ranks",
    .help = "The imbalance is the slowest rank's exclusive time less the average: what that\n"
            "rank would save if the work were even.\n\n"
            "Examples:\n"
            "  perfq balance --limit 5\n"
            "  perfq balance --rank 1-63     Leave out a rank that has another role\n",
    .options = OPTION_RANK | OPTIONS_OF_ROWS,
    .print = print,
};
