#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"

static const struct column site_columns[] = {
    {"name", "Call", COLUMN_TEXT, IN_ALL},
    {"site", "Called from", COLUMN_TEXT, IN_ALL},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"percent", "of MPI", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"per_call_s", "Per call", COLUMN_DURATION, IN_TABLE | SPARE},
    ESTIMATED_COLUMN,
};

static const struct column size_columns[] = {
    {"name", "Call", COLUMN_TEXT, IN_ALL | SECTIONS},
    {"min_bytes", "From", COLUMN_BYTES, IN_ALL},
    {"max_bytes", "Up to", COLUMN_BYTES, IN_DATA},
    {"below_bytes", "Below", COLUMN_BYTES, IN_TABLE},
    {"messages", "Messages", COLUMN_COUNT, IN_ALL},
    {"percent", "of call", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"share", "", COLUMN_BAR, IN_TABLE | SPARE},
};

static const struct listing sites = {
    .sql = sql_reports_mpi,
    .columns = COLUMNS(site_columns),
    .legend = "Calls, time and bytes are sums over the ranks.",
    .table_rows = 30,
    .needs_mpi = true,
};

static const struct listing sizes = {
    .sql = sql_reports_mpi_sizes,
    .columns = COLUMNS(size_columns),
    .if_empty = "No MPI call moved any data.",
    .needs_mpi = true,
};

static int print(struct request *request)
{
    return listing_report(request, request->options.given & OPTION_SIZES ? &sizes : &sites);
}

const struct report report_mpi = {
    .name = "mpi",
    .purpose = "MPI calls by the place that made them, and message sizes",
    .help = "A receive's bytes are on the call that posted it, not on the Wait.\n\n"
            "  --sizes           For each call, a histogram of sizes by powers of two\n\n"
            "Examples:\n"
            "  perfq mpi --sort bytes\n"
            "  perfq mpi --sizes --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_SIZES,
    .print = print,
};
