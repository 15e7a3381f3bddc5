#include "cli/perfq/headline.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/samples/samples.h"
#include "sql/reports/report_sql.h"

static const struct column columns[] = {
    {"function", "Function", COLUMN_TEXT, IN_ALL},
    {"object", "Object", COLUMN_TEXT, IN_DATA},
    {"file", "File", COLUMN_TEXT, IN_DATA},
    {"line", "Line", COLUMN_ID, IN_DATA},
    {"samples", "Samples", COLUMN_COUNT, IN_DATA},
    {"percent", "Share", COLUMN_PERCENT, IN_ALL},
    {"inside", "In", COLUMN_TEXT, IN_TABLE | IF_ANY},
    {"place", "Source", COLUMN_TEXT, IN_TABLE | IF_ANY | SPARE},
    {"object", "Object", COLUMN_TEXT, IN_TABLE | SPARE},
    {"time_s", "CPU (s)", COLUMN_SECONDS, IN_ALL | IF_ANY | SPARE},
    {"incl_s", "Incl (s)", COLUMN_SECONDS, IN_DATA},
    {"in_mpi", "In MPI", COLUMN_FLAG, IN_DATA},
    {"event", "Event", COLUMN_TEXT, IN_DATA},
    {"events", "Events", COLUMN_COUNT, IN_ALL | IF_ANY | SPARE},
    {"samples", "Samples", COLUMN_COUNT, IN_TABLE | SPARE},
    {"ranks", "Ranks", COLUMN_COUNT, IN_DATA},
    {"path", "Path", COLUMN_TEXT, IN_DATA},
    {"build_id", "Build id", COLUMN_TEXT, IN_DATA},
    {"share", "", COLUMN_BAR, IN_TABLE | SPARE},
};

static int print(struct request *request)
{
    uint64_t given = request->options.given;
    if (given & OPTION_INSIDE_MPI &&
        options_refuse(&request->options, OPTION_OUTSIDE_MPI, "--inside-mpi", &request->error) < 0)
        return request_misused(request);
    AUTO_FREE char *sql = must_format(
        "WITH spots AS (%s), asked (inside, outside) AS (SELECT %d, %d)\n%s",
        given & OPTION_LINES ? sql_reports_hotspots_by_line : sql_reports_hotspots_by_function,
        !(given & OPTION_OUTSIDE_MPI), !(given & OPTION_INSIDE_MPI), sql_reports_hotspots);
    struct listing listing = {.sql = sql, .columns = COLUMNS(columns), .table_rows = 25};

    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    if (!rows || samples_warn(request) < 0)
        return -1;
    bool is_table = request->options.format == FORMAT_TABLE;
    if (is_table)
        headline_print(request);
    if (lister_add_rows(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return is_table && !request->options.columns ? samples_print_coverage(request) : 0;
}

const struct report report_hotspots = {
    .name = "hotspots",
    .purpose = "The functions and lines that samples fell in, in any binary",
    .help = "Shares are of the sampled CPU time, or of the event of perfd-wrap --sample-on.\n"
            "A function without a symbol is shown as object+offset.\n\n"
            "  --lines           A row for each source line; needs a build with -g\n"
            "  --inside-mpi      Only the samples inside MPI calls and MPI's threads\n"
            "  --outside-mpi     Only the others\n\n"
            "Examples:\n"
            "  perfq hotspots --outside-mpi --limit 10\n"
            "  perfq hotspots --lines --rank 0\n",
    .options =
        OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_LINES | OPTION_INSIDE_MPI | OPTION_OUTSIDE_MPI,
    .print = print,
};
