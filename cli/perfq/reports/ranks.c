#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"

static const struct column columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"node", "Node", COLUMN_TEXT, IN_ALL},
    {"pid", "PID", COLUMN_ID, IN_ALL | SPARE},
    {"state", "State", COLUMN_TEXT, IN_ALL},
    {"elapsed_s", "Elapsed (s)", COLUMN_SECONDS, IN_ALL},
    {"mpi_s", "MPI (s)", COLUMN_SECONDS, IN_ALL},
    {"mpi_percent", "MPI", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"max_rss_bytes", "Memory", COLUMN_BYTES, IN_ALL | SPARE},
    {"in_call", "In call", COLUMN_TEXT, IN_ALL | IF_ANY},
    {"peer", "Peer", COLUMN_ID, IN_ALL | IF_ANY},
    {"tag", "Tag", COLUMN_ID, 0},
    {"site", "Called from", COLUMN_TEXT, 0},
    {"waiting_s", "Waiting (s)", COLUMN_SECONDS, 0},
    {"program", "Program", COLUMN_TEXT, 0},
    {"command", "Command", COLUMN_TEXT, 0},
    {"start", "Start", COLUMN_MOMENT, 0},
    ESTIMATED_COLUMN,
};

static const struct listing listing = {
    .sql = sql_reports_ranks,
    .columns = COLUMNS(columns),
    .outliers = {"mpi_s", "ranks", "MPI time", "state"},
};

static int print(struct request *request)
{
    return listing_report(request, &listing);
}

const struct report report_ranks = {
    .name = "ranks",
    .purpose = "Each rank's node, state, time and memory, and the call that it is in",
    .help = "A rank is running, exited, killed (an MPI rank that died; its totals are kept),\n"
            "ended (any other process that did), or lost (its node stopped publishing).\n"
            "Of more than 200 ranks, a table has those that stand out (see: --limit all).\n\n"
            "Examples:\n"
            "  perfq ranks --sort mpi_s --limit 5\n"
            "  perfq ranks --columns rank,in_call,peer,tag,site,waiting_s\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS,
    .print = print,
};
