/* The histograms that the profile alone can fill. */
#include "cli/perfq/html/histogram.h"
#include "cli/perfq/html/parts.h"
#include "sql/read/node.h"
#include "sql/read/report_sql.h"

/* The columns of html-sizes.sql and html-mean-times.sql. */
enum {
    NAME,
    GROUP,
    VALUE,
    COUNT
};

static json_t *read_histograms(struct request *request, const char *sql, const char *if_none,
                               const char *remedy)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql);
    if (!row)
        return NULL;
    AUTO_HISTOGRAMS struct histograms histograms = {0};
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        histogram_add(histogram_of(&histograms, row_text(row, NAME), row_text(row, GROUP)),
                      sqlite3_column_double(row, VALUE), sqlite3_column_double(row, COUNT));
    if (result != SQLITE_DONE) {
        request_query_failed(request, row);
        return NULL;
    }
    if (histograms.all.count == 0)
        return value_missing(if_none, remedy);
    return json_pack("{s:b, s:o}", "traced", false, "routines", histograms_json(&histograms));
}

json_t *part_sizes(struct request *request)
{
    return read_histograms(request, sql_reports_html_sizes,
                           request->status.has_mpi ? "No MPI call that moves data was seen."
                                                   : "No MPI calls were seen in this run.",
                           NULL);
}

json_t *part_mean_times(struct request *request)
{
    return read_histograms(
        request, sql_reports_html_mean_times,
        "No calls were timed. To time the program's own functions, build it with",
        "perfd-cc -u COMPILER");
}
