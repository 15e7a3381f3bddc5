#include <math.h>
#include <sys/param.h>

#include "cli/perfq/contents.h"
#include "cli/perfq/findings.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/samples/samples.h"
#include "sql/read/report_sql.h"

/* The columns of summary-time.sql. */
enum {
    ELAPSED,
    IN_MPI,
    IN_SET_UP,
    MEMORY,
    MEMORY_RANK,
    RANKS
};

static const struct column routine_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_DATA},
    {"group", "Group", COLUMN_TEXT, IN_DATA},
    {"routine", "Where the time went", COLUMN_TEXT, IN_TABLE},
    {"kind", "Kind", COLUMN_TEXT, IN_TABLE | IF_ANY | SPARE},
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    {"percent", "Share", COLUMN_PERCENT, IN_ALL},
    {"share", "", COLUMN_BAR, IN_TABLE | SPARE},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL | SPARE},
    {"bytes", "Bytes", COLUMN_BYTES, IN_DATA},
    ESTIMATED_COLUMN,
};

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_TABLE},
    {"node", "Node", COLUMN_TEXT, IN_TABLE | SPARE},
    {"compute_s", "Compute (s)", COLUMN_SECONDS, IN_TABLE},
    {"mpi_s", "MPI (s)", COLUMN_SECONDS, IN_TABLE},
    {"share", "█ compute  · MPI", COLUMN_BAR, IN_TABLE | SPARE},
};

static const struct listing routines = {
    .sql = sql_reports_summary,
    .columns = COLUMNS(routine_columns),
    .table_rows = 8,
};

static const struct listing ranks = {
    .sql = sql_reports_summary_ranks,
    .columns = COLUMNS(rank_columns),
};

/* Rounded before the subtractions, so that the shares add up. */
static void print_shares(sqlite3_stmt *time)
{
    double elapsed = sqlite3_column_double(time, ELAPSED);
    if (elapsed <= 0 || sqlite3_column_type(time, IN_MPI) == SQLITE_NULL)
        return;
    long mpi = lround(100 * sqlite3_column_double(time, IN_MPI) / elapsed);
    long set_up = lround(100 * sqlite3_column_double(time, IN_SET_UP) / elapsed);
    output_line(
        STYLE_PLAIN,
        "Time: %ld%% compute, %ld%% MPI (%ld%% in MPI_Init and MPI_Finalize, %ld%% between)",
        100 - mpi, mpi, set_up, MAX(mpi - set_up, 0));
}

static void print_time(const struct request *request, sqlite3_stmt *time)
{
    if (request->status.has_mpi)
        print_shares(time);
    else
        output_line(STYLE_PLAIN, "No MPI calls were seen in this run.");
    if (sqlite3_column_type(time, MEMORY) != SQLITE_NULL)
        output_line(STYLE_PLAIN, "Peak memory: %s, on rank %d",
                    SPELL(cell_from_row(time, MEMORY), COLUMN_BYTES),
                    sqlite3_column_int(time, MEMORY_RANK));
    putchar('\n');
}

static int print_ranks(struct request *request, int64_t count)
{
    putchar('\n');
    if (listing_aside(request, &ranks, NULL) < 0)
        return -1;
    if (count > 8)
        output_line(STYLE_DIM, "The 4 of %s ranks that compute most, and the 4 that compute least.",
                    SPELL(cell_integer(count), COLUMN_COUNT));
    return 0;
}

static void print_next_steps(const struct request *request, const struct contents *contents)
{
    bool has_mpi = request->status.has_mpi;
    if (!has_mpi && !contents->own_code)
        return;
    putchar('\n');
    if (contents->threads)
        output_line(STYLE_DIM, "Times add up a rank's threads (see: perfq timing --by thread)");
    output_line(STYLE_DIM, "More: perfq timing%s%s%s%s%s",
                contents->own_code ? " | calltree | callers" : "",
                has_mpi || contents->threads ? " | balance" : "",
                has_mpi ? " | mpi | commmatrix | ranks" : "", contents->heap ? " | heap" : "",
                contents->io ? " | io" : "");
}

static int print_screen(struct lister *lister, const struct findings *findings)
{
    struct request *request = lister->request;
    AUTO_STATEMENT sqlite3_stmt *time = request_row(request, sql_reports_summary_time);
    struct contents contents;
    if (!time || contents_read(&contents, request) < 0)
        return -1;
    request_print_headline(request);
    print_time(request, time);
    findings_print(findings);
    lister_finish(lister, NULL);
    if (samples_print_summary(request) < 0)
        return -1;
    if (request->status.has_mpi && print_ranks(request, sqlite3_column_int64(time, RANKS)) < 0)
        return -1;
    print_next_steps(request, &contents);
    return 0;
}

static int print(struct request *request)
{
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &routines) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    if (!rows || lister_add_rows(&lister, rows) < 0)
        return -1;
    AUTO_FINDINGS struct findings findings = {0};
    findings_collect(&findings, request);
    if (request->options.format == FORMAT_TABLE)
        return print_screen(&lister, &findings);
    json_auto_t *more = findings_json(&findings);
    if (request->options.format == FORMAT_JSON && samples_add_summary(request, more) < 0)
        return -1;
    lister_finish(&lister, more);
    return 0;
}

const struct report report_summary = {
    .name = "summary",
    .purpose = "Where the time went, on one screen (the default)",
    .help = "The rows are the routines' exclusive times on the average rank. Compute is all\n"
            "time outside MPI. JSON also has findings, each with a kind and a text,\n"
            "and the heaviest sampled functions as hotspots.\n\n"
            "Examples:\n"
            "  perfq\n"
            "  perfq --job 1234 --format json\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS,
    .print = print,
};
